"""Worker processes on the local machine.

They are managed by loky, which also works from a notebook or from a script with no main guard. Calls and results are
passed as files: with loky's pipes, a worker killed halfway through a large message would block the pool for ever.
"""

import gc
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache, partial
from itertools import count
from multiprocessing import resource_tracker
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast

from joblib.externals import loky
from joblib.externals.loky.backend import resource_tracker as loky_tracker

from .._util import hidden_pandas
from .._util.errors import SrldbError
from . import mapped
from .executor import StandIn, WorkerPool, on_one_thread

T = TypeVar("T")

# With the system allocator, Arrow and NumPy can each reuse memory that the other has freed.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


class Processes(WorkerPool):
    """A pool of local worker processes, which start with the first call and end with `close`."""

    def __init__(self, size: int) -> None:
        self.size, self._workers, self._names = size, size, count()

    @cached_property
    def _pool(self) -> Any:
        # Where psutil is installed, loky replaces a worker that has grown by 300 MB. No work is lost by that.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given to the executor")
        arguments = os.getpid(), hidden_pandas.is_hidden()
        return loky.ProcessPoolExecutor(self._workers, initializer=_start, initargs=arguments, env=_ENVIRONMENT)

    @cached_property
    def _folder(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="srldb-", ignore_cleanup_errors=True)

    def close(self) -> None:
        if "_pool" in vars(self):
            self._pool.shutdown(kill_workers=True)
        if "_folder" in vars(self):
            self._folder.cleanup()

    def _saved(self, value: object) -> Path:
        with _reporting_no_space():
            path = Path(self._folder.name, str(next(self._names)))
            mapped.dump(value, path)
        return path

    @contextmanager
    def sharing(self, value: T) -> Iterator[T]:
        path = self._saved(value)
        del value  # so that it can be freed if the caller no longer needs it
        try:
            yield cast(T, StandIn(_shared_value, str(path)))
        finally:
            path.unlink(missing_ok=True)

    def _submit(self, call: Callable[[], Any]) -> Any:
        path = self._saved(call)
        with _reporting_kills(), _ctrl_c_blocked():
            return self._pool.submit(_run, path)

    def _result(self, future: Future[Path]) -> Any:
        with _reporting_kills():
            return _load_and_delete(future.result())


class ProcessesAndCaller(Processes):
    """A pool in which this process takes the place of one worker, and runs a call whenever the others have enough.

    It has imported everything already, so it gets on with the work while they start. Use it for calls that are short,
    since they delay Ctrl-C. A shared value must be an argument of the call's `partial`.
    """

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._workers, self._running, self._values = size - 1, list[Future[Path]](), dict[int, object]()

    @contextmanager
    def sharing(self, value: T) -> Iterator[T]:
        with super().sharing(value) as stand_in:
            self._values[id(stand_in)] = value
            try:
                yield stand_in
            finally:
                del self._values[id(stand_in)]

    def _submit(self, call: Callable[[], Any]) -> Any:
        self._running = [each for each in self._running if not each.done()]
        if len(self._running) < 2 * self._workers:
            self._running.append(super()._submit(call))
            return self._running[-1]
        if isinstance(call, partial):
            keywords = {name: self._values.get(id(each), each) for name, each in call.keywords.items()}
            call = partial(call.func, *(self._values.get(id(each), each) for each in call.args), **keywords)
        future = _RunHere()
        try:
            future.set_result(on_one_thread(call))
        except Exception as error:  # raised in its turn, after the results of earlier calls
            future.set_exception(error)
        return future

    def _result(self, future: Future[Any]) -> Any:
        return future.result() if isinstance(future, _RunHere) else super()._result(future)


class _RunHere(Future[Any]):
    """The outcome of a call that this process ran itself."""


@contextmanager
def _reporting_kills() -> Iterator[None]:
    try:
        yield
    except loky.BrokenProcessPool as error:
        raise SrldbError("A worker process was killed, perhaps for lack of memory. Try fewer --jobs.") from error


@contextmanager
def _reporting_no_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SrldbError(
            f"The data for the workers could not be written to a temporary file: {error.strerror}. "
            "Set TMPDIR to a writable folder with free space, or use --jobs 1."
        ) from error


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """Block SIGINT, so that workers started meanwhile inherit the mask and print no traceback on Ctrl-C."""
    _start_resource_trackers()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@cache
def _start_resource_trackers() -> None:
    """Start the resource trackers in advance, because starting one clears the signal mask.

    Their warnings about cleaning up after a killed process are silenced.
    """
    sys.warnoptions.append("ignore:resource_tracker")
    try:
        resource_tracker.ensure_running()
        loky_tracker.ensure_running()
    finally:
        sys.warnoptions.pop()


def _load_and_delete(path: Path) -> Any:
    try:
        return mapped.load(path)
    finally:
        path.unlink()


# The functions below run in a worker.


def _start(parent: int, hides_pandas: bool) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    if hides_pandas:
        hidden_pandas.hide()
    gc.disable()  # a call makes millions of objects, and few are garbage before it ends


@lru_cache(maxsize=1)
def _shared_value(path: str) -> Any:
    value = mapped.load(Path(path))
    gc.freeze()  # so that the garbage collection before each call skips the value
    return value


def _run(path: Path) -> Path:
    gc.collect()
    result = on_one_thread(_load_and_delete(path))
    with _reporting_no_space():
        mapped.dump(result, path)
    return path
