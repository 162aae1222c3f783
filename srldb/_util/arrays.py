"""Array types, and index arithmetic for rows of different lengths that are stored in one flat array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Strings = NDArray[np.object_]


def offsets_of(lengths: Ints) -> Ints:
    """Return the start offset of each row, followed by the end offset of the last row."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def owners_of(lengths: Ints) -> Ints:
    """Return the row index of each element, given the row lengths: [2, 0, 1] gives [0, 0, 2]."""
    return np.arange(len(lengths)).repeat(lengths)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Concatenate the ranges with these starts and lengths: [5, 0] and [2, 3] give [5, 6, 0, 1, 2]."""
    offsets = offsets_of(lengths)
    shifts: Ints = (starts - offsets[:-1]).repeat(lengths)
    return np.arange(offsets[-1]) + shifts


def ranks_within(owners: Ints) -> Ints:
    """Return each element's position in its row, given sorted row indices: [0, 0, 2] gives [0, 1, 0]."""
    lengths = np.bincount(owners)
    return np.arange(len(owners)) - offsets_of(lengths)[owners]


def pieces(array: Ints, size: int) -> list[Ints]:
    """Split an array into consecutive parts of at most `size` elements. An empty array gives no parts."""
    return [array[start : start + size] for start in range(0, len(array), size)]


def best_of_each(owners: Ints, scores: Floats) -> Ints:
    """Return the index of the highest score in each row, taking the first in a tie.

    `owners` holds the row of each score. It must be sorted, and no row may be empty.
    """
    starts = offsets_of(np.bincount(owners))[:-1]
    best = np.flatnonzero(scores == np.maximum.reduceat(scores, starts)[owners])
    return best[np.searchsorted(best, starts)]


def log_softmax_within(owners: Ints, scores: Floats) -> Floats:
    """Return the log-softmax of the scores within each row. `owners` is as in `best_of_each`."""
    starts = offsets_of(np.bincount(owners))[:-1]
    shifted = scores - np.maximum.reduceat(scores, starts)[owners]
    normalised: Floats = shifted - np.log(np.add.reduceat(np.exp(shifted), starts))[owners]
    return normalised


def log_softmax(scores: Floats) -> Floats:
    """Return the log-softmax along the last axis. On a small array, SciPy's takes many times as long."""
    shifted = scores - scores.max(axis=-1, keepdims=True)
    normalised: Floats = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return normalised
