"""Backward elimination: drops the least useful template, until each one that is left is worth its cost."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from .problems import Brier, Split
from .search import REMOVAL, TRIALS_PER_BATCH, Search, Step

DEFAULT_COST = 0.01  # in points
_SCREENED_BATCH = 2  # not the number of jobs, on which the result must not depend


def _brier(templates: list[str], splits: Sequence[Split], number: int) -> Brier:
    problem, fold, weight = splits[number]
    error, gold = problem.brier(templates, fold)
    return Brier(weight * error, weight * gold)


def _soft_f1(parts: Iterable[Brier]) -> float:
    """Rescale the Brier score so that it is close to the F1, in points, where all probabilities are 0 or 1."""
    error, gold = map(sum, zip(*parts, strict=True))
    return round(100 * (1 - error / max(2 * gold, 1)), 6)


@dataclass(frozen=True)
class Backward(Search):
    cost: float  # a template stays if the score is at least this much lower without it
    split_count: int  # `splits` may be a handle, which only a worker can open

    def rounds(self, templates: list[str], earlier: Sequence[Step], step: int) -> Iterator[list[Step]]:
        """The last template always stays."""
        (current,) = self._scores([templates])
        last_gains = {each.template: each.gain for each in earlier}
        while len(templates) > 1:
            expected = last_gains if self.method == "screened" else {}
            if not (scores := self._trials(templates, current, expected, step, is_first=not last_gains)):
                return
            gains = {name: round(current - score, 6) for name, score in scores.items()}
            weakest = min(gains, key=lambda name: (gains[name], name))
            dropped = weakest if gains[weakest] < self.cost else None
            place = self.stage, self.predicate_pos, step, REMOVAL
            yield [
                Step(*place, name, scores[name], gains[name], expected.get(name), name == dropped)
                for name in sorted(scores)
            ]
            if not dropped:
                return
            templates, current = [each for each in templates if each != dropped], scores[dropped]
            last_gains, step = last_gains | gains, step + 1

    def _trials(
        self, templates: list[str], current: float, expected: dict[str, float], step: int, *, is_first: bool
    ) -> dict[str, float]:
        """Return the score without each template that was tried, or nothing if time ran out after the first round.

        A template seldom loses value when another is dropped. So one whose `expected` gain is above the cost, or above
        a gain of this round, is not tried again.
        """
        waiting = sorted(templates, key=lambda name: (expected.get(name, -math.inf), name))
        size, scores = _SCREENED_BATCH if expected else TRIALS_PER_BATCH, dict[str, float]()
        while waiting:
            if not is_first and self.is_late(step):
                return {}
            self.report(step, current, len(scores), len(scores) + size if expected else len(templates))
            batch, waiting = waiting[:size], waiting[size:]
            others = [[each for each in templates if each != name] for name in batch]
            scores |= zip(batch, self._scores(others), strict=True)
            limit = min(self.cost, current - max(scores.values()))
            waiting = [name for name in waiting if expected.get(name, -math.inf) < limit]
        return scores

    def _scores(self, trials: Sequence[list[str]]) -> list[float]:
        calls = (partial(_brier, each, self.splits, number) for each in trials for number in range(self.split_count))
        results = iter(list(self.executor.map(calls)))
        return [_soft_f1(islice(results, self.split_count)) for _ in trials]
