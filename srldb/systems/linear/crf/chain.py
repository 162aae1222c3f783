"""Viterbi and forward-backward, over many chains at once.

CRFsuite's own tagger takes a token at a time, and trusts the bytes of a model, which may come from anywhere.
"""

import numpy as np
from scipy.special import softmax

from ...._util.arrays import Floats, Ints, offsets_of

_CELLS = 2_000_000  # of one step's table of chains by pairs of labels


def decode(scores: Floats, transitions: Floats, lengths: Ints) -> tuple[Ints, Floats]:
    """The labels of each chain's best path, and the marginal probability of every label in every row."""
    labels, marginals = np.zeros(len(scores), dtype=np.int64), np.empty(scores.shape, dtype=np.float32)
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    starts, size = offsets_of(lengths), max(_CELLS // transitions.size, 1)
    for first in range(0, len(order), size):
        chains = order[first : first + size]
        # The longest come first, so the chains that reach a position are a prefix of those at the one before.
        rows = [starts[chains[lengths[chains] > position]] + position for position in range(lengths[chains[0]])]
        own = [scores[each] for each in rows]
        everywhere = np.concatenate(rows)
        labels[everywhere] = np.concatenate(_viterbi(own, transitions))
        marginals[everywhere] = np.concatenate(_forward_backward(own, transitions))
    return labels, marginals


def _viterbi(scores: list[Floats], transitions: Floats) -> list[Ints]:
    best = [scores[0].copy()]
    for own in scores[1:]:
        best.append(own + (best[-1][: len(own), :, None] + transitions).max(axis=1))
    labels: list[Ints] = [np.arange(0)]
    for own in reversed(best):
        own[: len(labels[-1])] += transitions[:, labels[-1]].T
        labels.append(own.argmax(axis=1))
    return labels[:0:-1]


def _forward_backward(scores: list[Floats], transitions: Floats) -> list[Floats]:
    states, moves = [softmax(own.astype(np.float64), axis=1) for own in scores], np.exp(transitions.astype(np.float64))
    forward = [states[0]]
    for own in states[1:]:
        forward.append(_normalised(own * (forward[-1][: len(own)] @ moves)))
    marginals, later = [], states[0][:0]
    for own, earlier in zip(reversed(states), reversed(forward), strict=True):
        backward = np.ones(own.shape)
        backward[: len(later)] = later @ moves.T
        marginals.append(_normalised(earlier * backward))
        later = _normalised(own * backward)
    return marginals[::-1]


def _normalised(rows: Floats) -> Floats:
    return np.asarray(rows / rows.sum(axis=1, keepdims=True))
