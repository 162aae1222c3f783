"""The paired bootstrap over sentences."""

from typing import NamedTuple

import numpy as np

from .._util.arrays import Floats, Ints


class Difference(NamedTuple):
    """The F1 difference between two systems, in points.

    `delta` is B minus A, and `low` and `high` bound its 95% confidence interval.
    """

    a: float
    b: float
    delta: float
    low: float
    high: float
    p_value: float


def resampled(counts: Ints, resamples: int, seed: int) -> Floats:
    """Return the column sums of each bootstrap resample of `counts`, which has one row per sentence."""
    generator, size, columns = np.random.default_rng(seed), len(counts), counts.T.astype(np.float64, order="C")
    sums = np.empty((resamples, len(columns)))
    for row in sums:
        row[:] = columns @ np.bincount(generator.integers(size, size=size), minlength=size)
    return sums


def difference(observed: Ints, samples: Floats) -> Difference:
    """Compare the F1 of systems A and B, given their observed counts and the bootstrap samples.

    The last axis of both arrays holds the gold, predicted and correct counts of A, and then those of B.
    """
    (a, b), (sampled_a, sampled_b) = ((_f1(each[..., :3]), _f1(each[..., 3:])) for each in (observed, samples))
    deltas = sampled_b - sampled_a
    low, high = np.percentile(deltas, [2.5, 97.5])
    # Two-sided: twice the share of resamples on the rarer side of zero.
    rarer = min(np.count_nonzero(deltas <= 0), np.count_nonzero(deltas >= 0))
    p_value = min(2 * (rarer + 1) / (len(deltas) + 1), 1.0)
    return Difference(float(a), float(b), float(b - a), float(low), float(high), float(p_value))


def _f1(counts: Ints | Floats) -> Floats:
    return np.asarray(200 * counts[..., 2] / np.maximum(counts[..., 0] + counts[..., 1], 1), dtype=np.float64)
