"""Looking after the store's file."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from .. import scratch
from ..files import PathLike
from ..store import copies, integrity, tables
from ..store.copies import Compacted, Upgraded
from .base import Base

_RECORDS = ("corpora", "lexicons", "models", "runs")


@dataclass(frozen=True)
class Checked:
    problems: list[str]
    leftovers: list[Path]  # the scratch of killed commands, which is no damage

    @property
    def ok(self) -> bool:
        return not self.problems


class Upkeep(Base):
    def info(self) -> dict[str, Any]:
        """The store's schema, size and numbers of records. Those of an older schema are not counted."""
        with self._database.reading(older=True) as session:
            revision = session.revision()
            current = revision == tables.REVISION
            query = "SELECT free_blocks * block_size FROM pragma_database_size()"
            return {
                "path": self._database.file,
                "schema": revision,
                "needs_upgrade": not current,
                "size_bytes": copies.size_of(self._database.file),
                "free_bytes": session.duckdb.execute(query).fetchall()[0][0],
                **{name: session.summary(f"stored_{name}")[0] if current else None for name in _RECORDS},
            }

    def check(self) -> Checked:
        """Read all of the store, and verify its references, counts, fingerprints and checksums."""
        return Checked(
            integrity.problems(self._database, self._progress), scratch.leftovers(self._database.file.parent)
        )

    def upgrade(self) -> Upgraded:
        """Bring the store up to this release. If its schema changes, a backup is made first."""
        return copies.upgrade(self._database)

    def backup(self, path: PathLike | None = None) -> Path:
        """Copy the store to a new file, by default beside it and named by the time, and return that."""
        target = copies.free_name(self.path, f"{datetime.now():%Y%m%d-%H%M%S}") if path is None else Path(path)
        copies.back_up(self._database, self.checked_output(target, force=True))
        return target

    def compact(self) -> Compacted:
        """Rewrite the store without the space that removed records left."""
        return copies.compact(self._database)
