"""Opens the store's file. It stays open for one operation only, because even an idle reader blocks a writer."""

import re
import shlex
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb

from .._util import scratch
from .._util.containment import NO_EXTENSIONS, contain
from .._util.errors import NoStoreError, StoreDamagedError, StoreError, StoreLockedError
from .._util.files import move_unless_taken
from .session import REVISION, VERSION_TABLE, Session
from .turns import POLL_SECONDS, WaitingSign, turns_at

LOCK_WAIT = 5.0  # seconds
PATIENT_WAIT = 20.0  # seconds: used when giving up would lose finished work
STORAGE_VERSION = "v1.4.0"

_GIVE_WAY = 3.0  # seconds for which a reader lets a waiting writer go first
_HOLDER = re.compile(r"held in (.*?) \(PID (\d+)\)")
_DAMAGE = re.compile("Corrupt database file|Could not read enough bytes|Serialization Error|Corrupt WAL")
_NO_ROOM = re.compile("No space left|File too large|quota exceeded")


class Database:
    def __init__(self, path: Path, wait: float = LOCK_WAIT) -> None:
        self.path, self.wait = path, wait

    @property
    def file(self) -> Path:
        """The path with symbolic links resolved, so that every name for a store uses the same write-ahead log."""
        return self.path.resolve()

    def patient(self) -> "Database":
        """Return the same store with a longer timeout for the lock."""
        return Database(self.path, PATIENT_WAIT)

    def exists(self) -> bool:
        return self.path.exists()

    @contextmanager
    def reading(self, *, older: bool = False, memory: str | None = None) -> Iterator[Session]:
        """Open a read-only session that cannot access other files. `older` also accepts an earlier schema."""
        # Settings apply to all of a process's connections to a file, so a reader with its own limit cannot share it.
        with self.opened(read_only=True, older=older, shared=memory is None) as session:
            if memory is not None:
                contain(session.duckdb, memory)
            yield session

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[Session]:
        """Open a write transaction, which is committed completely or not at all."""
        from . import built_ins  # imported here so that queries start faster

        if create and not self.exists():
            self._create()
        with self.opened(read_only=False) as session:
            built_ins.refresh(session)
            yield session

    @contextmanager
    def opened(self, *, read_only: bool, older: bool = False, shared: bool = False) -> Iterator[Session]:
        """Open a session. Unless it is `shared`, it can access other files, so never use it to run a user's SQL."""
        if not self.exists():
            raise NoStoreError(
                f"There is no store at {self.path}. `srldb import FILE` or `srldb setup en` creates one; --db or "
                "$SRLDB names another."
            )
        _check_path(self.path, read_only=read_only)
        if not read_only:
            with self.reading(older=older):  # never write to a file that is not a store
                scratch.sweep(self.file.parent)
        with self.session(self.file, read_only=read_only, shared=shared) as session:
            self._check_revision(session, older)
            yield session

    @contextmanager
    def draft(self, target: Path) -> Iterator[Path]:
        """Yield a path, in a private folder, at which to build a store that will be moved to `target`.

        The draft's write-ahead log goes in the same folder.
        """
        if not target.resolve().parent.is_dir():
            raise StoreError(f"Cannot create {target}: the folder {target.parent} does not exist.")
        _check_path(target, read_only=False)
        with scratch.path_in(target.resolve().parent) as folder:
            try:
                folder.mkdir(0o700)
            except OSError as error:
                raise StoreError(f"Cannot write beside {target}: {error.strerror}.") from error
            try:
                yield folder / "draft.duckdb"
            except StoreError as error:
                raise type(error)(scratch.hide_paths(str(error), target)) from error
            except (duckdb.OperationalError, duckdb.FatalException, OSError) as error:
                if _DAMAGE.search(str(error)) and folder.name not in str(error):
                    raise  # the damage is in the store being copied, not in the draft
                cause = scratch.hide_paths(getattr(error, "strerror", None) or str(error), target).rstrip(".")
                advice = " Free some space." if _NO_ROOM.search(cause) else ""
                raise StoreError(f"Cannot write {target}. {cause}.{advice}") from error

    def build(self, draft: Path) -> None:
        """Make an empty store. Its tables come straight from their definitions, which is quicker than migrating."""
        from . import built_ins, tables

        with self.session(draft, read_only=False) as session:
            tables.metadata.create_all(session.connection, checkfirst=False)
            session.duckdb.execute(f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR NOT NULL)")
            session.duckdb.execute(f"INSERT INTO {VERSION_TABLE} VALUES (?)", [REVISION])
            built_ins.refresh(session, force=True)
            session.checkpoint()

    def migrate(self, draft: Path) -> None:
        """Migrate a copy of a store to the current schema."""
        from . import built_ins, migration  # Alembic is slow to import

        with self.session(draft, read_only=False) as session:
            migration.upgrade(session.connection)
            built_ins.refresh(session, force=True)
            session.checkpoint()

    @contextmanager
    def creating_meanwhile(self) -> Iterator[None]:
        """If there is no store, build one on another thread while the block runs. It appears only if that succeeds."""
        if self.exists():
            yield
            return
        with ExitStack() as drafting:
            draft = drafting.enter_context(self.draft(self.path))
            try:
                with ThreadPoolExecutor(1) as thread:
                    built = thread.submit(self.build, draft)
                    yield
            except OSError:
                drafting.close()  # `draft` would take the block's error for one of its own
                raise
            built.result()
            self._publish(draft)

    def _create(self) -> None:
        with self.draft(self.path) as draft:
            self.build(draft)
            self._publish(draft)

    def _publish(self, draft: Path) -> None:
        # Check the log first: if another process is creating the store, its file exists before its log does.
        if log_of(self.file).exists() and not self.exists():
            raise StoreError(
                f"Cannot create {self.path}: {log_of(self.file)} is left from a store that was moved or deleted, "
                "and may hold its last writes. Move it beside that store, or delete it."
            )
        move_unless_taken(draft, self.file)

    @contextmanager
    def session(self, file: Path, *, read_only: bool, shared: bool = False) -> Iterator[Session]:
        """Open a transaction on the store's file or a draft of it, without checking its schema.

        A `shared` one is a contained reader, which can run beside others. Any other excludes this process's threads.
        """
        import sqlalchemy as sa  # slow to import, and labelling with a model file never needs it
        from duckdb_sqlalchemy import ConnectionWrapper

        # By default all readers of a store would spill large queries into one folder, and leave it there if killed.
        config = {**NO_EXTENSIONS, "temp_directory": str(scratch.name_in(file.parent))}
        config["disabled_optimizers"] = "common_subplan"  # in DuckDB 1.5 it breaks some queries that read a view twice
        if not read_only:
            config["storage_compatibility_version"] = STORAGE_VERSION
            config["checkpoint_threshold"] = "4MB"  # a larger commit goes straight to the file, not first to the log
            config["write_buffer_row_group_count"] = "1"  # rows are compressed as they come, not held until the commit
        engine = sa.create_engine("duckdb://", poolclass=sa.NullPool)

        turns, sign = turns_at(file), WaitingSign(file)
        if read_only and not turns.is_held_by_this_thread():
            sign.give_way(min(self.wait, _GIVE_WAY))
        deadline = time.monotonic() + self.wait

        def open_file() -> duckdb.DuckDBPyConnection:
            try:
                connection = self._connect(file, read_only, config, deadline)
            finally:
                if not read_only:
                    sign.remove()
            if shared:
                contain(connection, None)
            return connection

        @sa.event.listens_for(engine, "do_connect")
        def connect(*_: object) -> ConnectionWrapper:
            return ConnectionWrapper(turns.shared_connection(open_file) if shared else open_file())

        try:
            with turns.taken(shared=shared), engine.connect() as connection, connection.begin():
                yield Session(connection)
        except (sa.exc.DBAPIError, duckdb.Error) as error:
            cause = getattr(error, "orig", error)
            if _DAMAGE.search(str(cause)):
                raise self._damaged("is damaged", cause) from error
            if isinstance(cause, duckdb.OperationalError | duckdb.FatalException):
                advice = " Free some space, and run `srldb db check`." if _NO_ROOM.search(str(cause)) else ""
                detail = scratch.hide_paths(str(cause), None if file == self.file else self.path).rstrip(".")
                raise StoreError(f"The store {self.path} could not be read or written. {detail}.{advice}") from error
            raise

    def _connect(
        self, file: Path, read_only: bool, config: dict[str, str], deadline: float
    ) -> duckdb.DuckDBPyConnection:
        while True:
            before = _inode(file)
            try:
                # The prefix stops DuckDB from interpreting the path as a service, a CSV file or another engine's
                # database.
                connection = duckdb.connect(f"duckdb:{file}", read_only=read_only, config={**config})
            except duckdb.Error as error:
                if "Could not set lock" not in str(error) and before == _inode(file):
                    raise self._unopened(file, error) from error
                if time.monotonic() > deadline:
                    holder = _HOLDER.search(str(error))
                    who = f"process {holder[2]} ({holder[1]})" if holder else "another process"
                    raise StoreLockedError(
                        f"The store {self.path} is locked by {who}. Close it there, or try again when it is done."
                    ) from error
                if not read_only:
                    WaitingSign(file).show()
                time.sleep(POLL_SECONDS)
                continue
            connection.execute("SET enable_progress_bar = false")
            if before in (None, _inode(file)):
                return connection
            # DuckDB opens a file and then locks it. In between, a compaction replaced the file.
            connection.execute("PRAGMA disable_checkpoint_on_shutdown")
            connection.close()

    def _unopened(self, file: Path, error: duckdb.Error) -> StoreError:
        if _NO_ROOM.search(str(error)) or (file != self.file and _DAMAGE.search(str(error))):  # a half-written draft
            return StoreError(f"The store {self.path} could not be written: the disk is full. Free some space.")
        if isinstance(error, duckdb.ConnectionException) or "Unique file handle conflict" in str(error):
            return StoreLockedError(
                f"This program has {self.path} open through another DuckDB connection. Close that first."
            )
        if "not a valid DuckDB" in str(error) or self.path.is_dir():
            return self._not_a_store()
        if _DAMAGE.search(str(error)):
            return self._damaged("cannot be opened, as it is damaged", error)
        return StoreError(f"The store {self.path} cannot be opened. {error}")

    def _damaged(self, state: str, cause: object) -> StoreDamagedError:
        return StoreDamagedError(f"The store {self.path} {state}. {str(cause).splitlines()[0]}. Restore a backup.")

    def _not_a_store(self) -> StoreError:
        return StoreError(f"{self.path} is not a srldb store, and was left as it is. Name another file with --db.")

    def _check_revision(self, session: Session, older: bool) -> None:
        found = session.revision()
        if not found:
            raise self._not_a_store()
        if found > REVISION:
            raise StoreError(
                f"The store {self.path} was written by a newer srldb: its schema is {found}, and this version "
                f"knows up to {REVISION}. Upgrade srldb."
            )
        if found < REVISION and not older:
            command = shlex.join(["srldb", "db", "upgrade", "--db", str(self.path)])
            raise StoreError(
                f"The store {self.path} was written by an older srldb: its schema is {found}, and this version "
                f"needs {REVISION}. Run `{command}`, which makes a backup first."
            )


def log_of(file: Path) -> Path:
    """Return the path of DuckDB's write-ahead log, which is part of the store while it exists."""
    # DuckDB treats a ? as the start of a URL's query, and puts the suffix before it.
    before, mark, after = str(file).partition("?")
    return Path(f"{before}.wal{mark}{after}")


def _check_path(path: Path, *, read_only: bool) -> None:
    """Raise an error if DuckDB cannot keep a store at this path."""
    file = path.resolve()
    try:
        str(file).encode()
    except UnicodeEncodeError as error:
        raise StoreError(
            f"{path} cannot be a store: the path {file} is not UTF-8, as DuckDB needs. Rename it."
        ) from error
    # With a ? in the folder's path, DuckDB puts the log in another folder, so only a store without a log is readable.
    if "?" in str(file.parent) and (not read_only or log_of(file).exists() or Path(f"{file}.wal").exists()):
        raise StoreError(
            f"{path} cannot be a store in {file.parent}: DuckDB cannot keep its log in a folder with ? in its path. "
            "Rename the folder, or use another."
        )


def _inode(file: Path) -> int | None:
    return file.stat().st_ino if file.exists() else None
