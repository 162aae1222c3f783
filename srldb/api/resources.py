"""What a store offers a trainer, besides the columns of the training corpora."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .._util.arrays import offsets_of
from ..corpus.columns import Syntax
from ..corpus.sentence import Sentence
from ..features.column import Column
from ..features.instances import Instances
from ..features.sets import FeatureSet
from ..features.templates import Template
from ..models.model import Model
from .features import StoredFeatures
from .training_corpora import language_of
from .workspace import Workspace


@dataclass(frozen=True)
class StoredResources:
    workspace: Workspace
    libraries: Sequence[StoredFeatures]  # one for each training corpus
    parent: Model | None
    training: str  # a digest of everything that defines this training

    @property
    def language(self) -> str | None:
        return language_of([each.corpus for each in self.libraries])

    @property
    def is_parsed(self) -> bool:
        return any(each.corpus.parser_of(each.layer) for each in self.libraries)

    @property
    def checkpoints(self) -> Path:
        store = self.workspace.database.file
        return store.with_name(f"{store.name}.checkpoints") / self.training

    def sentences(self) -> Iterator[Sentence]:
        for each in self.libraries:
            yield from self.workspace.sentences(each.corpus.reference)

    def templates(self) -> dict[str, Template]:
        return self.libraries[0].templates()

    def feature_set(self, name: str) -> FeatureSet:
        return self.libraries[0].feature_set(name)

    def instances(self, feature_set: FeatureSet, names: Iterable[str]) -> Instances:
        wanted = list(names)
        parts = [each.instances(feature_set, wanted) for each in self.libraries]
        if len(parts) == 1:
            return parts[0]
        starts = offsets_of(np.array([len(each.syntax) for each in parts]))
        return Instances(
            Syntax.concatenate([each.syntax for each in parts]),
            np.concatenate([each.predicates + start for each, start in zip(parts, starts, strict=False)]),
            parts[0].templates,
            {name: Column.concatenate([each.columns[name] for each in parts]) for name in parts[0].columns},
        )

    def remove_checkpoints(self) -> None:
        shutil.rmtree(self.checkpoints, ignore_errors=True)
        with suppress(OSError):  # other trainings may have checkpoints there
            self.checkpoints.parent.rmdir()
