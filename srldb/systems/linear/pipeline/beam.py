"""The two beam searches of section 5.1 of the thesis. Both are exact, and process all predicates at once."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from ...._util.arrays import Floats, Ints, Mask, offsets_of, owners_of, ranges, ranks_within


class Beam(NamedTuple):
    """Hypotheses grouped by `owner` (a predicate or an argument set), best first within each group.

    `members` holds the members of all hypotheses in order, and `sizes` says how many each hypothesis has.
    """

    owner: Ints
    log_probability: Floats
    sizes: Ints
    members: Ints

    def only(self, kept: Mask) -> "Beam":
        return Beam(
            self.owner[kept], self.log_probability[kept], self.sizes[kept], self.members[kept.repeat(self.sizes)]
        )


class BeamLimits(NamedTuple):
    """How many hypotheses the two searches keep."""

    ai: int = 1
    ac: int = 1
    threshold: float = 0.0  # a hypothesis must be at least this many times as probable as its predicate's first

    def kept(self, owners: Ints, log_probabilities: Floats) -> Mask:
        """`owners` has the predicate of each hypothesis, in order."""
        first = log_probabilities[offsets_of(np.bincount(owners))[owners]]
        allowed: Mask = np.exp(log_probabilities - first) >= self.threshold
        return allowed


def best_argument_sets(owners: Ints, log_odds: Floats, predicates: int, width: int) -> Beam:
    """Return the `width` most probable argument sets of each predicate. Members are indexes of candidates.

    The best set contains every candidate with positive log-odds. Every other set reverses some of those decisions, and
    only the `width - 1` least certain decisions need to be considered for reversal.
    """
    certainty = np.abs(log_odds)
    rank = np.empty(len(owners), dtype=np.int64)
    rank[np.lexsort((certainty, owners)) if width > 1 else slice(None)] = np.minimum(ranks_within(owners), width - 1)
    reversible = np.full((predicates, width), np.inf)
    doubtful = rank < width - 1
    reversible[owners[doubtful], rank[doubtful]] = certainty[doubtful]

    cost = np.full((predicates, width), np.inf)
    cost[:, 0] = 0
    reversals = np.zeros((predicates, width), dtype=np.int64)  # bit n is set if the decision of rank n is reversed
    for bit in range(width - 1):
        cost = np.hstack([cost, cost + reversible[:, [bit]]])
        best = np.argsort(cost, axis=1, kind="stable")[:, :width]
        cost = np.take_along_axis(cost, best, axis=1)
        reversals = np.take_along_axis(np.hstack([reversals, reversals | 1 << bit]), best, axis=1)

    possible = np.isfinite(cost)
    owner = np.nonzero(possible)[0]
    involved = np.flatnonzero((log_odds > 0) | doubtful)
    counts = np.bincount(owners[involved], minlength=predicates)
    candidate = involved[ranges(offsets_of(counts)[owner], counts[owner])]
    hypothesis = owners_of(counts[owner])
    chosen = (log_odds[candidate] > 0) != (reversals[possible][hypothesis] >> rank[candidate] & 1).astype(bool)
    likeliest = np.bincount(owners, log_expit(certainty), minlength=predicates)
    sizes = np.bincount(hypothesis[chosen], minlength=len(owner))
    return Beam(owner, likeliest[owner] - cost[possible], sizes, candidate[chosen])


def best_labellings(sizes: Ints, arguments: Ints, log_probabilities: Floats, width: int) -> Beam:
    """Return the `width` most probable labellings of each argument set.

    `arguments` holds each argument's row in `log_probabilities`. The members of a labelling are label indexes, one for
    each argument of the set.
    """
    top = _highest(log_probabilities, width)
    top_scores = np.take_along_axis(log_probabilities, top, axis=1)
    starts = offsets_of(sizes)[:-1]
    score = np.full((len(sizes), width), -np.inf)
    score[:, 0] = 0
    steps = []
    for position in range(int(sizes.max(initial=0))):
        active = np.flatnonzero(sizes > position)
        extended = score[active, :, None] + top_scores[arguments[starts[active] + position], None, :]
        extended = extended.reshape(len(active), -1)
        best = np.argsort(-extended, axis=1, kind="stable")[:, :width]
        score[active] = np.take_along_axis(extended, best, axis=1)
        steps.append((position, active, best))

    labels = np.zeros((len(arguments), width), dtype=np.int64)
    slot = np.tile(np.arange(width), (len(sizes), 1))
    for position, active, best in reversed(steps):
        slot[active], choice = np.divmod(np.take_along_axis(best, slot[active], axis=1), top.shape[1])
        at = starts[active] + position
        labels[at] = np.take_along_axis(top[arguments[at]], choice, axis=1)

    possible = np.isfinite(score)
    owner, rank = np.nonzero(possible)
    members = labels[ranges(starts[owner], sizes[owner]), np.repeat(rank, sizes[owner])]
    return Beam(owner, score[possible], sizes[owner], members)


def _highest(scores: Floats, count: int) -> Ints:
    """Return the columns of each row's `count` highest finite scores, best first.

    A few passes of argmax are faster than a sort.
    """
    left, rows = scores.copy(), np.arange(len(scores))
    columns = np.empty((len(scores), min(count, scores.shape[1])), dtype=np.int64)
    for rank in range(columns.shape[1]):
        columns[:, rank] = left.argmax(axis=1)
        left[rows, columns[:, rank]] = -np.inf
    return columns
