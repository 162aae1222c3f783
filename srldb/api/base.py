"""What all operations of a store share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Self, TextIO, TypeVar

from ..exceptions import SrldbError
from ..files import PathLike, would_overwrite
from ..progress import Progress, silent
from ..store import query
from ..store.database import Database, log_of
from ..store.query import Parameters, Result
from ..store.recognition import belongs_to_a_store

if TYPE_CHECKING:
    import pyarrow as pa

Output = TypeVar("Output", bound=PathLike | TextIO)

FINISHED_WAIT = 20.0  # seconds: finished work is worth a longer wait for the lock


class Base:
    def __init__(self, path: PathLike | None = None, *, progress: Progress = silent) -> None:
        self.path = Path(path or os.environ.get("SRLDB") or "srl.duckdb")
        self._database = Database(self.path)
        self._patient_database = Database(self.path, FINISHED_WAIT)
        self._progress = progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to close: each operation opens the file for as long as it needs it."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r})"

    def sql(self, sql: str, parameters: Parameters = ()) -> Result:
        """The rows of one query, which can read the store and nothing else. `?` stands for a parameter."""
        with self._database.reading() as session:
            return query.run(session, sql, parameters)

    def sql_arrow(self, sql: str, parameters: Parameters = ()) -> "pa.Table":
        """Like `sql`, but as an Arrow table, which keeps the query's types."""
        with self._database.reading() as session:
            return query.run_as_arrow(session, sql, parameters)

    def checked_output(self, output: Output, *, force: bool = False) -> Output:
        """A place to write to, unless it is this store, or without `force` any other."""
        if isinstance(output, str | os.PathLike):
            place = Path(output).resolve()
            if place in (self._database.file, log_of(self._database.file)):
                raise SrldbError(f"{output} is the store itself, and would be overwritten. Name another file.")
            if not force and belongs_to_a_store(place):
                raise would_overwrite(output, "a store")
        return output
