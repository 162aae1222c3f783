"""Fitting the reranker to pools that come from classifiers which never saw their sentences."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from ...._util.arrays import Floats, Ints, Mask, best_of_each, log_softmax_within, offsets_of
from ...._util.index import Index
from ....corpus.columns import Semantics
from ....features.instances import Instances
from ....features.sets import FeatureSet, RerankerKind
from ....features.space import BIAS, FeatureSpace
from ..classifier import Classifier
from ..training.liblinear import NEAR_ZERO
from .global_features import propositions
from .pool import Pool
from .reranker import Reranker, local_features, log_local

MIN_COUNT = 3  # labelled arguments that must have a feature for it to get a weight

# Of scores: the loss, its gradient, and its Hessian as a function of a vector.
Loss = Callable[[Floats], tuple[float, Floats, Callable[[Floats], Floats]]]


def with_gold(pool: Pool, gold: Semantics) -> tuple[Pool, Mask]:
    """The thesis's examples (5.2), and which are positive: the pool's best, and the gold one if it was missing."""
    f1 = pool.f1(gold)
    best = f1[best_of_each(pool.owner, f1)]
    missing = Pool.of_gold(pool.labels, gold).take(np.searchsorted(gold.predicate, pool.predicates[best < 1]))
    positive = np.insert(f1 == best[pool.owner], offsets_of(np.bincount(pool.owner))[1:][best < 1], True)
    return Pool.merge([pool, missing]), positive


@dataclass(frozen=True)
class Design:
    """The examples' features, in factors: scores = membership @ (arguments @ w) + wholes @ v + local @ u."""

    kind: RerankerKind
    owner: Ints
    predicates: Ints  # the word of each proposition
    target: Floats
    offset: Floats  # the score before any weight
    membership: sparse.csr_matrix  # propositions by labelled arguments
    arguments: sparse.csr_matrix
    wholes: sparse.csr_matrix
    local: Floats

    def scores(self, weights: Floats) -> Floats:
        w, v, u = np.split(weights.astype(np.float32), np.cumsum([self.arguments.shape[1], self.wholes.shape[1]]))
        return np.asarray(self.membership @ (self.arguments @ w) + self.wholes @ v + self.local @ u, dtype=np.float64)

    def transposed(self, residuals: Floats) -> Floats:
        r = residuals.astype(np.float32)
        return np.concatenate(
            [self.arguments.T @ (self.membership.T @ r), self.wholes.T @ r, self.local.T @ r], dtype=np.float64
        )

    def fit(self, words: Mask, cost: float) -> Floats:
        """L2-regularised weights from the predicates among these words, by Newton steps as in liblinear."""
        from scipy.optimize import minimize  # slow to import, and most commands never need it

        used = words[self.predicates] * cost
        loss = _logistic(self.target, used) if self.kind == "thesis" else _softmax(self.owner, self.target, used)
        curvature: dict[bytes, Callable[[Floats], Floats]] = {}
        # Dividing by the Hessian's rough diagonal takes a fraction of the steps.
        spread = 0.05 * used
        diagonal = np.abs(self.transposed(spread))
        diagonal[len(diagonal) - self.local.shape[1] :] = (self.local**2 * spread[:, None]).sum(axis=0)
        scale = 1 / np.sqrt(1 + 0.1 * diagonal)

        def objective(x: Floats) -> tuple[float, Floats]:
            weights = x * scale
            value, gradient, curvature[x[-64:].tobytes()] = loss(self.offset + self.scores(weights))
            return value + float(weights @ weights) / 2, (self.transposed(gradient) + weights) * scale

        def hessian_times(x: Floats, vector: Floats) -> Floats:
            direction = vector * scale
            return (self.transposed(curvature[x[-64:].tobytes()](self.scores(direction))) + direction) * scale

        start = np.zeros(len(scale))
        tolerance = 0.01 * float(np.linalg.norm(objective(start)[1])) + 1e-9
        settings = {"gtol": tolerance, "maxiter": 20, "initial_trust_radius": 100.0}
        result = minimize(objective, start, jac=True, hessp=hessian_times, method="trust-ncg", options=settings)
        return np.asarray(result.x * scale)


def _logistic(positive: Floats, weight: Floats) -> Loss:
    def loss(scores: Floats) -> tuple[float, Floats, Callable[[Floats], Floats]]:
        p = expit(scores)
        value = float(weight @ (np.logaddexp(0, scores) - positive * scores))
        return value, weight * (p - positive), lambda vector: weight * p * (1 - p) * vector

    return loss


