"""Standard error: messages and progress."""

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
    """One bar at a time, which leaves no trace. What follows a colon in the task may change."""
    global _bar
    if not sys.stderr.isatty():
        return
    task = printable(task)  # it may name a tag of the corpus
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


def abandon() -> None:
    """Give the cursor back and fall silent, from any thread. Rich's own way takes locks that may be held."""
    terminal = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    if os.isatty(terminal):
        os.write(terminal, b"\r\x1b[2K\x1b[?25h")


def stop_progress() -> None:
    global _bar
    if _bar:
        _bar.stop()
        _bar = None
