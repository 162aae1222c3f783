"""The greedy forward search: single templates until none helps, and then pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...._util.arrays import Floats
from ....features.templates import canonical
from .problems import Split
from .screening import Residuals, estimates
from .search import TRIALS_PER_BATCH, Search, Step, ended_phases

PHASES = ("singles", "pairs")

EPSILON = 0.01  # in points of F1
# A screened round fits this many of the candidates with the best estimates. If none helps, it tries as many more.
SHORTLIST = 4


class Trial(NamedTuple):
    score: float
    residuals: list[Residuals]  # of each split, for screening


def trial(templates: list[str], keep_residuals: bool, splits: Sequence[Split]) -> Trial:
    hits, total, residuals = 0.0, 0.0, []
    for problem, fold, weight in splits:
        fitted = problem.fit(templates, fold)
        hits, total = hits + weight * fitted.hits, total + weight * fitted.total
        if keep_residuals:
            residuals.append(fitted.residuals.recalibrated(templates, problem.source(fold)))
    return Trial(round(float(100 * hits / max(total, 1)), 6), residuals)


def screen(templates: Sequence[str], residuals: list[Residuals], splits: Sequence[Split]) -> Floats:
    return np.asarray(
        sum(
            weight * estimates(templates, problem.source(fold), each)
            for (problem, fold, weight), each in zip(splits, residuals, strict=True)
        )
    )


@dataclass(frozen=True)
class Forward(Search):
    pool: dict[str, list[str]]  # the candidates of each phase

    def rounds(self, templates: list[str], earlier: Sequence[Step], step: int) -> Iterator[list[Step]]:
        """The deadline is ignored until there is at least one template."""
        (current,) = self.executor.map([partial(trial, templates, self.method == "screened", self.splits)])
        for phase in [each for each in PHASES if each not in ended_phases(earlier)]:
            while candidates := sorted(set(self.pool[phase]) - _already_chosen(templates, self.pool[phase])):
                tried: dict[str, Trial] = {}
                expected = self._estimates(candidates, current) if self.method == "screened" else {}
                for batch in _trial_batches(candidates, expected):
                    if templates and self.is_late(step):
                        return
                    self.report(step, current.score, len(tried), 2 * SHORTLIST if expected else len(candidates))
                    tasks = [partial(trial, [*templates, name], bool(expected), self.splits) for name in batch]
                    tried |= zip(batch, self.executor.map(tasks), strict=True)
                    best = min(tried, key=lambda name: (-tried[name].score, name))
                    helps = tried[best].score > current.score + EPSILON
                    if helps and expected:
                        break
                blank = Step(self.stage, self.predicate_pos, step, phase, "", 0, 0, None, False)
                yield [
                    replace(
                        blank,
                        template=name,
                        score=each.score,
                        gain=round(each.score - current.score, 6),
                        estimate=expected.get(name),
                        chosen=helps and name == best,
                    )
                    for name, each in sorted(tried.items())
                ]
                step += 1
                if not helps:
                    break
                templates, current = [*templates, best], tried[best]

    def _estimates(self, candidates: list[str], current: Trial) -> dict[str, float]:
        size = self.executor.size
        shares = [share for number in range(size) if (share := candidates[number::size])]
        results = self.executor.map([partial(screen, share, current.residuals, self.splits) for share in shares])
        return {
            name: round(float(gain), 6)
            for share, gains in zip(shares, results, strict=True)
            for name, gain in zip(share, gains, strict=True)
        }


def _already_chosen(templates: list[str], candidates: list[str]) -> set[str]:
    """Return the candidates that are already in `templates`, ignoring the order of a conjunction's parts."""
    taken = set(map(canonical, templates))
    return {name for name in candidates if canonical(name) in taken}


def _trial_batches(candidates: list[str], expected: dict[str, float]) -> list[list[str]]:
    size = SHORTLIST if expected else TRIALS_PER_BATCH
    if expected:
        candidates = sorted(candidates, key=lambda name: -expected[name])[: 2 * SHORTLIST]
    return [candidates[start : start + size] for start in range(0, len(candidates), size)]