def _softmax(owner: Ints, target: Floats, weight: Floats) -> Loss:
    def loss(scores: Floats) -> tuple[float, Floats, Callable[[Floats], Floats]]:
        log_p = log_softmax_within(owner, scores)
        p = np.exp(log_p)
        value = -float(weight @ (target * log_p))
        return (
            value,
            weight * (p - target),
            lambda vector: weight * p * (vector - np.bincount(owner, p * vector)[owner]),
        )

    return loss


@dataclass(frozen=True)
class RerankerExamples:
    design: Design
    core_labels: str
    labels: int
    spaces: tuple[FeatureSpace, FeatureSpace, FeatureSpace]  # ai, ac and global
    copies: Ints  # the label copies of `ac` features that occur, as feature * labels + label

    @classmethod
    def of(
        cls,
        pool: Pool,
        instances: Instances,
        gold: Semantics,
        features: FeatureSet,
        kind: RerankerKind,
        core_labels: str,
    ) -> "RerankerExamples":
        offset: Floats
        local: Floats
        of_whole, of_labels = features.reranker_templates()
        of_arguments = []
        if kind == "thesis":
            of_arguments, of_labels = features.union("ai"), [*features.union("ac"), *of_labels]
            pool, positive = with_gold(pool, gold)
            target, offset, local = positive * 1.0, np.zeros(len(pool)), np.zeros((len(pool), 2))
        else:
            target, offset, local = pool.best_shares(gold), log_local(pool, kind), local_features(pool)

        first, entry = pool.distinct_entries
        source = instances.source(pool.rows[first])
        ai_space, ai = FeatureSpace.fit([BIAS, *of_arguments], source, MIN_COUNT)
        ac_space, ac = FeatureSpace.fit([BIAS, *of_labels], source, MIN_COUNT)
        copies, ac = _copy_per_label(ac, pool.label[first], len(pool.labels))
        whole_space, wholes = FeatureSpace.fit([BIAS, *of_whole], propositions(pool, instances, core_labels), 2)
        membership = sparse.csr_matrix(
            (np.ones(len(entry), np.float32), entry, offsets_of(pool.sizes)), (len(pool), len(first))
        )
        arguments = sparse.hstack([ai, ac], format="csr").astype(np.float32)
        design = Design(
            kind,
            pool.owner,
            pool.predicates[pool.owner],
            target,
            offset,
            membership,
            arguments,
            wholes.astype(np.float32),
            local.astype(np.float32),
        )
        return cls(design, core_labels, len(pool.labels), (ai_space, ac_space, whole_space), copies)

    def reranker(self, weights: Floats) -> Reranker:
        ai_space, ac_space, whole_space = self.spaces
        kept = np.where(np.abs(weights) > NEAR_ZERO, weights, 0).astype(np.float32)
        ai, ac, whole, local = np.split(kept, np.cumsum([len(ai_space), len(self.copies), len(whole_space)]))
        by_label = sparse.csr_matrix(
            (ac[ac != 0], np.divmod(self.copies[ac != 0], self.labels)), (len(ac_space), self.labels)
        )
        return Reranker(
            self.design.kind,
            self.core_labels,
            Classifier(ai_space, sparse.csr_matrix(ai[:, None]), np.arange(1)).compacted(),
            Classifier(ac_space, by_label, np.arange(self.labels)).compacted(),
            Classifier(whole_space, sparse.csr_matrix(whole[:, None]), np.arange(1)).compacted(),
            local.tolist(),
        )


def _copy_per_label(matrix: sparse.csr_matrix, labels: Ints, count: int) -> tuple[Ints, sparse.csr_matrix]:
    """Move each row's features into the copy of its label, keeping the copies that occur often enough."""
    keys = matrix.indices.astype(np.int64) * count + np.repeat(labels, np.diff(matrix.indptr))
    ordered = np.sort(keys)
    firsts = np.flatnonzero(np.diff(ordered, prepend=-1))
    copies = ordered[firsts[np.diff(firsts, append=len(ordered)) >= MIN_COUNT]]
    at = Index(copies).find(keys)
    moved = sparse.csr_matrix((at >= 0, np.maximum(at, 0), matrix.indptr), (matrix.shape[0], max(len(copies), 1)))
    moved.eliminate_zeros()
    return copies, moved[:, : len(copies)]
