"""One transaction on the store.

Like database.py, this imports SQLAlchemy only once a store is opened, so that labelling with a model file never does.
"""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import duckdb

if TYPE_CHECKING:
    import pyarrow as pa
    import sqlalchemy as sa

# The migration that tables.py agrees with.
REVISION = "0002"
VERSION_TABLE = "srldb_version"


class Session:
    """A transaction that uses SQLAlchemy for ordinary statements and DuckDB directly for bulk data."""

    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection

    @property
    def duckdb(self) -> duckdb.DuckDBPyConnection:
        raw: Any = self.connection.connection.driver_connection
        return raw  # type: ignore[no-any-return]

    def rows(self, query: sa.Executable) -> list[dict[str, Any]]:
        return [dict(row) for row in self.connection.execute(query).mappings()]

    def column(self, query: sa.Executable) -> list[Any]:
        return list(self.connection.scalars(query))

    def arrow(self, query: str, *parameters: object) -> pa.Table:
        return self.duckdb.execute(query, list(parameters)).to_arrow_table()

    def insert(self, table: sa.Table, **values: object) -> None:
        self.connection.execute(table.insert().values(values))

    def delete(self, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> None:
        self.connection.execute(table.delete().where(*conditions))

    def load(self, table: sa.Table, data: pa.Table, **constants: object) -> None:
        """Append an Arrow table by column name, with the constants in every row."""
        import pyarrow as pa  # imported here so that queries start faster

        # DuckDB keeps the reader until the transaction ends. Unlike `data.to_reader()`, this one frees the rows.
        self.duckdb.register("incoming", pa.RecordBatchReader.from_batches(data.schema, iter(data.to_batches())))
        selected = ", ".join(["*", *(f"? AS {name}" for name in constants)])
        self.duckdb.execute(
            f"INSERT INTO {table.name} BY NAME SELECT {selected} FROM incoming", list(constants.values())
        )
        self.duckdb.unregister("incoming")

    def revision(self) -> str | None:
        """Return the schema revision. Revisions have four digits, so they sort by age as strings."""
        try:
            found = self.duckdb.execute(f"SELECT version_num FROM {VERSION_TABLE}").fetchone()
        except duckdb.CatalogException:
            return None
        return str(found[0]) if found else None

    def checkpoint(self) -> None:
        """Commit, and flush the write-ahead log to the file. Closing does this too, but ignores failures."""
        self.duckdb.execute("COMMIT; CHECKPOINT; BEGIN")

    def contents(self, catalog: str | None = None) -> dict[str, tuple[int, int]]:
        """Return each table's row count and hash. Reading every value makes DuckDB verify every block."""
        query = """SELECT database_name, schema_name, table_name FROM duckdb_tables()
            WHERE database_name = coalesce(?, current_database()) ORDER BY ALL"""
        return {
            name if schema == "main" else f"{schema}.{name}": self.summary(quoted(database, schema, name))
            for database, schema, name in self.duckdb.execute(query, [catalog]).fetchall()
        }

    def summary(self, rows: str, *parameters: object) -> tuple[int, int]:
        """How many rows a table or subquery has, and a hash of them that ignores their order."""
        query = f"SELECT count(*), coalesce(sum(hash(*COLUMNS(*))), 0) FROM {rows}"
        ((count, digest),) = self.duckdb.execute(query, list(parameters)).fetchall()
        return count, digest

    def next_number(self, counter: str, count: int = 1) -> int:
        """Reserve `count` unused numbers from a counter, and return the first."""
        found = self.duckdb.execute("DELETE FROM stored_counters WHERE name = ? RETURNING value", [counter]).fetchone()
        last = int(found[0]) if found else 0
        self.duckdb.execute("INSERT INTO stored_counters VALUES (?, ?)", [counter, last + count])
        return last + 1


def quoted(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def literal(text: str) -> str:
    """Quote text as a SQL string literal, for statements that do not accept parameters."""
    return "'" + text.replace("'", "''") + "'"


def now() -> datetime:
    """Return the UTC time without a time zone, because reading zoned timestamps from DuckDB needs another library."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)
