"""What a store offers a trainer, besides the columns of the training corpus."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..corpus.sentence import Sentence
from ..models.model import Model
from .features import StoredFeatures


@dataclass(frozen=True, kw_only=True)
class StoredResources(StoredFeatures):
    parent: Model | None
    training: str  # a digest of everything that defines this training

    @property
    def language(self) -> str | None:
        return self.corpus.language

    @property
    def is_parsed(self) -> bool:
        return self.corpus.parser_of(self.layer) is not None

    @property
    def checkpoints(self) -> Path:
        store = self.workspace.database.file
        return store.with_name(f"{store.name}.checkpoints") / self.training

    def sentences(self) -> Iterator[Sentence]:
        return self.workspace.sentences(self.corpus.name)

    def remove_checkpoints(self) -> None:
        shutil.rmtree(self.checkpoints, ignore_errors=True)
        with suppress(OSError):  # other trainings may have checkpoints there
            self.checkpoints.parent.rmdir()
