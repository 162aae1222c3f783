"""What the store, the scorer and the analysis need from a labelling system."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol, Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from ..arrays import Floats, Ints, Mask, find
from ..corpus.columns import Semantics
from ..corpus.splits import draws, folds_of
from ..features.instances import Instances, Rows
from ..features.sets import FeatureSet
from ..features.space import FeatureSpace
from ..lexicon import Lexicon
from .decisions import Decision
from .options import Decoding, Options
from .workers import Workers

if TYPE_CHECKING:
    from .pruning import Pruner


@dataclass(frozen=True)
class TrainingSet:
    """A corpus's instances, with gold senses put in, and the sentences of it that may be learnt from."""

    instances: Instances
    corpus_gold: Semantics
    sentences: Mask
    draws: Floats  # of each sentence, for folds
    lexicon: Lexicon | None = None

    @classmethod
    def of(cls, instances: Instances, gold: Semantics, seed: int) -> "TrainingSet":
        syntax = instances.syntax
        everything = np.ones(len(syntax.lengths), dtype=bool)
        return cls(instances.with_senses(gold.predicate, gold.sense), gold, everything, draws(syntax.forms(), seed))

    def only(self, sentences: Mask) -> "TrainingSet":
        return replace(self, sentences=self.sentences & sentences)

    @cached_property
    def words(self) -> Mask:
        return self.sentences[self.instances.syntax.sentence]

    @cached_property
    def gold(self) -> Semantics:
        """A predicate that is marked but has no sense has not been annotated."""
        gold = self.corpus_gold
        return gold.of_predicates(self.words[gold.predicate] & gold.sense.astype(bool))

    @cached_property
    def arguments(self) -> Rows:
        return Rows(self.gold.predicate[self.gold.owner], self.gold.argument)

    @cached_property
    def annotated(self) -> Mask:
        """The sentences that have an argument."""
        return np.bincount(self.instances.syntax.sentence[self.gold.argument], minlength=len(self.sentences)) > 0

    def folds(self, count: int) -> Ints:
        """The fold of each sentence. Those with arguments are dealt evenly, and duplicates share a fold."""
        annotated = np.isin(self.draws, self.draws[self.annotated])
        fold = np.empty(len(annotated), dtype=np.int64)
        for kind in (annotated, ~annotated):
            fold[kind] = folds_of(self.draws[kind], count)
        return fold

    def is_argument(self, rows: Rows) -> Mask:
        return find(self.instances.pair(self.arguments), self.instances.pair(rows)) >= 0


class Labelling(NamedTuple):
    semantics: Semantics
    candidates: Rows  # the pairs that pruning let through
    pool: pa.Table | None = None  # the propositions that were weighed, if `keep_pool` asked for them
    # In evaluation with a reranker: each labelled argument of the pool, with the share of propositions that have it.
    weighed: Semantics | None = None

    def of_words(self, kept: Mask) -> "Labelling":
        """Only what it says of the predicates among these words."""
        pool = self.pool and self.pool.filter(kept[self.pool["word"].to_numpy()])
        return self._replace(semantics=self.semantics.of_predicates(kept[self.semantics.predicate]), pool=pool)


class Weights(NamedTuple):
    """One block of a model's weights, for the `weights` view."""

    stage: str
    features: pa.Table  # `classifier`, `template` and `value` of each row of the matrix
    labels: list[str | None]
    matrix: sparse.csr_matrix

    @classmethod
    def of(
        cls,
        stage: str,
        classifier: str | pa.Array,
        features: pa.Table,
        labels: list[str] | None,
        matrix: sparse.csr_matrix,
    ) -> "Weights":
        names = pa.repeat(classifier, len(features)) if isinstance(classifier, str) else classifier
        return cls(stage, features.add_column(0, "classifier", names), [*labels] if labels else [None], matrix)


class System(Protocol):
    """A system is a dataclass of arrays, JSON values and more such dataclasses: that is how it is saved."""

    DEFAULT_FEATURES: ClassVar[str]

    @property
    def options(self) -> Options:
        """The options as training settled them."""

    @property
    def pruner(self) -> "Pruner | None": ...

    @classmethod
    def resolve(cls, feature_set: FeatureSet, options: Options) -> Options:
        """The options with the system's defaults filled in. Those of other systems are refused."""

    @classmethod
    def complete(cls, feature_set: FeatureSet, options: Options) -> FeatureSet:
        """The set with templates for each stage that this system needs and the set leaves out."""

    @classmethod
    def reads(cls, feature_set: FeatureSet, options: Options) -> set[str]:
        """The SQL templates that training and labelling need, for a completed set."""

    @classmethod
    def train(cls, data: TrainingSet, feature_set: FeatureSet, options: Options, workers: Workers) -> Self: ...

    def find_predicates(self, instances: Instances) -> Ints: ...

    def label(
        self, instances: Instances, predicates: Ints, decoding: Decoding, gold: Semantics | None
    ) -> Labelling: ...

    def explain_predicate(self, instances: Instances, word: int) -> Decision:
        """Why `find_predicates` takes this word, or leaves it."""

    def explain(
        self, instances: Instances, semantics: Semantics, argument: int | None, decoding: Decoding
    ) -> list[Decision]:
        """The decisions that gave this one predicate its semantics; with a word, those about that candidate."""

    def spaces(self) -> Iterator[FeatureSpace]:
        """Those of its classifiers for predicates and arguments."""

    def lemma_counts(self) -> dict[str, int]:
        """How often training saw each lemma as a predicate."""

    def weights(self) -> Iterator[Weights]: ...
