"""The entry point. It delays slow imports until the Ctrl-C handler is installed."""

import atexit
import gc
import os
import signal


def main() -> None:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # an early Ctrl-C waits for the handler
    _collect_garbage_rarely()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads slow the start, and srldb has workers instead
    from .interrupts import exiting_on_signals

    with exiting_on_signals():
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        from .commands import run

        run()


def _collect_garbage_rarely() -> None:
    """The modules and a corpus are millions of long-lived objects, so searching them for garbage is wasted time."""

    def after_first_collection(phase: str, info: dict[str, int]) -> None:
        gc.set_threshold(100_000)  # so that a server holds little garbage
        gc.callbacks.remove(after_first_collection)

    gc.set_threshold(400_000)  # more than the imports make, so that a short command never collects
    gc.callbacks.append(after_first_collection)
    atexit.register(gc.freeze)  # skips the collection at exit


def __getattr__(name: str) -> object:
    """Import `app`, the Typer application, on first use."""
    if name != "app":
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    from .commands import app

    return app
