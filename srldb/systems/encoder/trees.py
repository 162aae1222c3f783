"""Dependency trees as matrices of probabilities, which is how the network reads both given and predicted trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._util.arrays import Floats, Ints
from ...corpus.rules import token_on_cycle

_MAX_UP, _MAX_DOWN = 3, 2  # steps on a path from a predicate
PAIR_FEATURES = (_MAX_UP + 1) * (_MAX_DOWN + 1) + 3
SPAN_FEATURES = 7


@dataclass(frozen=True)
class SoftTree:
    arcs: Floats  # arcs[i, j] is the probability that word j is the head of word i
    is_given: bool

    @classmethod
    def of(cls, heads: Sequence[int] | Ints, *, is_given: bool) -> "SoftTree":
        """Make a tree from heads that count from 1, with 0 for the root."""
        return cls((np.asarray(heads)[:, None] == np.arange(1, len(heads) + 1)).astype(np.float32), is_given)

    @classmethod
    def predicted(cls, log_probabilities: Floats) -> "SoftTree":
        """Make a tree for training from the network's output, in which a root is its own head."""
        arcs = np.exp(log_probabilities)
        np.fill_diagonal(arcs, 0)
        arcs[arcs < 1e-4] = 0  # products of tiny numbers are slow to compute
        return cls(arcs, False)

    @classmethod
    def absent(cls, length: int) -> "SoftTree":
        return cls(np.zeros((length, length), np.float32), False)

    @cached_property
    def _below(self) -> Floats:
        """How likely word i is to be in the subtree of word j: the sum of all powers of `arcs`.

        The sum is damped, since the likeliest heads can form a cycle.
        """
        return np.linalg.inv(np.eye(len(self.arcs), dtype=np.float32) - 0.99 * self.arcs).clip(0, 1)

    def pair_features(self, predicates: Ints) -> Floats:
        """For each predicate and word, return the probability of each shape of path between them."""
        reached = (predicates[:, None] == np.arange(len(self.arcs))).astype(np.float32)
        features = [self._below[predicates], self._below.T[predicates], np.full_like(reached, self.is_given)]
        for _ in range(_MAX_UP + 1):
            features.append(reached)
            for _ in range(_MAX_DOWN):
                features.append(features[-1] @ self.arcs.T)
            reached = reached @ self.arcs
        return np.ascontiguousarray(np.array(features).transpose(1, 2, 0))

    def span_features(self, predicates: Ints, heads: Ints) -> Floats:
        """For each argument and word, describe whether the word and its neighbours are in the argument's subtree."""
        features = np.zeros((len(heads), len(self.arcs), SPAN_FEATURES), np.float32)
        inside, below_predicate = self._below.T[heads], self._below.T[predicates]
        features[:, :, 0], features[:, 1:, 1], features[:, :-1, 2] = inside, inside[:, :-1], inside[:, 1:]
        features[:, :, 3], features[:, :, 4] = self.arcs.T[heads], below_predicate
        features[:, :, 5], features[:, :, 6] = self._below[predicates, heads][:, None], self.is_given
        return features


def best_tree(log_probabilities: Floats) -> Ints:
    """Return the most probable tree with one root, as heads that count from 1, with 0 for the root."""
    length, best = len(log_probabilities), log_probabilities.argmax(axis=1)
    heads = np.where(best == np.arange(length), 0, best + 1)
    if (heads == 0).sum() == 1 and token_on_cycle(heads.tolist()) is None:
        return heads
    from ufal.chu_liu_edmonds import chu_liu_edmonds

    scores = np.full((length + 1, length + 1), np.nan)
    scores[1:, 1:] = log_probabilities
    scores[1:, 0] = log_probabilities.diagonal() - 1e6  # the penalty leaves as few roots as possible
    np.fill_diagonal(scores, np.nan)
    return np.array(chu_liu_edmonds(scores)[0][1:], np.int64)
