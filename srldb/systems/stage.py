"""A stage: linear classifiers over one set of labels, one for each group of predicate POS tags."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Generic, TypeVar

import numpy as np
from scipy import sparse
from scipy.special import log_expit, log_softmax

from ..arrays import Floats, Ints, Mask, pieces
from ..corpus.columns import PAIRS_AT_ONCE
from ..features.column import Source
from ..features.instances import Instances, Rows
from ..features.sets import ANY_POS
from ..features.space import BIAS, FeatureSpace
from . import liblinear
from .calibration import fit_scale
from .decisions import Answer, Contribution
from .options import Options
from .system import TrainingSet, Weights
from .workers import Workers

T = TypeVar("T")

POS = "PredPOS"
YES_OR_NO = ["no", "yes"]
SVM_SCALE = 4.0  # margins to log-odds, where there is too little data to fit that
IMPOSSIBLE = -1e4  # the score of a label that a classifier never saw
_DENSE_FROM = 8  # labels


def pos_groups(prefixes: Iterable[str], instances: Instances, rows: Rows) -> dict[str, Mask]:
    """The rows of each POS prefix: the longest that fits the predicate, else ANY_POS."""
    ordered = sorted(set(prefixes) - {ANY_POS}, key=lambda prefix: (-len(prefix), prefix))
    tags = instances.column(POS, rows)
    groups = [
        next((each for each in ordered if (tag or "").startswith(each)), ANY_POS) for tag in tags.values.to_pylist()
    ]
    return {group: (np.array(groups, dtype=object) == group)[tags.codes] for group in [*ordered, ANY_POS]}


def training_groups(prefixes: Iterable[str], instances: Instances, rows: Rows) -> dict[str, Ints]:
    """The rows that each classifier learns from. The fallback learns from all, and comes first."""
    groups: dict[str, Ints] = {ANY_POS: np.arange(len(rows))}
    for group, members in pos_groups(prefixes, instances, rows).items():
        if group != ANY_POS and members.any():
            groups[group] = np.flatnonzero(members)
    return groups


@dataclass(frozen=True)
class Classifier:
    space: FeatureSpace
    weights: sparse.csr_matrix  # a row per feature, a column per label
    labels: Ints  # among the stage's labels

    def compacted(self) -> "Classifier":
        kept = np.diff(self.weights.indptr) > 0
        return replace(self, space=self.space.keeping(kept), weights=self.weights[kept])

    @cached_property
    def _vector(self) -> Floats | None:
        """The weights of the last label, if no other has any, as after a fit of two labels."""
        count = self.weights.shape[1]
        return self.weights[:, -1].toarray().ravel() if count and (self.weights.indices == count - 1).all() else None

    @cached_property
    def _divided(self) -> tuple[Ints, Floats, sparse.csr_matrix]:
        """Each feature's row of a dense table, that table, and the weights that it leaves out.

        The few features that weigh many labels are also the frequent ones, and dense rows add up far faster.
        """
        is_dense = np.diff(self.weights.indptr) >= _DENSE_FROM
        dense = np.vstack([np.zeros((1, self.weights.shape[1]), np.float32), self.weights[is_dense].toarray()])
        rest = sparse.diags((~is_dense).astype(np.float32), format="csr") @ self.weights
        return (np.cumsum(is_dense) * is_dense).astype(np.int32), dense, rest

    def scores(self, source: Source) -> Floats:
        if self._vector is None:
            matrix, (places, dense, rest) = self.space.transform(source), self._divided
            moved = sparse.csr_matrix((matrix.data, places[matrix.indices], matrix.indptr), (source.size, len(dense)))
            return np.asarray(moved @ dense + (matrix @ rest).toarray())
        scores = np.zeros((source.size, self.weights.shape[1]), dtype=np.float32)
        scores[:, -1] = self.space.dot(source, self._vector)
        return scores

    def contributions(self, source: Source, rows: Iterable[int], labels: Iterable[int]) -> list[list[Contribution]]:
        """For each of these rows with its label: the weights that are summed, the greatest first."""
        matrix = self.space.transform(source)
        active = np.bincount(matrix.indices, minlength=len(self.space)) > 0
        features = self.space.keeping(active).describe().to_pylist()
        present, weights = matrix[:, active].toarray(), self.weights[active].toarray()
        terms = (present[row] * weights[:, label] for row, label in zip(rows, labels, strict=True))
        return [
            [Contribution(**features[at], weight=float(own[at])) for at in np.argsort(-own, kind="stable") if own[at]]
            for own in terms
        ]


@dataclass(frozen=True)
class Stage:
    labels: list[str]
    classifiers: dict[str, Classifier]
    logistic: bool
    scale: float

    def scores(self, instances: Instances, rows: Rows) -> Floats:
        scores = np.full((len(rows), len(self.labels)), IMPOSSIBLE, dtype=np.float32)
        for group, members in pos_groups(self.classifiers, instances, rows).items():
            if not (classifier := self.classifiers.get(group)):
                continue
            for at in pieces(np.flatnonzero(members), PAIRS_AT_ONCE):
                own = classifier.scores(instances.source(rows[at]))
                if self.logistic and len(classifier.labels) > 2:
                    own = log_expit(own)  # liblinear's multiclass probabilities are normalised sigmoids
                scores[np.ix_(at, classifier.labels)] = own
        return scores

    def log_probabilities(self, instances: Instances, rows: Rows) -> Floats:
        return np.asarray(log_softmax(self.scale * self.scores(instances, rows).astype(np.float64), axis=1))

    def margins(self, instances: Instances, rows: Rows) -> Floats:
        """For a stage that answers yes or no: how much yes outscores no."""
        scores = self.scores(instances, rows).astype(np.float64)
        return scores[:, 1] - scores[:, 0]

    def answers(self, instances: Instances, row: Rows, chosen: str | None) -> list[Answer]:
        """Those of the classifier that decides this one row."""
        (group,) = (group for group, members in pos_groups(self.classifiers, instances, row).items() if members[0])
        classifier, source = self.classifiers[group], instances.source(row)
        count, probabilities = len(classifier.labels), np.exp(self.log_probabilities(instances, row)[0])
        own = (
            classifier.labels,
            classifier.scores(source)[0],
            classifier.contributions(source, [0] * count, range(count)),
        )
        return [
            Answer(self.labels[label], float(probabilities[label]), float(score), self.labels[label] == chosen, terms)
            for label, score, terms in zip(*own, strict=True)
        ]

    def fitted_scale(self, scores: Floats, labels: Ints) -> float:
        """The scale that suits these held-out scores and their right labels."""
        possible = scores[np.arange(len(labels)), labels] > IMPOSSIBLE
        scores, labels = scores[possible], labels[possible]
        if self.logistic or not len(labels):
            return self.scale
        gaps = scores - scores.max(axis=1, keepdims=True)
        right = float(gaps[np.arange(len(labels)), labels].sum(dtype=np.float64))
        return fit_scale(
            lambda scale: scale * right - np.log(np.exp(scale * gaps).sum(axis=1)).sum(dtype=np.float64), self.scale
        )

    def compacted(self) -> "Stage":
        return replace(self, classifiers={group: each.compacted() for group, each in self.classifiers.items()})

    def weights(self, stage: str) -> Iterator[Weights]:
        for group, classifier in self.classifiers.items():
            labels = [self.labels[label] for label in classifier.labels]
            yield Weights.of(stage, group, classifier.space.describe(), labels, classifier.weights)


@dataclass(frozen=True)
class Fits(Generic[T]):
    """The independent fits of a stage, and how their results become one stage per training set."""

    calls: Iterable[Callable[[], Any]]
    count: int
    assemble: Callable[[list[Any]], list[T]]

    def run(self) -> list[T]:
        """In this process."""
        return self.assemble([call() for call in self.calls])


def run_fits(workers: Workers, task: str, stages: Sequence[Fits[Any]]) -> list[list[Any]]:
    """Run the fits of several stages in one queue, so that no core waits for a stage to end."""
    calls = (call for stage in stages for call in stage.calls)
    results = iter(workers.run(task, calls, sum(stage.count for stage in stages)))
    return [stage.assemble([next(results) for _ in range(stage.count)]) for stage in stages]


@dataclass(frozen=True)
class Examples:
    """What a stage learns from."""

    stage: str
    rows: Rows
    targets: Ints
    labels: list[str]
    min_count: int = 1

    def fits(self, groups: dict[str, list[str]], variants: Sequence[tuple[TrainingSet, Options]]) -> Fits[Stage]:
        """A stage for each variant. They share the feature spaces, which are encoded once."""
        instances = variants[0][0].instances
        members = training_groups(groups, instances, self.rows)
        spaces: dict[str, FeatureSpace] = {}

        def calls() -> Iterator[Callable[[], tuple[Ints, sparse.csr_matrix]]]:
            for group, own in members.items():
                rows = self.rows[own]
                spaces[group], matrix = FeatureSpace.fit([BIAS, *groups[group]], instances.source(rows), self.min_count)
                liblinear.check_size(self.stage, len(spaces[group]), len(self.labels))
                targets = self.targets[own]
                for number, (data, options) in enumerate(variants):
                    seed = liblinear.seed_of(options.seed, self.stage, group, number)
                    yield partial(_fit, matrix, targets, data.words[rows.predicate], self.stage, options, seed)

        def assemble(results: list[tuple[Ints, sparse.csr_matrix]]) -> list[Stage]:
            stages = []
            for number, (_, options) in enumerate(variants):
                own = zip(members, results[number :: len(variants)], strict=True)
                classifiers = {
                    group: Classifier(spaces[group], weights, labels) for group, (labels, weights) in own if len(labels)
                }
                logistic = options.solver == "logistic"
                stages.append(Stage(self.labels, classifiers, logistic, 1.0 if logistic else SVM_SCALE))
            return stages

        return Fits(calls(), len(members) * len(variants), assemble)


def _fit(
    matrix: sparse.csr_matrix, targets: Ints, used: Mask, stage: str, options: Options, seed: int
) -> tuple[Ints, sparse.csr_matrix]:
    return liblinear.fit(
        matrix if used.all() else matrix[used], targets[used], options.solver, options.cost(stage), seed
    )
