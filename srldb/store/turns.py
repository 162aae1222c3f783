"""Taking turns at a store's file, among the threads of a process and with a writer in another process."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

import duckdb

from .._util.errors import StoreLockedError

POLL_SECONDS = 0.05
_FRESH_SECONDS = 1.0  # an older sign was left by a process that was killed


class Turns:
    """A readers-writer lock that is granted in the order of arrival, so that neither side can starve the other.

    Readers also share one open database: a process loses its lock on a file when it closes any handle to that file.
    """

    def __init__(self) -> None:
        self._changed, self._opening = threading.Condition(), threading.Lock()
        self._queue: deque[object] = deque()
        self._holders: list[int] = []  # their threads
        self._is_shared = False
        self._database: duckdb.DuckDBPyConnection | None = None

    @contextmanager
    def taken(self, *, shared: bool) -> Iterator[None]:
        thread = threading.get_ident()
        with self._changed:
            if thread not in self._holders:
                self._wait(shared)
            elif not (shared and self._is_shared):
                raise StoreLockedError("This thread is still using the store in another operation. Finish that first.")
            self._is_shared = shared
            self._holders.append(thread)
        try:
            yield
        finally:
            with self._changed:
                self._holders.remove(thread)
                self._changed.notify_all()
                if not self._holders and self._database:
                    database, self._database = self._database, None
                    database.close()

    def is_held_by_this_thread(self) -> bool:
        return threading.get_ident() in self._holders

    def shared_connection(self, connect: Callable[[], duckdb.DuckDBPyConnection]) -> duckdb.DuckDBPyConnection:
        """Return a connection to the readers' database. The first reader opens it, and the last one closes it."""
        with self._opening:
            self._database = self._database or connect()
            return self._database.cursor()

    def _wait(self, shared: bool) -> None:
        ticket = object()
        self._queue.append(ticket)
        try:
            self._changed.wait_for(
                lambda: self._queue[0] is ticket and (not self._holders or (shared and self._is_shared))
            )
        finally:
            self._queue.remove(ticket)
            self._changed.notify_all()


_turns: WeakValueDictionary[Path, Turns] = WeakValueDictionary()
_finding = threading.Lock()


def turns_at(file: Path) -> Turns:
    with _finding:
        return _turns.setdefault(file, Turns())


class WaitingSign:
    """A file beside the store, which a writer keeps fresh while it waits.

    A lock on a file has no queue, so a server whose readers overlap would otherwise never let a writer in.
    """

    def __init__(self, file: Path) -> None:
        self._path = file.with_name(f".{file.name}.waiting")

    def show(self) -> None:
        with suppress(OSError):
            self._path.touch()

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def is_shown(self) -> bool:
        try:
            return abs(time.time() - self._path.stat().st_mtime) < _FRESH_SECONDS
        except OSError:
            return False

    def give_way(self, seconds: float) -> None:
        """Wait until the writer has got in, but no longer than this, since something else may be keeping it out."""
        deadline = time.monotonic() + seconds
        while self.is_shown() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
