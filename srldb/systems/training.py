"""What a trainer must provide, and what it is given. Labelling never imports a trainer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

import numpy as np

from .._util.arrays import Floats, Ints, Mask
from .._util.errors import UnknownNameError
from ..corpus.columns import Rows, Semantics, Syntax
from ..corpus.lexicon import Lexicon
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
    """A corpus as columns, and which of its sentences may be learnt from."""

    syntax: Syntax
    corpus_gold: Semantics  # of the whole corpus; `gold` has only what may be learnt from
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
        """Without the predicates that are only marked, since nobody has given them a sense or arguments."""
        gold = self.corpus_gold
        return gold.of_predicates(self.words[gold.predicate] & gold.sense.astype(bool))

    @cached_property
    def arguments(self) -> Rows:
        return Rows(self.gold.predicate[self.gold.owner], self.gold.argument)

    @cached_property
    def has_arguments(self) -> Mask:
        """For each sentence."""
        return np.bincount(self.syntax.sentence[self.gold.argument], minlength=len(self.sentences)) > 0

    @cached_property
    def distinct_examples(self) -> int:
        """How many different sentences have arguments."""
        return len(np.unique(self.draws[self.has_arguments]))

    def folds(self, count: int) -> Ints:
        """The fold of each sentence. Those with arguments are dealt evenly, and duplicates share a fold."""
        has_arguments = np.isin(self.draws, self.draws[self.has_arguments])
        fold = np.empty(len(has_arguments), dtype=np.int64)
        for kind in (has_arguments, ~has_arguments):
            fold[kind] = folds_of(self.draws[kind], count)
        return fold


class FeatureLibrary(Protocol):
    """The store's templates and feature sets, for a trainer that uses them."""

    def templates(self) -> Mapping[str, Template]: ...

    def feature_set(self, name: str) -> FeatureSet: ...

    def instances(self, feature_set: FeatureSet, names: Iterable[str]) -> Instances:
        """These templates' values over the training corpus. They are cached in the store under the set's name."""


class Trainer(Protocol):
    def __init__(self, options: Mapping[str, Any], library: FeatureLibrary) -> None:
        """`options` are those that the user gave. Refuse a wrong one here, before any work is done."""

    def train(self, data: TrainingData, dev: TrainingData | None, workers: "Workers") -> System:
        """Cross-validation calls this again for each fold, with fewer of the same corpus's sentences."""


def parse_options(kind: type[T], given: Mapping[str, Any], also: Iterable[str] = ()) -> T:
    """A trainer's dataclass of options. `also` names those that the trainer handles apart from it."""
    known = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    for name in given.keys() - known - set(also):
        raise UnknownNameError.among("option of this system's training called", name, known | set(also))
    return kind(**{name: value for name, value in given.items() if name in known})
