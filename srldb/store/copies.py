"""Backing up, compacting and upgrading. Each builds a new file, so the store is whole wherever they stop."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from .._util.errors import StoreError
from .._util.files import copy_permissions, move_unless_taken, sync
from . import built_ins, tables
from .database import STORAGE_VERSION, Database, log_of
from .session import Session, literal, quoted


@dataclass(frozen=True)
class Compacted:
    bytes_before: int
    bytes_after: int


@dataclass(frozen=True)
class Upgraded:
    schema_before: str
    schema_after: str
    backup: Path | None  # None if the schema was current


def size_of(file: Path) -> int:
    return sum(path.stat().st_size for path in (file, log_of(file)) if path.exists())


def info(database: Database) -> dict[str, Any]:
    with database.reading(older=True) as session:
        revision = session.revision()
        current = revision == tables.REVISION
        query = "SELECT free_blocks * block_size FROM pragma_database_size()"
        records = ("corpora", "lexicons", "models", "runs")
        return {
            "path": database.file,
            "schema": revision,
            "needs_upgrade": not current,
            "size_bytes": size_of(database.file),
            "free_bytes": session.duckdb.execute(query).fetchall()[0][0],
            **{name: session.summary(f"stored_{name}")[0] if current else None for name in records},
        }


def free_name(store: Path, tag: str) -> Path:
    """srl.TAG.duckdb beside srl.duckdb, with a number if that is taken."""
    tags = (tag if number == 1 else f"{tag}-{number}" for number in count(1))
    paths = (store.with_name(f"{store.stem}.{each}{store.suffix}") for each in tags)
    return next(path for path in paths if not _taken(path))


def back_up(database: Database, target: Path) -> None:
    """A reader's lock keeps writers out, and lets other readers in."""
    with database.opened(read_only=True, older=True) as session:
        _back_up(database, session, target)


def compact(database: Database) -> Compacted:
    with database.opened(read_only=False) as session:
        before = size_of(database.file)
        with _successor(database, session) as draft:
            after = size_of(draft)
    return Compacted(before, after)


def upgrade(database: Database) -> Upgraded:
    with database.opened(read_only=False, older=True) as session:
        revision, backup = str(session.revision()), None
        if revision != tables.REVISION:
            backup = free_name(database.path, f"schema-{revision}")
            _back_up(database, session, backup)
            with _successor(database, session) as draft:
                try:
                    database.migrate(draft)
                except Exception as error:  # a migration is any Python code
                    raise StoreError(
                        f"The upgrade failed, and {database.path} was left as it is. Its backup is {backup}. "
                        f"The cause: {getattr(error, 'orig', error)}"
                    ) from error
        else:
            built_ins.refresh(session, force=True)
    return Upgraded(revision, tables.REVISION, backup)


def _taken(path: Path) -> bool:
    return path.exists() or log_of(path.resolve()).exists()


def _back_up(database: Database, session: Session, target: Path) -> None:
    taken = StoreError(f"{target} or its .wal file exists, and a backup replaces nothing. Name a new file.")
    if _taken(target):
        raise taken
    with database.draft(target) as draft:
        _copy(database, session, draft)
        if not move_unless_taken(draft, target.resolve()):
            raise taken
    sync(target.resolve().parent)


def _copy(database: Database, session: Session, draft: Path) -> None:
    """Copy all that the store holds, a user's own tables and views too, and read the copy back."""
    ((source,),) = session.duckdb.execute("SELECT current_database()").fetchall()
    copy = f"copy_{uuid.uuid4().hex}"
    attach = f"ATTACH {literal(f'duckdb:{draft}')} AS {copy}"
    session.duckdb.execute(
        f"""{attach} (READ_WRITE, STORAGE_VERSION '{STORAGE_VERSION}');
        COPY FROM DATABASE {quoted(source)} TO {copy};
        COMMIT; CHECKPOINT {copy}; DETACH {copy}; BEGIN; {attach} (READ_ONLY)"""
    )
    if session.contents(copy) != session.contents():
        raise StoreError(f"The copy of {database.path} differs from it, and was thrown away. Check the disk.")
    session.duckdb.execute(f"COMMIT; DETACH {copy}; BEGIN")
    copy_permissions(database.file, draft)


@contextmanager
def _successor(database: Database, session: Session) -> Iterator[Path]:
    """Yield a copy that takes the store's place if the block succeeds. `session` must be a writer's, and is closed."""
    session.checkpoint()  # no log of the old file may outlive it
    file = database.file
    with database.draft(file) as draft:
        _copy(database, session, draft)
        yield draft
        # Closing the old file deletes the log under its name. Until then, no writer may start one for the new file.
        with database.session(draft, read_only=True):
            draft.replace(file)
            sync(file.parent)
            session.connection.close()
