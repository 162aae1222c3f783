"""The executor that training, feature selection and labelling all run their work on."""

import queue
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_CHECK_SECONDS = 0.5


class Executor(ABC):
    """Runs calls that take no arguments, such as a `functools.partial` of a function that can be pickled."""

    size: int  # how many calls run at once

    @abstractmethod
    def sharing(self, value: T) -> AbstractContextManager[T]:
        """Provide a stand-in for a large value that many calls need.

        In a worker the stand-in is replaced by the value, which is sent only once.
        """

    @abstractmethod
    def completed(self, calls: Iterable[Callable[[], T]], *, in_order: bool) -> Iterator[tuple[int, T]]:
        """Yield the index and the result of each call. Only a few calls are submitted ahead, to limit memory use."""

    def map(self, calls: Iterable[Callable[[], T]]) -> Iterator[T]:
        """Yield the results in the order of the calls."""
        return (result for _, result in self.completed(calls, in_order=True))


class InProcess(Executor):
    """Runs each call in this process, when its result is asked for."""

    size = 1

    def sharing(self, value: T) -> AbstractContextManager[T]:
        return nullcontext(value)

    def completed(self, calls: Iterable[Callable[[], T]], *, in_order: bool) -> Iterator[tuple[int, T]]:
        return enumerate(map(on_one_thread, calls))


class WorkerPool(Executor):
    """The base class of executors that submit calls to workers and wait for futures: local processes or a cluster."""

    @abstractmethod
    def _submit(self, call: Callable[[], Any]) -> Any:
        """Submit a call and return a future, which has `add_done_callback` as in `concurrent.futures`."""

    @abstractmethod
    def _result(self, future: Any) -> Any: ...

    def _check_workers(self) -> None:
        """Raise an error if waiting any longer is pointless."""

    def completed(self, calls: Iterable[Callable[[], T]], *, in_order: bool) -> Iterator[tuple[int, T]]:
        finished: queue.SimpleQueue[int] = queue.SimpleQueue()
        futures: dict[int, Any] = {}  # in the order of submission
        ready: deque[int] = deque()

        def next_result() -> tuple[int, T]:
            while not ready or (in_order and next(iter(futures)) not in ready):
                try:
                    ready.append(finished.get(timeout=_CHECK_SECONDS))
                except queue.Empty:
                    self._check_workers()
            index = next(iter(futures)) if in_order else ready[0]
            ready.remove(index)
            return index, self._result(futures.pop(index))

        for index, call in enumerate(calls):
            futures[index] = self._submit(call)
            futures[index].add_done_callback(lambda _, index=index: finished.put(index))
            if len(futures) > 2 * self.size:
                yield next_result()
        while futures:
            yield next_result()


class Threads(WorkerPool):
    """Threads of this process. They start at once and share memory, but only their native code runs in parallel."""

    def __init__(self, size: int) -> None:
        self.size = size

    def sharing(self, value: T) -> AbstractContextManager[T]:
        return nullcontext(value)

    def completed(self, calls: Iterable[Callable[[], T]], *, in_order: bool) -> Iterator[tuple[int, T]]:
        self._pool = ThreadPoolExecutor(self.size)
        try:
            # As `on_one_thread` does, but once for all calls, since the limit belongs to the process.
            with _thread_pools(len(sys.modules)).limit(limits=1):
                yield from super().completed(calls, in_order=in_order)
        finally:
            self._pool.shutdown(cancel_futures=True)

    def _submit(self, call: Callable[[], Any]) -> Any:
        return self._pool.submit(call)

    def _result(self, future: Future[Any]) -> Any:
        return future.result()


class StandIn:
    """A placeholder that is unpickled as the result of `load(key)`."""

    def __init__(self, load: Callable[[str], object], key: str) -> None:
        self._load, self._key = load, key

    def __reduce__(self) -> tuple[object, ...]:
        return self._load, (self._key,)


def on_one_thread(call: Callable[[], T]) -> T:
    """Run a call with native libraries limited to one thread.

    With several threads, BLAS would add up floats in an order that depends on the machine.
    """
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return call()


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the libraries takes longer than a small fit, so they are looked for again only after an import."""
    return ThreadpoolController()
