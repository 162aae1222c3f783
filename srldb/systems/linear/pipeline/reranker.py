"""The reranker: a linear score for each proposition of the pool, combined with the local one.

A proposition's features are the sums of its arguments' features, and its global features.
The sums are never written out: each labelled argument is scored once, however many propositions share it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.special import log_expit

from ...._util.arrays import Floats, Ints, best_of_each, log_softmax_within, offsets_of
from ....features.instances import Instances
from ....features.sets import RerankerKind
from ...decisions import Contribution
from ...protocol import Weights
from ..classifier import Classifier
from .global_features import propositions
from .pool import Pool

LOCAL_FEATURES = ["log P_AI", "log P_AC"]
# Including an argument raises the expected F1 if its probability is more than half of that F1.
ARGUMENT_THRESHOLD = 0.375


def log_local(pool: Pool, kind: RerankerKind) -> Floats:
    """Return log P_local, normalised over the pool.

    For a proposition with n arguments, the thesis's reranker takes the n-th root of P_AC.
    """
    log_ac = pool.log_ac if kind == "softmax" else pool.log_ac / np.maximum(pool.sizes, 1)
    return log_softmax_within(pool.owner, pool.log_ai + log_ac)


def local_features(pool: Pool) -> Floats:
    """Return log P_AI and log P_AC of each proposition, relative to those of its predicate's first proposition.

    The subtraction does not affect the softmax, and keeps the numbers small.
    """
    first = offsets_of(np.bincount(pool.owner))[pool.owner]
    return np.column_stack([pool.log_ai - pool.log_ai[first], pool.log_ac - pool.log_ac[first]])


def log_final(pool: Pool, kind: RerankerKind, scores: Floats, alpha: float) -> Floats:
    """log of P_local * P_reranker^alpha, normalised over the pool."""
    log_reranker = log_expit(scores) if kind == "thesis" else scores
    return log_softmax_within(pool.owner, log_local(pool, kind) + alpha * log_reranker)


def choose(pool: Pool, kind: RerankerKind, log_probabilities: Floats) -> Ints:
    """Choose one proposition for each predicate.

    The `thesis` reranker takes the most probable one, and the `softmax` reranker the one with the best expected F1.
    """
    if kind == "thesis":
        return best_of_each(pool.owner, log_probabilities)
    gains = pool.marginals(log_probabilities) - ARGUMENT_THRESHOLD
    return best_of_each(pool.owner, np.bincount(pool.proposition, gains, minlength=len(pool)) + 0.0)


@dataclass(frozen=True)
class Reranker:
    kind: RerankerKind
    core_labels: str
    ai: Classifier  # one column
    ac: Classifier  # a column per label
    proposition: Classifier  # one column
    local: list[float]  # the weights of LOCAL_FEATURES

    def scores(self, pool: Pool, instances: Instances) -> Floats:
        first, entry = pool.distinct_entries
        _, example, pair = np.unique(instances.pair(pool.rows[first]), return_index=True, return_inverse=True)
        source = instances.source(pool.rows[first[example]])
        arguments = self.ai.scores(source)[pair, 0] + self.ac.scores(source)[pair, pool.label[first]]
        summed = np.bincount(pool.proposition, arguments[entry], minlength=len(pool))
        whole = self.proposition.scores(propositions(pool, instances, self.core_labels))[:, 0]
        return np.asarray(summed + whole + (local_features(pool) * self.local).sum(axis=1))

    def contributions(self, pool: Pool, instances: Instances) -> list[list[Contribution]]:
        """Return the terms of each proposition's score. An argument's terms begin with its label and position."""
        entries, wholes = range(len(pool.label)), range(len(pool))
        source, local = instances.source(pool.rows), local_features(pool) * self.local
        terms = self.proposition.contributions(propositions(pool, instances, self.core_labels), wholes, [0] * len(pool))
        for proposition_terms, values in zip(terms, local.tolist(), strict=True):
            proposition_terms += [
                Contribution(name, None, value) for name, value in zip(LOCAL_FEATURES, values, strict=True) if value
            ]
        for stage, classifier, labels in (("ai", self.ai, pool.label * 0), ("ac", self.ac, pool.label)):
            for entry, entry_terms in enumerate(classifier.contributions(source, entries, labels.tolist())):
                name = f"{pool.labels[pool.label[entry]]} at {instances.syntax.token[pool.argument[entry]]}, {stage}"
                terms[pool.proposition[entry]] += [
                    replace(term, template=f"{name}: {term.template}") for term in entry_terms
                ]
        return [sorted(each, key=lambda term: -term.weight) for each in terms]

    def weights(self, labels: list[str]) -> Iterator[Weights]:
        yield Weights.of("reranker", "ai", self.ai.space.describe(), None, self.ai.weights)
        yield Weights.of("reranker", "ac", self.ac.space.describe(), labels, self.ac.weights)
        yield Weights.of("reranker", "global", self.proposition.space.describe(), None, self.proposition.weights)
        local = pa.table({"template": LOCAL_FEATURES, "value": pa.nulls(len(LOCAL_FEATURES), pa.string())})
        yield Weights.of("reranker", "global", local, None, sparse.csr_matrix(np.array([self.local], np.float32).T))
