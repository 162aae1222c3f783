"""Fitting a stage's classifiers, for the whole corpus and for each fold, as calls that an executor runs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np
from scipy import sparse

from ...._util.arrays import Ints, Mask
from ...._util.memory import release_freed
from ....corpus.columns import Rows
from ....features.instances import Instances
from ....features.sets import ANY_POS
from ....features.space import BIAS, FeatureSpace
from ....parallel.workers import Workers
from ..classifier import Classifier
from ..options import Options
from ..stage import SVM_SCALE, Stage, pos_groups
from . import liblinear
from .training_set import TrainingSet

_MANY_ENTRIES = 10_000_000  # building such a matrix leaves much freed memory behind

T = TypeVar("T")
# Replaces a large matrix with a handle that is cheap to send to the workers.
Share = Callable[[Any], Any]


def training_groups(prefixes: Iterable[str], instances: Instances, rows: Rows) -> dict[str, Ints]:
    """Return the training rows of each POS group. The ANY_POS fallback comes first and gets all rows."""
    groups: dict[str, Ints] = {ANY_POS: np.arange(len(rows))}
    for group, members in pos_groups(prefixes, instances, rows).items():
        if group != ANY_POS and members.any():
            groups[group] = np.flatnonzero(members)
    return groups


@dataclass(frozen=True)
class Fits(Generic[T]):
    """The independent fits of a stage, and how their results become one stage per training set."""

    calls: Callable[[Share], Iterable[Callable[[], Any]]]
    count: int
    assemble: Callable[[list[Any]], list[T]]

    def run(self) -> list[T]:
        """Run the fits in the current process."""
        return self.assemble([call() for call in self.calls(lambda matrix: matrix)])


def run_fits(workers: Workers, task: str, stages: Sequence[Fits[Any]]) -> list[list[Any]]:
    """Run the fits of several stages in one queue, so that no core waits for a stage to end."""
    with ExitStack() as shared:

        def share(matrix: T) -> T:
            return shared.enter_context(workers.executor.sharing(matrix))

        calls = (call for stage in stages for call in stage.calls(share))
        results = iter(workers.run(task, calls, sum(stage.count for stage in stages)))
    return [stage.assemble([next(results) for _ in range(stage.count)]) for stage in stages]


@dataclass(frozen=True)
class Examples:
    """The training examples of a stage."""

    stage: str
    rows: Rows
    targets: Ints
    labels: list[str]
    min_count: int = 1

    def fits(self, groups: dict[str, list[str]], variants: Sequence[tuple[TrainingSet, Options]]) -> Fits[Stage]:
        """Return the fits that train one stage per variant. The variants share feature spaces, which are built once."""
        instances = variants[0][0].instances
        members = training_groups(groups, instances, self.rows)
        spaces: dict[str, FeatureSpace] = {}

        def calls(share: Share) -> Iterator[Callable[[], tuple[Ints, sparse.csr_matrix]]]:
            for group, indexes in members.items():
                rows = self.rows[indexes]
                spaces[group], matrix = FeatureSpace.fit([BIAS, *groups[group]], instances.source(rows), self.min_count)
                liblinear.check_size(self.stage, len(spaces[group]), len(self.labels))
                if is_large := matrix.nnz > _MANY_ENTRIES:
                    release_freed()
                matrix = liblinear.Matrix.of(matrix)
                matrix, targets = share(matrix), self.targets[indexes]
                if is_large:
                    release_freed()
                for number, (data, options) in enumerate(variants):
                    seed = liblinear.seed_of(options.seed, self.stage, group, number)
                    used = data.words[rows.predicate]
                    yield partial(_fit, matrix, targets, used, self.stage, options, seed, rough=data.rough)

        def assemble(results: list[tuple[Ints, sparse.csr_matrix]]) -> list[Stage]:
            stages = []
            for number, (_, options) in enumerate(variants):
                by_group = zip(members, results[number :: len(variants)], strict=True)
                classifiers = {
                    group: Classifier(spaces[group], weights, labels)
                    for group, (labels, weights) in by_group
                    if len(labels)
                }
                logistic = options.solver == "logistic"
                stages.append(Stage(self.labels, classifiers, logistic, 1.0 if logistic else SVM_SCALE))
            return stages

        return Fits(calls, len(members) * len(variants), assemble)


def _fit(
    matrix: liblinear.Matrix, targets: Ints, used: Mask, stage: str, options: Options, seed: int, *, rough: bool
) -> tuple[Ints, sparse.csr_matrix]:
    return liblinear.fit(matrix.only(used), targets[used], options.solver, options.cost(stage), seed, rough=rough)
