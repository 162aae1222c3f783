"""Signed distances between words, in buckets that grow with the distance."""

import numpy as np

from ..._util.arrays import Ints

_BOUNDS = np.array([1, 2, 3, 4, 5, 7, 10, 15, 25, 40])
DISTANCES = 2 * len(_BOUNDS) + 1
_DIFFERENCES = np.arange(-_BOUNDS[-1], _BOUNDS[-1] + 1)
_BUCKETS = len(_BOUNDS) + np.sign(_DIFFERENCES) * np.searchsorted(_BOUNDS, abs(_DIFFERENCES), side="right")


def buckets(differences: Ints) -> Ints:
    return np.asarray(_BUCKETS.take(differences + _BOUNDS[-1], mode="clip"))


def distances_from(words: Ints, length: int) -> Ints:
    """Return a row for each of `words`, with the bucket of its distance to every word of the sentence."""
    return buckets(np.arange(length) - words[:, None])
