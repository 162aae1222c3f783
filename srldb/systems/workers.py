"""Runs independent fits on all cores, with results that do not depend on how many there are."""

import os
import pickle
import re
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import joblib
from joblib.externals.loky import BrokenProcessPool, process_executor, reusable_executor
from joblib.externals.loky.backend import resource_tracker as loky_tracker
from threadpoolctl import ThreadpoolController

from ..exceptions import SrldbError
from ..progress import Progress, silent

T = TypeVar("T")


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and jobs < 1:
        raise SrldbError(f"There must be at least 1 job, not {jobs}.")


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # None is one per core
    progress: Progress = silent
    prefix: str = ""  # of each task's name

    def __post_init__(self) -> None:
        check_jobs(self.jobs)

    def report(self, task: str, done: int, total: int | None) -> None:
        self.progress(self.prefix + task, done, total)

    def run(self, task: str, calls: Iterable[Callable[[], T]], total: int) -> list[T]:
        """The calls' results, in order. A generator of calls is consumed as workers come free."""
        results: dict[int, T] = {}
        self.report(task, 0, total)
        numbered = (joblib.delayed(_call)(*each) for each in enumerate(calls))
        with reporting_kills(lambda: reusable_executor._executor), _reporting_full_disk():
            for number, result in in_processes(numbered, self.jobs, return_as="generator_unordered"):
                results[number] = result
                self.report(task, len(results), total)
        return [results[number] for number in range(len(results))]


def in_processes(calls: Iterable[Any], jobs: int | None, **options: Any) -> Iterator[Any]:
    """joblib's results of delayed calls, from workers that leave Ctrl-C to this process and end when it does."""
    parallel: Callable[[Iterable[Any]], Iterable[Any]] = joblib.Parallel(
        jobs or -1, batch_size=1, initializer=start_worker, initargs=(os.getpid(),), **options
    )
    if joblib.effective_n_jobs(jobs or -1) == 1:
        return iter(parallel(calls))
    with leaving_ctrl_c():
        return iter(parallel(calls))


@contextmanager
def reporting_kills(pool: Callable[[], Any]) -> Iterator[None]:
    """Make the death of a worker a plain failure. `pool` gives loky's executor, or None while there is none."""
    ended = threading.Event()

    def watch() -> None:
        dead: set[int] = set()
        while not ended.wait(0.5):
            workers = dict(getattr(pool(), "_processes", None) or {})
            earlier, dead = dead, {pid for pid, worker in workers.items() if worker.exitcode}
            # loky clears dead workers away at once, unless it is waiting for the rest of a result that one was
            # sending. That wait ends only when no process can write to the pipe of results.
            if dead & earlier:
                for pid in workers.keys() - dead:
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
                pool()._result_queue._writer.close()
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except BrokenProcessPool as error:
        raise SrldbError("A worker process was killed, perhaps for lack of memory. Try fewer --jobs.") from error
    finally:
        ended.set()


@contextmanager
def _reporting_full_disk() -> Iterator[None]:
    """joblib sends large arrays through files, and keeps only the text of an error in writing one."""
    try:
        yield
    except pickle.PicklingError as error:
        if not (cause := re.search(r"\[Errno \d+\] ([^:\n]+)", str(error.__cause__))):
            raise
        raise SrldbError(
            f"The data for the workers could not be written to a temporary file: {cause[1]}. "
            "Set JOBLIB_TEMP_FOLDER to a writable folder with free space, or use --jobs 1."
        ) from error


@contextmanager
def leaving_ctrl_c() -> Iterator[None]:
    """Workers that start in this block inherit its mask, and so print no traceback even while they start."""
    _start_trackers()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@cache
def _start_trackers() -> None:
    """They free the workers' shared memory after a kill, and need not warn of that. Starting one clears the mask."""
    sys.warnoptions.append("ignore:resource_tracker")
    try:
        resource_tracker.ensure_running()
        loky_tracker.ensure_running()
    finally:
        sys.warnoptions.pop()


def start_worker(parent: int) -> None:
    """Make this process end with its parent, and no sooner."""
    # Where psutil is installed, loky takes a worker that grows by 300 MB for a leak, warns, and starts another.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _call(number: int, call: Callable[[], T]) -> tuple[int, T]:
    return number, on_one_thread(call)


def on_one_thread(call: Callable[[], T]) -> T:
    """Threads would add up floats in an order that depends on the machine."""
    with ThreadpoolController().limit(limits=1):
        return call()
