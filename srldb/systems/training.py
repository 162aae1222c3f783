"""The interface that a trainer must implement, and the data that it receives. Labelling never imports a trainer."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, TypeVar, runtime_checkable

import numpy as np

from .._util.arrays import Floats, Ints, Mask
from .._util.errors import UnknownNameError
from ..corpus.columns import Rows, Semantics, Syntax
from ..corpus.lexicon import Lexicon
from ..corpus.sentence import Sentence
from ..corpus.splits import draws, folds_of
from ..features.instances import Instances
from ..features.sets import FeatureSet
from ..features.templates import Template
from .protocol import System

if TYPE_CHECKING:
    from ..parallel.workers import Workers

T = TypeVar("T")


@dataclass(frozen=True)
class TrainingData:
    """A corpus as columns, with a mask of the sentences to train on."""

    syntax: Syntax
    corpus_gold: Semantics  # covers the whole corpus, whereas `gold` covers only the training sentences
    sentences: Mask
    draws: Floats  # a seeded random number for each sentence, from which folds are made
    lexicon: Lexicon | None

    @staticmethod
    def of(syntax: Syntax, gold: Semantics, seed: int, lexicon: Lexicon | None = None) -> "TrainingData":
        return TrainingData(syntax, gold, np.ones(len(syntax.lengths), bool), draws(syntax.forms(), seed), lexicon)

    def only(self, sentences: Mask) -> Self:
        return replace(self, sentences=self.sentences & sentences)

    @cached_property
    def words(self) -> Mask:
        return self.sentences[self.syntax.sentence]

    @cached_property
    def gold(self) -> Semantics:
        """The gold semantics of the training sentences.

        Predicates that are marked but have no sense are left out, since their senses and arguments were never
        annotated.
        """
        gold = self.corpus_gold
        return gold.of_predicates(self.words[gold.predicate] & gold.sense.astype(bool))

    @cached_property
    def is_predicate(self) -> Mask:
        """Whether each word of the training sentences is marked as a predicate, with or without a sense."""
        return np.isin(np.flatnonzero(self.words), self.corpus_gold.predicate)

    @cached_property
    def arguments(self) -> Rows:
        return Rows(self.gold.predicate[self.gold.owner], self.gold.argument)

    @cached_property
    def has_arguments(self) -> Mask:
        """Whether each sentence has at least one argument in `gold`."""
        return np.bincount(self.syntax.sentence[self.gold.argument], minlength=len(self.sentences)) > 0

    @cached_property
    def distinct_examples(self) -> int:
        """The number of distinct sentences that have arguments."""
        return len(np.unique(self.draws[self.has_arguments]))

    def compacted(self) -> tuple[Syntax, Semantics]:
        """Return the columns of the training sentences alone."""
        return self.syntax.take(np.flatnonzero(self.sentences)), self.gold.of_words(self.words)

    def folds(self, count: int) -> Ints:
        """Return each sentence's fold. Sentences with arguments are spread evenly, and duplicates share a fold."""
        has_arguments = np.isin(self.draws, self.draws[self.has_arguments])
        fold = np.empty(len(has_arguments), dtype=np.int64)
        for kind in (has_arguments, ~has_arguments):
            fold[kind] = folds_of(self.draws[kind], count)
        return fold


class Epoch(NamedTuple):
    """A row of the `training_steps` view. Epoch 0 is the model that training went on from, which has no loss."""

    epoch: int
    loss: float | None
    dev_score: float
    seconds: float


class Parent(Protocol):
    """The model that training goes on from."""

    @property
    def system(self) -> System: ...

    @property
    def reference(self) -> str: ...

    @property
    def sha256(self) -> str: ...


class Resources(Protocol):
    """What a trainer can ask the store for, besides the training corpus's columns."""

    @property
    def language(self) -> str | None: ...

    @property
    def is_parsed(self) -> bool:
        """Whether the training corpus's trees come from a spaCy pipeline."""

    @property
    def parent(self) -> Parent | None: ...

    @property
    def checkpoints(self) -> Path:
        """A folder that only this same training uses. It may not exist yet, and is removed once the model is stored."""

    def sentences(self) -> Iterator[Sentence]:
        """Yield the whole sentences of the training corpus, with their comments and spacing."""

    def templates(self) -> Mapping[str, Template]: ...

    def feature_set(self, name: str) -> FeatureSet: ...

    def instances(self, feature_set: FeatureSet, names: Iterable[str]) -> Instances:
        """Return these templates' values over the training corpus, cached in the store under the set's name."""


class Trainer(Protocol):
    def __init__(self, options: Mapping[str, Any], resources: Resources) -> None:
        """Validate the user's `options`, so that an invalid one is rejected before any work is done."""

    def train(self, data: TrainingData, dev: TrainingData | None, workers: "Workers") -> System:
        """Train a system. Cross-validation calls this again for each fold, with a subset of the same corpus."""


@runtime_checkable
class RecordsEpochs(Protocol):
    """Optional interface for trainers that provide rows for the `training_steps` view."""

    epochs: list[Epoch]  # of the latest call of `train`


def parse_options(kind: type[T], given: Mapping[str, Any], also: Iterable[str] = ()) -> T:
    """Build the options dataclass `kind` from `given`, and reject unknown names.

    `also` names further valid options, which the trainer handles separately.
    """
    known = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    for name in given.keys() - known - set(also):
        raise UnknownNameError.among("training option", name, known | set(also))
    return kind(**{name: value for name, value in given.items() if name in known})
