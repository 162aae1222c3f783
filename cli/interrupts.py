"""Exits immediately on Ctrl-C and other termination signals.

Python runs a signal handler only when the main thread returns from C code, which can take minutes during a query or
while fitting a model. A separate thread therefore ends the process. This is safe because every record and file is
written atomically.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from srldb._util import scratch

from .terminal import restore_and_silence

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    watcher = threading.Thread(target=_watch, args=(reader,), daemon=True)
    watcher.start()
    previous_fd = signal.set_wakeup_fd(writer)
    # A signal that the caller ignores, as nohup does, stays ignored.
    handlers = {
        each: signal.signal(each, _block_forever) for each in _SIGNALS if signal.getsignal(each) != signal.SIG_IGN
    }
    try:
        with scratch.private_temporary_folder():
            yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        signal.set_wakeup_fd(previous_fd)
        os.close(writer)
        watcher.join()
        os.close(reader)


def _block_forever(*_: object) -> None:
    """Block the main thread, which must not continue once its workers and temporary files are gone."""
    threading.Event().wait()


def _watch(reader: int) -> None:
    while received := os.read(reader, 1):
        if received[0] in _SIGNALS:
            try:
                restore_and_silence()
                # Nothing is imported here, as the main thread may have stopped inside an import.
                for worker in getattr(sys.modules.get("multiprocessing"), "active_children", list)():
                    os.kill(worker.pid, signal.SIGKILL)
            finally:
                scratch.remove_all()
                os._exit(128 + received[0])
