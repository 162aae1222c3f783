"""Many tasks over one large value, which goes to each worker once."""

import gc
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, Pipe
from typing import Any, Protocol, TypeVar

import joblib
from joblib.externals import loky

from .workers import check_jobs, leaving_ctrl_c, on_one_thread, reporting_kills, start_worker

T = TypeVar("T")

_shared: object = None  # in a worker


class Map(Protocol):
    def __call__(self, tasks: Iterable[Callable[[Any], T]]) -> Iterator[T]:
        """The result of each task on the shared value, in order. Only a few tasks are taken ahead."""


class Executor(Protocol):
    @property
    def size(self) -> int:
        """How many tasks run at once."""

    def sharing(self, shared: object) -> AbstractContextManager[Map]: ...


def in_order(submit: Callable[[Any], Any], workers: int, tasks: Iterable[Any]) -> Iterator[Any]:
    """The results of the futures that `submit` gives."""
    waiting: deque[Any] = deque()
    for task in tasks:
        waiting.append(submit(task))
        if len(waiting) > 2 * workers:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


@dataclass(frozen=True)
class Processes:
    """The cores of this machine."""

    jobs: int | None = None  # None is one per core

    def __post_init__(self) -> None:
        check_jobs(self.jobs)

    @property
    def size(self) -> int:
        return self.jobs or int(joblib.cpu_count())

    @contextmanager
    def sharing(self, shared: object) -> Iterator[Map]:
        if self.size == 1:
            yield lambda tasks: (on_one_thread(partial(task, shared)) for task in tasks)
            return
        # A separate pipe carries the value. loky would wait for ever to send it to a worker that died while starting.
        reader, writer = Pipe(duplex=False)
        value = pickle.dumps(shared, pickle.HIGHEST_PROTOCOL)
        threading.Thread(target=_send, args=(writer, value, self.size), daemon=True).start()
        del value  # so that it is freed once it is sent
        # loky's workers also start from a notebook, or from a script with no main guard.
        arguments = os.getpid(), reader, loky.backend.get_context().Lock()
        pool = loky.ProcessPoolExecutor(self.size, initializer=_start, initargs=arguments, env=_ENVIRONMENT)

        def submit(task: Callable[[Any], Any]) -> Any:
            with leaving_ctrl_c():
                return pool.submit(_run, task)

        try:
            with reporting_kills(lambda: pool):
                yield partial(in_order, submit, self.size)
        finally:
            pool.shutdown(kill_workers=True)
            reader.close()


# With the system's allocator, Arrow and NumPy reuse what the other has freed.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


def _send(writer: Connection, value: bytes, workers: int) -> None:
    with writer, suppress(BrokenPipeError):  # the job may end before every worker has started
        for _ in range(workers):
            writer.send_bytes(value)


def _start(parent: int, reader: Connection, turn: AbstractContextManager[object]) -> None:
    global _shared
    start_worker(parent)
    try:
        with turn, reader:
            value = reader.recv_bytes()
    except (EOFError, OSError):  # the parent was killed
        os._exit(1)
    _shared = pickle.loads(value)
    # A task makes millions of objects that are no garbage until it ends.
    gc.freeze()
    gc.disable()


def _run(task: Callable[[Any], T]) -> T:
    gc.collect()
    return on_one_thread(partial(task, _shared))
