"""What the forward and the backward search share: their trials, their record and their deadline."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ....features.sets import ANY_POS
from ....parallel.executor import Executor
from .problems import Split

log = logging.getLogger(__name__)

Method = Literal["screened", "exact"]
REMOVAL = "removal"  # the phase of the backward search
TRIALS_PER_BATCH = 16  # the deadline is checked between batches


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


@dataclass(frozen=True)
class Search(ABC):
    """The search for one stage and POS group. Each round depends only on the rounds before it."""

    stage: str
    predicate_pos: str
    method: Method
    splits: Sequence[Split]  # shared with the executor's workers
    executor: Executor
    deadline: float  # a value of time.monotonic()
    report: Callable[[int, float, int, int], None]  # called with the round, best score, trials done and total trials

    @abstractmethod
    def rounds(self, templates: list[str], earlier: Sequence[Step], step: int) -> Iterator[list[Step]]:
        """Yield the trials of each round, starting with round number `step`. `templates` result from `earlier`."""

    def is_late(self, step: int) -> bool:
        if late := time.monotonic() > self.deadline:
            log.info("Time ran out for %s in round %d.", search_name(self.stage, self.predicate_pos), step)
        return late


def ended_phases(steps: Sequence[Step]) -> set[str]:
    """Return the phases of one search that have had a round which chose nothing."""
    successful = {step.step for step in steps if step.chosen}
    return {step.phase for step in steps if step.step not in successful}
