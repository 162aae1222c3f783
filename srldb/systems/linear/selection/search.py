"""The greedy forward search: single templates until none helps, and then pairs."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from ...._util.arrays import Floats
from ....features.sets import ANY_POS
from ....features.templates import canonical
from ....parallel.executor import Executor
from .problems import Problem
from .screening import Residuals, estimates

log = logging.getLogger(__name__)

Method = Literal["screened", "exact"]
PHASES = ("singles", "pairs")

EPSILON = 0.01  # in points of F1
# A screened round fits this many of the candidates with the best estimates. If none helps, it tries as many more.
SHORTLIST = 4
_TRIALS_PER_BATCH = 16  # the deadline is checked between batches


@dataclass(frozen=True)
class Step:
    """One trial of one round."""

    stage: str
    predicate_pos: str
    step: int
    phase: str
    template: str
    score: float
    gain: float
    estimate: float | None
    chosen: bool


def search_name(stage: str, predicate_pos: str) -> str:
    return stage if predicate_pos == ANY_POS else f"{stage}/{predicate_pos}"


class Trial(NamedTuple):
    score: float
    residuals: list[Residuals]  # of each fold, for screening


def trial(templates: list[str], keep_residuals: bool, problem: Problem) -> Trial:
    fitted = [problem.fit(templates, fold) for fold in problem.folds]
    score = 100 * sum(each.hits for each in fitted) / max(sum(each.total for each in fitted), 1)
    folds = zip(fitted, problem.folds, strict=True) if keep_residuals else ()
    residuals = [each.residuals.recalibrated(templates, problem.source(fold)) for each, fold in folds]
    return Trial(round(float(score), 6), residuals)


def screen(templates: Sequence[str], residuals: list[Residuals], problem: Problem) -> Floats:
    folds = zip(problem.folds, residuals, strict=True)
    return np.asarray(sum(estimates(templates, problem.source(fold), fold_residuals) for fold, fold_residuals in folds))


@dataclass(frozen=True)
class Search:
    """The search for one stage and POS group. Each round depends only on the templates chosen before it."""

    stage: str
    predicate_pos: str
    pool: dict[str, list[str]]  # the candidates of each phase
    method: Method
    problem: Problem  # shared with the executor's workers
    executor: Executor
    deadline: float  # a value of time.monotonic()
    report: Callable[[int, float, int, int], None]  # called with the round, best score, trials done and total trials

    def rounds(self, templates: list[str], phases: Sequence[str], step: int) -> Iterator[list[Step]]:
        """Yield the trials of each round, starting with round number `step`.

        The deadline is ignored until there is at least one template.
        """
        (current,) = self.executor.map([partial(trial, templates, self.method == "screened", self.problem)])
        for phase in phases:
            while candidates := sorted(set(self.pool[phase]) - _already_chosen(templates, self.pool[phase])):
                tried: dict[str, Trial] = {}
                expected = self._estimates(candidates, current) if self.method == "screened" else {}
                for batch in _trial_batches(candidates, expected):
                    if templates and time.monotonic() > self.deadline:
                        log.info("Time ran out for %s in round %d.", search_name(self.stage, self.predicate_pos), step)
                        return
                    self.report(step, current.score, len(tried), 2 * SHORTLIST if expected else len(candidates))
                    tasks = [partial(trial, [*templates, name], bool(expected), self.problem) for name in batch]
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
        results = self.executor.map([partial(screen, share, current.residuals, self.problem) for share in shares])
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
    size = SHORTLIST if expected else _TRIALS_PER_BATCH
    if expected:
        candidates = sorted(candidates, key=lambda name: -expected[name])[: 2 * SHORTLIST]
    return [candidates[start : start + size] for start in range(0, len(candidates), size)]
