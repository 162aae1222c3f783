"""Backing up, compacting and upgrading. Each builds a new file, so an interruption leaves the store intact."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from .._util.errors import SrldbError, StoreError
from .._util.files import copy_permissions, move_unless_taken, sync
from . import built_ins, members
from .database import STORAGE_VERSION, Database, log_of
from .session import REVISION, Session, literal, quoted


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
        current = revision == REVISION
        query = "SELECT free_blocks * block_size FROM pragma_database_size()"
        records = {name: f"stored_{name}" for name in ("corpora", "lexicons", "models", "runs")}
        records["corpora"] = f"(FROM stored_corpora AS c WHERE {members.IS_LISTED})"
        return {
            "path": database.file,
            "schema": revision,
            "needs_upgrade": not current,
            "size_bytes": size_of(database.file),
            "free_bytes": session.duckdb.execute(query).fetchall()[0][0],
            **{name: session.summary(rows)[0] if current else None for name, rows in records.items()},
        }


def free_name(store: Path, tag: str) -> Path:
    """Return an unused path such as srl.TAG.duckdb next to srl.duckdb, adding a number if necessary."""
    return next(path for path in _names(store, tag) if not _taken(path))


def _names(store: Path, tag: str) -> Iterator[Path]:
    tags = (tag if number == 1 else f"{tag}-{number}" for number in count(1))
    return (store.with_name(f"{store.stem}.{each}{store.suffix}") for each in tags)


def back_up(database: Database, target: Path) -> None:
    """Copy the store to `target` under a read lock, which blocks writers but not other readers."""
    with database.opened(read_only=True, older=True) as session:
        _back_up(database, session, target)


def compact(database: Database) -> Compacted:
    with database.opened(read_only=False) as session:
        before = size_of(database.file)
        with _replacement(database, session) as draft:
            after = size_of(draft)
    return Compacted(before, after)


def upgrade(database: Database) -> Upgraded:
    with database.opened(read_only=False, older=True) as session:
        revision, backup = str(session.revision()), None
        if revision != REVISION:
            backup = _backup_before_upgrade(database, session, f"schema-{revision}")
            with _replacement(database, session) as draft:
                try:
                    database.migrate(draft)
                    _prepare_for_corrections(database, draft)
                except Exception as error:  # a migration can raise anything
                    raise StoreError(
                        f"The upgrade failed, and {database.path} was left as it is. Its backup is {backup}. "
                        f"The cause: {getattr(error, 'orig', error)}"
                    ) from error
        else:
            built_ins.refresh(session, force=True)
    return Upgraded(revision, REVISION, backup)


def _backup_before_upgrade(database: Database, session: Session, tag: str) -> Path:
    """Make a backup, unless an upgrade that was stopped left one and the store has not changed since."""
    for path in takewhile(_taken, _names(database.path, tag)):
        with suppress(StoreError), Database(path).reading(older=True) as earlier:
            if path.stat().st_mtime > database.file.stat().st_mtime and earlier.contents() == session.contents():
                return path
    _back_up(database, session, backup := free_name(database.path, tag))
    return backup


def _prepare_for_corrections(database: Database, draft: Path) -> None:
    """Do the work that would otherwise slow down the first correction of each corpus."""
    from . import corpora, entries  # the readers are slow to import

    with database.session(draft, read_only=False) as session:
        for corpus in corpora.revisions(session):
            with suppress(SrldbError):  # a damaged corpus must not lock the user out of the others
                entries.add_missing_contents(session, corpus)
        session.checkpoint()


def _taken(path: Path) -> bool:
    return path.exists() or log_of(path.resolve()).exists()


def _back_up(database: Database, session: Session, target: Path) -> None:
    taken = StoreError(f"{target} or its .wal file exists, and a backup never overwrites a file. Name a new file.")
    if _taken(target):
        raise taken
    with database.draft(target) as draft:
        _copy(database, session, draft)
        if not move_unless_taken(draft, target.resolve()):
            raise taken
    sync(target.resolve().parent)


def _copy(database: Database, session: Session, draft: Path) -> None:
    """Copy everything in the store, including user-created tables and views, and verify the copy."""
    ((source,),) = session.duckdb.execute("SELECT current_database()").fetchall()
    copy = f"copy_{uuid.uuid4().hex}"
    attach = f"ATTACH {literal(f'duckdb:{draft}')} AS {copy}"
    session.duckdb.execute(
        f"""{attach} (READ_WRITE, STORAGE_VERSION '{STORAGE_VERSION}');
        COPY FROM DATABASE {quoted(source)} TO {copy};
        COMMIT; CHECKPOINT {copy}; DETACH {copy}; BEGIN; {attach} (READ_ONLY)"""
    )
    if session.contents(copy) != session.contents():
        raise StoreError(f"The copy of {database.path} does not match the original, and was discarded. Check the disk.")
    session.duckdb.execute(f"COMMIT; DETACH {copy}; BEGIN")
    copy_permissions(database.file, draft)


@contextmanager
def _replacement(database: Database, session: Session) -> Iterator[Path]:
    """Yield a copy that replaces the store if the block succeeds. `session` must be writable, and is closed."""
    session.checkpoint()  # the old file's write-ahead log must not be applied to the new file
    file = database.file
    with database.draft(file) as draft:
        _copy(database, session, draft)
        yield draft
        # Closing the old file deletes the write-ahead log at its path, so lock writers out of the new file until then.
        with database.session(draft, read_only=True):
            draft.replace(file)
            sync(file.parent)
            session.connection.close()
