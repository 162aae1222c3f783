"""What a labelling system must provide, and what it may provide as well.

A system is a frozen dataclass, and its fields are what the model file stores: JSON values, NumPy arrays, Arrow arrays
of strings, sparse matrices, `File`s, and more such dataclasses.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, runtime_checkable

import pyarrow as pa
from scipy import sparse

from .._util.arrays import Mask
from ..corpus.batch import Batch
from ..corpus.columns import Rows, Semantics
from ..features.resolved import Features
from .decisions import Decision

Need = Literal["words", "tags", "trees"]
# A pool is the several propositions that a system weighs for each predicate.
Gift = Literal["predicates", "senses", "heads", "spans", "trees", "pool"]


class File:
    """A whole file inside a model, such as a neural network's graph. `name` is unique within its system."""

    def __init__(self, name: str, content: bytes | memoryview) -> None:
        self.name, self.content = name, memoryview(content)


@dataclass(frozen=True)
class Decoding:
    """How a system is to label. `oracle` and `gold_senses` need a batch with gold semantics."""

    reranker: bool = True
    oracle: bool = False
    gold_senses: bool = False
    keep_pool: bool = False


class Labelling(NamedTuple):
    """A system's answer for one batch. All but `semantics` only serve error analysis."""

    semantics: Semantics
    candidates: Rows | None = None  # the pairs of a predicate and a word that pruning let through
    pool: pa.Table | None = None  # the propositions that were weighed, if `keep_pool` asked for them
    # In evaluation with a reranker: each labelled argument of the pool, with the share of propositions that have it.
    pool_arguments: Semantics | None = None

    @classmethod
    def concatenate(cls, parts: Sequence["Labelling"]) -> "Labelling":
        """From answers about consecutive predicates of one batch."""
        if len(parts) == 1:
            return parts[0]
        candidates = [part.candidates for part in parts if part.candidates is not None]
        pools = [part.pool for part in parts if part.pool is not None]
        pool_arguments = [part.pool_arguments for part in parts if part.pool_arguments is not None]
        return cls(
            Semantics.concatenate([part.semantics for part in parts]),
            Rows.concatenate(candidates) if candidates else None,
            pa.concat_tables(pools) if pools else None,
            Semantics.concatenate(pool_arguments) if pool_arguments else None,
        )

    def of_words(self, kept: Mask) -> "Labelling":
        """Only what it says of the predicates among these words."""
        pool = self.pool and self.pool.filter(kept[self.pool["word"].to_numpy()])
        return self._replace(semantics=self.semantics.of_predicates(kept[self.semantics.predicate]), pool=pool)


class System(Protocol):
    needs: ClassVar[frozenset[Need]]  # input that lacks one of these is refused or warned of
    gives: ClassVar[frozenset[Gift]]

    @property
    def options(self) -> Any:
        """A dataclass of the options that it was trained with, which the `models` view shows."""

    def label(self, batch: Batch, decoding: Decoding) -> Labelling: ...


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


@runtime_checkable
class HasWeights(Protocol):
    """Optional: fills the `weights` view."""

    def weights(self) -> Iterator[Weights]: ...


@runtime_checkable
class HasFeatures(Protocol):
    """Optional: the system reads feature templates, which `model show` and `compare` list."""

    @property
    def features(self) -> Features: ...


@runtime_checkable
class CountsLemmas(Protocol):
    """Optional: fills `lemma_frequency` in the error views."""

    def lemma_counts(self) -> dict[str, int]:
        """How often each lemma was a predicate in the training data."""


@runtime_checkable
class Explains(Protocol):
    """Optional: serves `srldb explain`."""

    def explain(
        self, batch: Batch, predicate: int, argument: int | None, decoding: Decoding
    ) -> tuple[Semantics | None, list[Decision]]:
        """The semantics of one word of a one-sentence batch, and the decisions about it or about one argument.

        The semantics are None if the system had to find the predicates, and did not take this word for one.
        """
