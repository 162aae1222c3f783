"""Choosing an executor, and running a known number of calls on it with a progress report."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import joblib

from .._util.errors import SrldbError
from .._util.progress import Progress, silent
from .cluster import connected
from .executor import Executor, InProcess
from .processes import Processes, ProcessesAndCaller

T = TypeVar("T")


def job_count(jobs: int | None) -> int:
    """Return the number of jobs to run, where None means one per core."""
    if jobs is not None and jobs < 1:
        raise SrldbError(f"There must be at least 1 job, not {jobs}.")
    # A daemonic process, such as a worker of `multiprocessing.Pool`, may start no others.
    if multiprocessing.current_process().daemon:
        return 1
    return jobs or int(joblib.cpu_count())


@contextmanager
def executor_for(jobs: int | None, scheduler: str | None = None, *, short_calls: bool = False) -> Iterator[Executor]:
    """Yield an executor for the Dask cluster at the address `scheduler`, or else for the local cores."""
    if scheduler is not None:
        with connected(scheduler) as cluster:
            yield cluster
    elif job_count(jobs) == 1:
        yield InProcess()
    else:
        with closing((ProcessesAndCaller if short_calls else Processes)(job_count(jobs))) as processes:
            yield processes


@dataclass(frozen=True)
class Workers:
    """An executor, together with the callback that receives its progress."""

    executor: Executor = field(default_factory=InProcess)
    progress: Progress = silent
    prefix: str = ""  # put before the name of each task, such as "Fold 2 of 5. "

    def report(self, task: str, done: int, total: int | None) -> None:
        self.progress(self.prefix + task, done, total)

    def run(self, task: str, calls: Iterable[Callable[[], T]], total: int) -> list[T]:
        """Run the calls and return their results in order. A slow call does not hold up the ones after it."""
        results: dict[int, T] = {}
        self.report(task, 0, total)
        for index, result in self.executor.completed(calls, in_order=False):
            results[index] = result
            self.report(task, len(results), total)
        return [results[index] for index in range(len(results))]
