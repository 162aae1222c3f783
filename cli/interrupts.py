"""Ctrl-C, answered at once.

Python runs a signal's handler only when the main thread comes back from C, which a query or a fit may not do for
minutes. So another thread ends the process. That is safe because every record and file lands whole or not at all.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from srldb._util import scratch

from .terminal import abandon

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def answering_signals() -> Iterator[None]:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    watcher = threading.Thread(target=_watch, args=(reader,), daemon=True)
    watcher.start()
    earlier = signal.set_wakeup_fd(writer)
    # A signal that the caller ignores, as nohup does, stays ignored.
    handlers = {
        each: signal.signal(each, _stand_still) for each in _SIGNALS if signal.getsignal(each) != signal.SIG_IGN
    }
    try:
        with scratch.private_temporary_folder():
            yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        signal.set_wakeup_fd(earlier)
        os.close(writer)
        watcher.join()
        os.close(reader)


def _stand_still(*_: object) -> None:
    """The main thread must not go on without its workers and scratch files."""
    threading.Event().wait()


def _watch(reader: int) -> None:
    while received := os.read(reader, 1):
        if received[0] in _SIGNALS:
            try:
                abandon()
                # Nothing is imported here, as the main thread may have stopped inside an import.
                for worker in getattr(sys.modules.get("multiprocessing"), "active_children", list)():
                    os.kill(worker.pid, signal.SIGKILL)
            finally:
                scratch.remove_all()
                os._exit(128 + received[0])
