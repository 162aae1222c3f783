"""Running a query in a worker process, which is killed if it takes too long or keeps a writer waiting."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import cast

from ..._util import scratch
from ..._util.errors import SrldbError, StoreLockedError
from ...store.turns import POLL_SECONDS, WaitingSign
from . import query_worker
from .query_worker import OUT_OF_MEMORY, Job, Table

SECONDS = 10.0
_WRITER_SECONDS = 2.0  # how long a query may keep a writer waiting, which gives up after five
_places = threading.Semaphore(2)
_idle: list["_Worker"] = []


class _Worker:
    def __init__(self) -> None:
        self._connection, other = Pipe()
        self._is_ready = False
        with other:
            self._process = subprocess.Popen(
                [sys.executable, "-Pc", f"from {query_worker.__name__} import serve; serve()", str(other.fileno())],
                pass_fds=[other.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # a traceback may quote the query
                start_new_session=True,  # Ctrl-C is for the workbench
            )

    def is_running(self) -> bool:
        return self._process.poll() is None

    def answer(self, job: Job) -> object:
        try:
            self._is_ready = self._is_ready or bool(self._connection.recv())
            self._connection.send(job)
            self._wait(job)
            return self._connection.recv()
        except (EOFError, ConnectionError):
            raise SrldbError("The query crashed, perhaps for lack of memory. Try it with `srldb sql`.") from None

    def _wait(self, job: Job) -> None:
        sign = WaitingSign(job.store.resolve())
        started = no_writer = time.monotonic()
        while not self._connection.poll(POLL_SECONDS):
            now = time.monotonic()
            if not sign.is_shown():
                no_writer = now
            if now - no_writer > _WRITER_SECONDS:
                raise StoreLockedError("The query was stopped, because a change to the store was waiting for it.")
            if now - started > job.seconds:
                raise SrldbError(f"The query was stopped after {job.seconds:g} seconds. `srldb sql` has no time limit.")

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._connection.close()


def table(store: Path, sql: str) -> Table:
    return cast(Table, _run(Job(store.absolute(), sql, False, SECONDS)))


def csv(store: Path, sql: str) -> bytes:
    return cast(bytes, _run(Job(store.absolute(), sql, True, SECONDS)))


def warm_up() -> None:
    """Start a worker while the user types, since that takes most of a second."""
    if not _idle:
        _idle.append(_Worker())


def stop_idle() -> None:
    while worker := _take_idle():
        worker.stop()


def _take_idle() -> _Worker | None:
    with suppress(IndexError):
        while not (worker := _idle.pop()).is_running():
            worker.stop()
        return worker
    return None


@contextmanager
def _place() -> Iterator[None]:
    if not _places.acquire(timeout=_WRITER_SECONDS):
        raise StoreLockedError("Two other queries are running.")
    try:
        yield
    finally:
        _places.release()


def _run(job: Job) -> object:
    with _place():
        worker = _take_idle() or _Worker()
        try:
            answer = worker.answer(job)
        except BaseException:
            worker.stop()
            scratch.sweep(job.store.resolve().parent)
            raise
        if isinstance(answer, SrldbError) and str(answer) == OUT_OF_MEMORY:  # DuckDB may not have recovered
            worker.stop()
        else:
            _idle.append(worker)
    if isinstance(answer, SrldbError):
        raise answer
    return answer
