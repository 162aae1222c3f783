"""Prints messages and progress bars to standard error."""

import logging
import os
import sys
from typing import TYPE_CHECKING

from srldb._util.printable import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_bar: "Progress | None" = None


def say(message: str) -> None:
    stop_progress()
    print(printable(message), file=sys.stderr)


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def show_progress(task: str, done: int, total: int | None) -> None:
    """Show a single progress bar, which disappears when the task is done.

    The part of `task` after a colon can change without starting a new bar.
    """
    global _bar
    if not sys.stderr.isatty():
        return
    task = printable(task)  # it may contain a tag from the corpus
    if done == total or (_bar and _bar.tasks[0].description.partition(":")[0] != task.partition(":")[0]):
        stop_progress()
    if done != total:
        _bar = _bar or _start(task)
        _bar.update(_bar.tasks[0].id, description=task, completed=done, total=total)


def _start(task: str) -> "Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task(task, total=None)
    bar.start()
    return bar


def restore_and_silence() -> None:
    """Restore the cursor and silence standard error. Safe to call from any thread.

    This bypasses Rich, which would wait for locks that another thread may hold.
    """
    terminal = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    if os.isatty(terminal):
        os.write(terminal, b"\r\x1b[2K\x1b[?25h")


def stop_progress() -> None:
    global _bar
    if _bar:
        _bar.stop()
        _bar = None
