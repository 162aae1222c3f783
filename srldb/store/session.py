"""One transaction on the store."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import duckdb
import sqlalchemy as sa

from . import tables

if TYPE_CHECKING:
    import pyarrow as pa


class Session:
    """SQLAlchemy for ordinary statements, and DuckDB itself for bulk data, in the same transaction."""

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

    def arrow(self, query: str, *parameters: object) -> "pa.Table":
        return self.duckdb.execute(query, list(parameters)).to_arrow_table()

    def insert(self, table: sa.Table, **values: object) -> None:
        self.connection.execute(table.insert().values(values))

    def delete(self, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> None:
        self.connection.execute(table.delete().where(*conditions))

    def load(self, table: sa.Table, data: "pa.Table", **constants: object) -> None:
        """Append an Arrow table by column name, with the constants in every row."""
        self.duckdb.register("incoming", data.to_reader())
        selected = ", ".join(["*", *(f"? AS {name}" for name in constants)])
        self.duckdb.execute(
            f"INSERT INTO {table.name} BY NAME SELECT {selected} FROM incoming", list(constants.values())
        )
        self.duckdb.unregister("incoming")

    def next_number(self, counter: str, count: int = 1) -> int:
        """The first of `count` numbers that this counter has never given."""
        own = tables.counters.c.name == counter
        last = int(self.connection.scalar(sa.select(tables.counters.c.value).where(own)) or 0)
        self.delete(tables.counters, own)
        self.insert(tables.counters, name=counter, value=last + count)
        return last + 1


def now() -> datetime:
    """In UTC, with no zone: reading a zoned timestamp from DuckDB takes another library."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)
