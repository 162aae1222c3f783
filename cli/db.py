"""The commands that maintain the store: `db info|check|upgrade|backup|compact`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from srldb._util.errors import SrldbError

from .common import Db, Json, group, open_store
from .printing import show, show_fields, show_json
from .suffixes import warn_of_suffix

app = group("Inspect, check, upgrade, back up and compact the store.")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


@app.command()
def info(json: Json = False, db: Db = None) -> None:
    """Show the store's schema version, size and record counts."""
    record = open_store(db).info()
    if json:
        show_json(record)
        return
    if record.pop("needs_upgrade"):
        record["schema"] += " (old: run `srldb db upgrade`)"
    show_fields(
        {name.removesuffix("_bytes"): _megabytes(each) if "bytes" in name else each for name, each in record.items()}
    )


@app.command()
def check(json: Json = False, db: Db = None) -> None:
    """Check the integrity of the store. Exits with status 1 if it is damaged."""
    store = open_store(db)
    checked = store.check()
    if json:
        show_json({"ok": checked.ok, "problems": checked.problems, "leftovers": checked.leftovers})
    else:
        for line in checked.problems or [f"{store.path} is intact."]:
            show(line)
        for path in checked.leftovers:
            show(f"A command that was killed left {path} behind. The next write or `srldb db compact` will remove it.")
    if not checked.ok:
        raise SrldbError(f"{store.path} is damaged. Restore a backup, or remove the damaged records, using --force.")


@app.command()
def upgrade(json: Json = False, db: Db = None) -> None:
    """Upgrade a store created by an older version of srldb, after backing it up."""
    store = open_store(db)
    done = store.upgrade()
    if json:
        show_json(done)
    elif done.backup:
        show(f"Upgraded {store.path} from schema {done.schema_before} to {done.schema_after}. Backup: {done.backup}")
    else:
        show(f"{store.path} is up to date, at schema {done.schema_after}.")


@app.command()
def backup(
    file: Annotated[
        Path | None,
        Argument(help="The backup file, which must not exist yet. Default: a timestamped file next to the store."),
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Another way to give FILE.")] = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Write a compact copy of the store, and verify it."""
    if file and output:
        raise BadParameter("Give FILE or --output, not both.")
    path = open_store(db).backup(file or output)
    warn_of_suffix(path, path.suffix.lower(), [".duckdb", ".db"], "a store")
    if json:
        show_json({"backup": path, "size_bytes": path.stat().st_size})
    else:
        show(f"Wrote {path} ({_megabytes(path.stat().st_size)}).")


@app.command()
def compact(json: Json = False, db: Db = None) -> None:
    """Reclaim the disk space left by removed records."""
    store = open_store(db)
    done = store.compact()
    if json:
        show_json(done)
    else:
        show(f"Compacted {store.path} from {_megabytes(done.bytes_before)} to {_megabytes(done.bytes_after)}.")
