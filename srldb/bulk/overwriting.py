"""The files that a labelling job must not overwrite unless it is forced to."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .._util.files import PathLike, would_overwrite
from ..corpus.rules import LABELS_ONLY, NO_SENSE
from ..formats.conllu_plus import CONLLU_PLUS
from ..formats.declarations import COLUMNS
from ..formats.detection import read_file

_Identity = tuple[int, int]


@dataclass(frozen=True)
class Protected:
    inputs: Sequence[PathLike]
    syntax: Sequence[PathLike]
    model: PathLike | None
    is_text: bool
    encoding: str
    format: str | None

    @cached_property
    def _roles(self) -> dict[_Identity | None, str]:
        kinds = {"an input": self.inputs, "the --syntax file": self.syntax, "the model itself": [self.model or ""]}
        return {_identity(path): role for role, paths in kinds.items() for path in paths}

    def check(self, output: PathLike) -> None:
        """Raise an error if writing `output` would overwrite a protected file.

        A single unlabelled corpus file may be labelled in place, since the output keeps everything that it holds.
        """
        role = self._roles.get(_identity(output)) if Path(output).is_file() else None
        if role == "an input" and len(self.inputs) == 1 and not self.is_text:
            role = "an input that has labels" if self._has_labels(output) else None
        if role:
            raise would_overwrite(output, role)

    def _has_labels(self, path: PathLike) -> bool:
        """Return whether a file has labels.

        The raw cells are checked, so that the labels of a faulty sentence count too. The mark Y is not a label.
        """
        layout, blocks = read_file(path, self.format, self.encoding, lenient=True)
        if layout.name in LABELS_ONLY:  # the output would lack any keys that are not srldb's
            return True
        if layout is CONLLU_PLUS:  # the output would lack any project-specific columns
            return not set(COLUMNS).issuperset(next(blocks).columns)
        return any(
            cell != blank and cell.strip(" ") not in NO_SENSE | {"*"}
            for block in blocks
            for row in block.rows
            for cell, blank in zip(row, layout.blank(row, block.columns), strict=True)
        )


def _identity(path: PathLike) -> _Identity | None:
    """Return a file's device and inode, which are the same for all its names and for standard input read from it."""
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if path == "-" else Path(path).stat()
        return status.st_dev, status.st_ino
    return None
