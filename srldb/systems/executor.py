"""Many small tasks over one large value, which goes to each worker once."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeVar

import joblib

from .workers import on_one_thread

T = TypeVar("T")


class Map(Protocol):
    def __call__(self, tasks: Iterable[Callable[[Any], T]]) -> Iterator[T]:
        """The result of each task on the shared value, in order."""


class Executor(Protocol):
    @property
    def size(self) -> int:
        """How many tasks run at once."""

    def sharing(self, shared: object) -> AbstractContextManager[Map]: ...


@dataclass(frozen=True)
class Processes:
    """The cores of this machine."""

    jobs: int | None = None  # None is one per core

    @property
    def size(self) -> int:
        return self.jobs or int(joblib.cpu_count())

    @contextmanager
    def sharing(self, shared: object) -> Iterator[Map]:
        if self.size == 1:
            yield lambda tasks: (on_one_thread(partial(task, shared)) for task in tasks)
            return
        with TemporaryDirectory(prefix="srldb-") as folder:
            path = Path(folder, "shared.pickle")
            with path.open("wb") as stream:
                pickle.dump(shared, stream, pickle.HIGHEST_PROTOCOL)
            parallel = joblib.Parallel(self.size, return_as="generator", batch_size=1, max_nbytes=None)
            yield lambda tasks: parallel(joblib.delayed(_run)(task, path) for task in tasks)


@lru_cache(maxsize=1)
def _load(path: Path) -> object:
    with path.open("rb") as stream:
        return pickle.load(stream)


def _run(task: Callable[[Any], T], path: Path) -> T:
    return on_one_thread(partial(task, _load(path)))
