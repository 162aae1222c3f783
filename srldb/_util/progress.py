"""Progress reporting for long jobs."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

# Called with the task's name, the amount of work done, and the total amount if it is known.
Progress = Callable[[str, int, int | None], None]


def silent(task: str, done: int, total: int | None) -> None:
    """Report nothing."""


def counted(items: Iterable[T], task: str, progress: Progress, total: int | None = None) -> Iterator[T]:
    """Yield the items, reporting progress as they are consumed."""
    done = 0
    for done, item in enumerate(items, 1):
        if done % 250 == 0:
            progress(task, done, total)
        yield item
    progress(task, done, done)
