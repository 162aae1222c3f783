"""An executor for an existing Dask cluster. Its workers receive data and code, and never open a store or a file."""

import pickle
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from typing import Any, TypeVar, cast

from .._util.errors import SrldbError
from .._util.extras import require_extra
from .executor import StandIn, WorkerPool, on_one_thread

T = TypeVar("T")

CONNECT_SECONDS = 4
WORKER_SECONDS = 20  # to wait while the cluster has no worker


@contextmanager
def connected(scheduler: str) -> Iterator["Cluster"]:
    require_extra("dask", "--scheduler")
    import distributed

    advice = "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
    if not scheduler.strip():
        raise SrldbError(f"The scheduler's address is empty. {advice}")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise SrldbError(f"No Dask scheduler answers at {scheduler}. {advice}") from error
    try:
        yield Cluster(client, scheduler)
    except distributed.KilledWorker as error:
        raise SrldbError(f"One task killed several workers of {scheduler}. Give each worker more memory.") from error
    except (distributed.CancelledError, distributed.comm.CommClosedError) as error:
        raise SrldbError(f"The scheduler at {scheduler} went away. Start it, and run the command again.") from error
    finally:
        client.close()


class Cluster(WorkerPool):
    def __init__(self, client: Any, scheduler: str) -> None:
        self.client, self._scheduler = client, scheduler
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise SrldbError(
                f"The scheduler at {scheduler} has no worker. Start one: dask worker {scheduler}"
            ) from error
        self._check_versions()
        self.size = max(int(sum(client.nthreads().values())), 1)

    def _check_versions(self) -> None:
        wanted = metadata.version("srldb")
        for worker, version in self.client.run(metadata.version, "srldb", on_error="return").items():
            if version != wanted and not isinstance(version, OSError):  # an OSError is a worker that has just died
                found = f"srldb {version}" if isinstance(version, str) else "no srldb"
                raise SrldbError(f"The worker {worker} has {found}. Install srldb {wanted} there.")

    @contextmanager
    def sharing(self, value: T) -> Iterator[T]:
        """Send a value to the workers in a Dask plugin.

        A plugin reaches every worker once, even one that joins later, whereas scattered data soon has only one copy.
        """
        import distributed

        plugin, name = distributed.WorkerPlugin(), f"srldb {self.client.id} {uuid.uuid4().hex}"
        plugin.shared = value
        self._remove_abandoned_plugins()
        self.client.register_plugin(plugin, name)
        try:
            yield cast(T, StandIn(_shared_value, name))
        finally:
            self._remove_plugin(name)

    def _remove_abandoned_plugins(self) -> None:
        """Remove the plugins left by clients that were killed.

        `abandoned` is nested so that it is pickled by value, and the scheduler does not need srldb installed.
        """

        def abandoned(dask_scheduler: Any) -> list[str]:
            names = (name for name in dask_scheduler.worker_plugins if name.startswith("srldb "))
            return [name for name in names if name.split()[1] not in dask_scheduler.clients]

        for name in self.client.run_on_scheduler(abandoned):
            self._remove_plugin(name)

    def _remove_plugin(self, name: str) -> None:
        with suppress(Exception):  # the plugin, a worker or the scheduler may be gone, but the results are still valid
            self.client.unregister_worker_plugin(name)

    def _submit(self, call: Callable[[], Any]) -> Any:
        # The call is sent as bytes, so Dask neither searches it for futures nor unpickles it before it reaches a
        # worker.
        return self.client.submit(_run, pickle.dumps(call, pickle.HIGHEST_PROTOCOL), pure=False)

    def _result(self, future: Any) -> Any:
        """Wait for a future's result. If the worker that holds the result is lost, Dask computes it again."""
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=WORKER_SECONDS)
            self._check_workers()

    def _check_workers(self) -> None:
        """Raise an error if the cluster has lost all its workers, since Dask itself would wait for ever."""
        try:
            self.client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise SrldbError(
                f"All workers of {self._scheduler} have gone, and none came back within {WORKER_SECONDS} seconds. "
                f"Start one with `dask worker {self._scheduler}`, and run the command again."
            ) from error
        except Exception:  # the scheduler has gone, which cancels the futures
            return


def _shared_value(plugin: str) -> Any:
    import distributed

    return distributed.get_worker().plugins[plugin].shared


def _run(call: bytes) -> Any:
    return on_one_thread(pickle.loads(call))
