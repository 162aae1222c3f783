"""The entry point. It delays slow imports until the Ctrl-C handler is installed."""

import atexit
import gc
import os
import signal


def main() -> None:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # an early Ctrl-C waits for the handler
    gc.set_threshold(100_000)  # collect rarely: the modules and a corpus are millions of long-lived objects
    atexit.register(gc.freeze)  # nor search them for garbage on the way out
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads slow the start, and srldb has workers instead
    from .interrupts import exiting_on_signals

    with exiting_on_signals():
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        from .commands import run

        run()


def __getattr__(name: str) -> object:
    """Import `app`, the Typer application, on first use."""
    if name != "app":
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    from .commands import app

    return app
