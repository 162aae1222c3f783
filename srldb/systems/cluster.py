"""An existing Dask cluster as an executor. Its workers get data and code to run, and never a store or a file."""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from typing import Any

from ..exceptions import SrldbError
from .executor import Executor, Map, Processes, in_order
from .workers import on_one_thread

CONNECT_SECONDS = 4
WORKER_SECONDS = 20  # to wait while the cluster has no worker


@contextmanager
def executor_for(scheduler: str | None, jobs: int | None) -> Iterator[Executor]:
    """The cluster at this address, or else this machine's cores."""
    if scheduler is None:
        yield Processes(jobs)
        return
    try:
        import distributed
    except ModuleNotFoundError as error:
        raise SrldbError("--scheduler needs Dask. Install it with: pip install 'srldb[dask]'") from error
    advice = "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
    if not scheduler.strip():
        raise SrldbError(f"The scheduler's address is empty. {advice}")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise SrldbError(f"No Dask scheduler answers at {scheduler}. {advice}") from error
    try:
        yield Cluster(client, scheduler, _threads(client, scheduler))
    except distributed.KilledWorker as error:
        raise SrldbError(f"One task killed several workers of {scheduler}. Give each worker more memory.") from error
    except (distributed.CancelledError, distributed.comm.CommClosedError) as error:
        raise SrldbError(f"The scheduler at {scheduler} went away. Start it, and run the command again.") from error
    finally:
        client.close()


def _threads(client: Any, scheduler: str) -> int:
    """Those of all workers, which must have this release of srldb."""
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError as error:
        raise SrldbError(f"The scheduler at {scheduler} has no worker. Start one: dask worker {scheduler}") from error
    own = metadata.version("srldb")
    for worker, theirs in client.run(metadata.version, "srldb", on_error="return").items():
        if theirs != own and not isinstance(theirs, OSError):  # a worker that has just died is no obstacle
            found = f"srldb {theirs}" if isinstance(theirs, str) else "no srldb"
            raise SrldbError(f"The worker {worker} has {found}. Install srldb {own} there.")
    return max(int(sum(client.nthreads().values())), 1)


class Opaque:
    """Keeps Dask from searching a value for futures, as it does a list or a dataclass."""

    def __init__(self, value: Any) -> None:
        self.value = value


@dataclass(frozen=True)
class Cluster:
    client: Any
    scheduler: str
    size: int

    @contextmanager
    def sharing(self, shared: object) -> Iterator[Map]:
        """A plugin reaches each worker once, a newcomer too. Of scattered data, Dask soon keeps only one copy."""
        import distributed

        plugin, name = distributed.WorkerPlugin(), f"srldb {self.client.id} {uuid.uuid4().hex}"
        plugin.shared = shared
        self._remove_abandoned()
        self.client.register_plugin(plugin, name)

        def submit(task: Callable[[Any], Any]) -> _Pending:
            return _Pending(self.client.submit(_run, Opaque(task), name, pure=False), self)

        try:
            yield partial(in_order, submit, self.size)
        finally:
            self._remove(name)

    def _remove_abandoned(self) -> None:
        """Those of clients that were killed. A local function travels whole, so the scheduler needs no srldb."""

        def abandoned(dask_scheduler: Any) -> list[str]:
            own = (name for name in dask_scheduler.worker_plugins if name.startswith("srldb "))
            return [name for name in own if name.split()[1] not in dask_scheduler.clients]

        for name in self.client.run_on_scheduler(abandoned):
            self._remove(name)

    def _remove(self, name: str) -> None:
        with suppress(Exception):  # it may be gone, as may a worker or the scheduler, and the result stands
            self.client.unregister_worker_plugin(name)


@dataclass(frozen=True)
class _Pending:
    """A task's future. Dask's would wait for ever on a cluster that has lost all its workers."""

    future: Any
    cluster: Cluster

    def result(self) -> Any:
        # A timeout on the future itself would also cut short the transfer of a large result.
        thread = ThreadPoolExecutor(1)
        fetched = thread.submit(self.future.result)
        thread.shutdown(wait=False)  # it ends with the result, or when the client closes
        while not wait([fetched], timeout=1).done:
            self._require_worker()
        return fetched.result()

    def _require_worker(self) -> None:
        client, scheduler = self.cluster.client, self.cluster.scheduler
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise SrldbError(
                f"All workers of {scheduler} have gone, and none came back within {WORKER_SECONDS} seconds. "
                f"Start one with `dask worker {scheduler}`, and run the command again."
            ) from error
        except Exception:  # the scheduler has gone, which cancels the future
            return


def _run(task: Opaque, plugin: str) -> Any:
    import distributed

    return on_one_thread(partial(task.value, distributed.get_worker().plugins[plugin].shared))
