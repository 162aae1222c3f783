"""The entry point. It imports nothing slow until Ctrl-C has its handler."""

import signal


def main() -> None:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # an early Ctrl-C waits for the handler
    from .interrupts import answering_signals

    with answering_signals():
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        from .commands import run

        run()


def __getattr__(name: str) -> object:
    """`app`, the tree of commands, is imported on first use."""
    if name != "app":
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    from .commands import app

    return app
