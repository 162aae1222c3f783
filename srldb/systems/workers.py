"""Runs independent fits on all cores, with results that do not depend on how many there are."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from ..exceptions import SrldbError
from ..progress import Progress, silent

T = TypeVar("T")


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # None is one per core
    progress: Progress = silent
    prefix: str = ""  # of each task's name

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise SrldbError(f"There must be at least 1 job, not {self.jobs}.")

    def report(self, task: str, done: int, total: int | None) -> None:
        self.progress(self.prefix + task, done, total)

    def run(self, task: str, calls: Iterable[Callable[[], T]], total: int) -> list[T]:
        """The calls' results, in order. A generator of calls is consumed as workers come free."""
        parallel = joblib.Parallel(self.jobs or -1, return_as="generator_unordered", batch_size=1)
        results: dict[int, T] = {}
        self.report(task, 0, total)
        for number, result in parallel(joblib.delayed(_call)(*each) for each in enumerate(calls)):
            results[number] = result
            self.report(task, len(results), total)
        return [results[number] for number in range(len(results))]


def _call(number: int, call: Callable[[], T]) -> tuple[int, T]:
    return number, on_one_thread(call)


def on_one_thread(call: Callable[[], T]) -> T:
    """Threads would add up floats in an order that depends on the machine."""
    with ThreadpoolController().limit(limits=1):
        return call()
