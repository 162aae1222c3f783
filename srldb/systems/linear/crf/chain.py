"""Viterbi and forward-backward, over many chains at once.

CRFsuite's tagger is not used because it processes one token at a time and does not validate the model's bytes, which
may come from an untrusted source.
"""

import numpy as np
from scipy.special import softmax

from ...._util.arrays import Floats, Ints, offsets_of

_MAX_CELLS = 2_000_000  # limits the size of the chains x labels x labels table of one step


def decode(scores: Floats, transitions: Floats, lengths: Ints) -> tuple[Ints, Floats]:
    """Return the labels on each chain's best path, and the marginal probability of every label in every row."""
    labels, marginals = np.zeros(len(scores), dtype=np.int64), np.empty(scores.shape, dtype=np.float32)
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    starts, size = offsets_of(lengths), max(_MAX_CELLS // transitions.size, 1)
    for first in range(0, len(order), size):
        chains = order[first : first + size]
        # Chains are sorted longest first, so those that reach a position are a prefix of those that reach the previous
        # one.
        rows = [starts[chains[lengths[chains] > position]] + position for position in range(lengths[chains[0]])]
        by_position = [scores[each] for each in rows]
        everywhere = np.concatenate(rows)
        labels[everywhere] = np.concatenate(_viterbi(by_position, transitions))
        marginals[everywhere] = np.concatenate(_forward_backward(by_position, transitions))
    return labels, marginals


def _viterbi(scores: list[Floats], transitions: Floats) -> list[Ints]:
    best = [scores[0].copy()]
    for step in scores[1:]:
        best.append(step + (best[-1][: len(step), :, None] + transitions).max(axis=1))
    labels: list[Ints] = [np.arange(0)]
    for step in reversed(best):
        step[: len(labels[-1])] += transitions[:, labels[-1]].T
        labels.append(step.argmax(axis=1))
    return labels[:0:-1]


def _forward_backward(scores: list[Floats], transitions: Floats) -> list[Floats]:
    states, moves = (
        [softmax(step.astype(np.float64), axis=1) for step in scores],
        np.exp(transitions.astype(np.float64)),
    )
    forward = [states[0]]
    for step in states[1:]:
        forward.append(_normalised(step * (forward[-1][: len(step)] @ moves)))
    marginals, later = [], states[0][:0]
    for step, earlier in zip(reversed(states), reversed(forward), strict=True):
        backward = np.ones(step.shape)
        backward[: len(later)] = later @ moves.T
        marginals.append(_normalised(earlier * backward))
        later = _normalised(step * backward)
    return marginals[::-1]


def _normalised(rows: Floats) -> Floats:
    return np.asarray(rows / rows.sum(axis=1, keepdims=True))
