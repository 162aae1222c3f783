"""Array types, and the index arithmetic of ragged rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Strings = NDArray[np.object_]


def offsets_of(lengths: Ints) -> Ints:
    """Where each of consecutive rows starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def owners_of(lengths: Ints) -> Ints:
    """The row of each element: [2, 0, 1] gives [0, 0, 2]."""
    return np.arange(len(lengths)).repeat(lengths)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges from each start, end to end: [5, 0] and [2, 3] give [5, 6, 0, 1, 2]."""
    offsets = offsets_of(lengths)
    shifts: Ints = (starts - offsets[:-1]).repeat(lengths)
    return np.arange(offsets[-1]) + shifts


def ranks_within(owners: Ints) -> Ints:
    """Each element's place in its row, for sorted owners: [0, 0, 2] gives [0, 1, 0]."""
    lengths = np.bincount(owners)
    return np.arange(len(owners)) - offsets_of(lengths)[owners]


def pieces(array: Ints, size: int) -> list[Ints]:
    """Consecutive parts of at most this size. An empty array has none."""
    return [array[start : start + size] for start in range(0, len(array), size)]


def best_of_each(owners: Ints, scores: Floats) -> Ints:
    """The index of the first highest score of each row, for sorted owners with no row left empty."""
    starts = offsets_of(np.bincount(owners))[:-1]
    best = np.flatnonzero(scores == np.maximum.reduceat(scores, starts)[owners])
    return best[np.searchsorted(best, starts)]


def log_softmax_within(owners: Ints, scores: Floats) -> Floats:
    """Log-probabilities that sum to one in each row, for owners as in `best_of_each`."""
    starts = offsets_of(np.bincount(owners))[:-1]
    shifted = scores - np.maximum.reduceat(scores, starts)[owners]
    normalised: Floats = shifted - np.log(np.add.reduceat(np.exp(shifted), starts))[owners]
    return normalised
