"""Opening the file: only for the length of one operation, since even an idle reader blocks a writer."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import sqlalchemy as sa
from duckdb_sqlalchemy import ConnectionWrapper

from ..containment import NO_EXTENSIONS, contain
from ..exceptions import NoStoreError, StoreError, StoreLockedError
from ..files import scratch_beside
from . import built_ins, tables
from .session import Session

LOCK_WAIT = 5.0  # seconds

# DuckDB allows one configuration per open file in a process, so threads take turns.
_TURN = threading.RLock()
_HOLDER = re.compile(r"held in (.*?) \(PID (\d+)\)")


class Database:
    def __init__(self, path: Path, wait: float = LOCK_WAIT) -> None:
        self.path, self.wait = path, wait

    def exists(self) -> bool:
        return self.path.exists()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """A session that can neither write, nor reach any other file."""
        if not self.exists():
            raise NoStoreError(
                f"There is no store at {self.path}. `srldb import FILE` creates one; --db or $SRLDB names another."
            )
        with self._session(self.path, read_only=True) as session:
            contain(session.duckdb)
            self._check_revision(session)
            yield session

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[Session]:
        """A transaction that lands whole or not at all."""
        if create and not self.exists():
            self._create()
        with self.reading():  # so that a file that is not ours is never opened for writing
            pass
        with self._session(self.path, read_only=False) as session:
            built_ins.refresh(session)
            yield session

    def _create(self) -> None:
        from . import migration  # Alembic is slow to import

        if not self.path.parent.is_dir():
            raise StoreError(f"Cannot create {self.path}: the folder {self.path.parent} does not exist.")
        scratch = scratch_beside(self.path)
        try:
            with self._session(scratch, read_only=False) as session:
                migration.upgrade(session.connection)
                built_ins.refresh(session)
            self._publish(scratch)
        finally:
            scratch.unlink(missing_ok=True)

    def _publish(self, scratch: Path) -> None:
        """A link, unlike a rename, never replaces a store that another process has just made."""
        try:
            with suppress(FileExistsError):
                self.path.resolve().hardlink_to(scratch)
        except OSError:  # a file system without links
            if not self.exists():
                scratch.replace(self.path.resolve())

    @contextmanager
    def _session(self, path: Path, *, read_only: bool) -> Iterator[Session]:
        config = NO_EXTENSIONS if read_only else {**NO_EXTENSIONS, "storage_compatibility_version": "v1.4.0"}
        engine = sa.create_engine("duckdb://", poolclass=sa.NullPool)

        @sa.event.listens_for(engine, "do_connect")
        def connect(*_: object) -> ConnectionWrapper:
            # The prefix stops DuckDB from taking the path for a service, a CSV file or another engine's database.
            return ConnectionWrapper(self._connect(f"duckdb:{path.absolute()}", read_only, config))

        try:
            with _TURN, engine.connect() as connection, connection.begin():
                yield Session(connection)
        except (sa.exc.DBAPIError, duckdb.Error) as error:
            cause = getattr(error, "orig", error)
            if isinstance(cause, duckdb.OperationalError | duckdb.FatalException):
                raise StoreError(f"The store {self.path} could not be read or written. {cause}") from error
            raise

    def _connect(self, target: str, read_only: bool, config: dict[str, str]) -> duckdb.DuckDBPyConnection:
        deadline = time.monotonic() + self.wait
        while True:
            try:
                connection = duckdb.connect(target, read_only=read_only, config={**config})
                connection.execute("SET enable_progress_bar = false")
                return connection
            except duckdb.Error as error:
                if "Could not set lock" not in str(error) and "used by another process" not in str(error):
                    raise self._unopened(error) from error
                if time.monotonic() > deadline:
                    holder = _HOLDER.search(str(error))
                    who = f"process {holder[2]} ({holder[1]})" if holder else "another process"
                    raise StoreLockedError(
                        f"The store {self.path} is locked by {who}. Close it there, or try again when it is done."
                    ) from error
                time.sleep(0.05)

    def _unopened(self, error: duckdb.Error) -> StoreError:
        if isinstance(error, duckdb.ConnectionException) or "Unique file handle conflict" in str(error):
            return StoreLockedError(
                f"This program has {self.path} open through a DuckDB connection of its own. Close that first."
            )
        if "not a valid DuckDB" in str(error) or self.path.is_dir():
            return self._not_a_store()
        return StoreError(f"The store {self.path} cannot be opened. {error}")

    def _not_a_store(self) -> StoreError:
        return StoreError(f"{self.path} is not a srldb store, and was left as it is. Name another file with --db.")

    def _check_revision(self, session: Session) -> None:
        try:
            found = session.duckdb.execute(f"SELECT version_num FROM {tables.VERSION_TABLE}").fetchone()
        except duckdb.CatalogException:
            found = None
        if not found:
            raise self._not_a_store()
        if found[0] != tables.REVISION:
            raise StoreError(
                f"The store {self.path} was written by a newer srldb: its schema is {found[0]}, and this version "
                f"knows up to {tables.REVISION}. Upgrade srldb."
            )
