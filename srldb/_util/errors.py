"""Errors that a user can fix. Each message names the cause and the next step."""

import difflib
from collections.abc import Iterable, Sequence


class SrldbError(Exception):
    """The base class of all the errors that srldb reports with an explanation."""


class FormatError(SrldbError):
    """A faulty corpus file."""

    def __init__(self, file: str, line: int | None, cause: str) -> None:
        super().__init__(file, line, cause)
        self.file, self.line, self.cause = file, line, cause

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.cause}"


class UnknownNameError(SrldbError):
    """No corpus, model, template or other record has this name."""

    @classmethod
    def among(cls, kind: str, name: str, known: Iterable[str], advice: str = "") -> "UnknownNameError":
        """Build the error for an unknown name, suggesting the closest of the `known` names."""
        by_folded = {other.casefold(): other for other in sorted(known)}
        close = difflib.get_close_matches(name.casefold(), by_folded, n=3)
        nearest = close or difflib.get_close_matches(name.casefold(), by_folded, n=8, cutoff=0)
        names = ", ".join(by_folded[other] for other in nearest)
        hint = f"Did you mean {names}?" if close else f"Nearest known: {names}." if names else ""
        return cls(" ".join(filter(None, [f"There is no {kind} '{name}'.", hint, advice])))


class ConflictError(SrldbError):
    """Sentences were changed by someone else after the revision that a correction is based on."""

    def __init__(self, message: str, uids: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.uids = list(uids)


class StoreError(SrldbError):
    """The store cannot be opened or written."""


class StoreLockedError(StoreError):
    """Another process has locked the store."""


class StoreDamagedError(StoreError):
    """DuckDB cannot read a part of the store's file."""


class ModelFileError(SrldbError):
    """A model file is damaged, is too new for this version of srldb, or is not a model."""


class NoStoreError(StoreError):
    """The store's file does not exist."""
