"""The interface that a labelling system must implement, and the optional interfaces that it may add.

A system is a frozen dataclass whose fields are stored in the model file. They may be JSON values, NumPy arrays, Arrow
arrays of strings, sparse matrices, `File` objects, or nested dataclasses of these.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol, runtime_checkable

import pyarrow as pa
from scipy import sparse

from ..corpus.batch import Batch
from ..corpus.columns import Rows, Semantics, Syntax
from ..features.resolved import Features
from .decisions import Decision

if TYPE_CHECKING:
    from ..text.splitter import Splitter

Need = Literal["words", "tags", "trees"]
# The outputs that a system can produce. A pool is the list of candidate propositions for each predicate.
Product = Literal["predicates", "senses", "heads", "spans", "pool", "tags", "trees"]


class File:
    """A whole file inside a model, such as a neural network's graph. `name` is unique within its system."""

    def __init__(self, name: str, content: bytes | memoryview) -> None:
        self.name, self.content = name, memoryview(content)


@dataclass(frozen=True)
class Decoding:
    """Options for labelling. `oracle` and `gold_senses` need a batch with gold semantics."""

    reranker: bool = True
    oracle: bool = False
    gold_senses: bool = False
    keep_pool: bool = False
    threads: int | None = None  # how many the system may use; None means one per core


class Labelling(NamedTuple):
    """A system's output for one batch. `candidates` and the pool are used only for error analysis."""

    semantics: Semantics
    candidates: Rows | None = None  # the predicate-word pairs that survived pruning
    pool: pa.Table | None = None  # the candidate propositions, if `keep_pool` was set
    # In evaluation with a reranker: each labelled argument of the pool, with the share of propositions that have it.
    pool_arguments: Semantics | None = None
    # From a system that gives tags or trees: the input's syntax, completed with its own where a sentence had none.
    syntax: Syntax | None = None

    @classmethod
    def concatenate(cls, parts: Sequence["Labelling"]) -> "Labelling":
        """Join the outputs for consecutive groups of predicates of one batch."""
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


class System(Protocol):
    needs: ClassVar[frozenset[Need]]  # input that lacks one of these causes an error or a warning

    @property
    def gives(self) -> frozenset[Product]: ...

    @property
    def options(self) -> Any:
        """A dataclass of the options that the system was trained with, which the `models` view shows."""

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
    """Optional interface for systems that provide rows for the `weights` view."""

    def weights(self) -> Iterator[Weights]: ...


@runtime_checkable
class HasFeatures(Protocol):
    """Optional interface for systems that use feature templates, which `model show` and `compare` list."""

    @property
    def features(self) -> Features: ...


@runtime_checkable
class SplitsText(Protocol):
    """Optional interface for systems that split raw text into sentences and words, and so need no spaCy pipeline."""

    @property
    def splitter(self) -> "Splitter": ...


@runtime_checkable
class UsesThreads(Protocol):
    """Optional interface for systems that follow `Decoding.threads`, so that a few cores need no worker processes."""

    useful_threads: ClassVar[int]


@runtime_checkable
class CountsLemmas(Protocol):
    """Optional interface for systems that provide `lemma_frequency` for the error views."""

    def lemma_counts(self) -> dict[str, int]:
        """How often each lemma was a predicate in the training data."""


@runtime_checkable
class Explains(Protocol):
    """Optional interface for systems that support `srldb explain`."""

    def explain(
        self, batch: Batch, predicate: int, argument: int | None, decoding: Decoding
    ) -> tuple[Semantics | None, list[Decision]]:
        """Label one word of a one-sentence batch, and return its semantics and the decisions behind them.

        The decisions are about `argument` if it is given, and otherwise about the predicate. The semantics are None if
        the system had to find the predicates and decided that this word is not one.
        """
