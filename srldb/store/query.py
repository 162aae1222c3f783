"""Runs SQL queries written by users, and wraps their results."""

import html
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import duckdb

from .._util import scratch
from .._util.containment import require_query
from .._util.errors import SrldbError
from .session import Session

if TYPE_CHECKING:
    import pyarrow as pa

Parameters = Sequence[object] | Mapping[str, object]
log = logging.getLogger(__name__)

SHOWN_ROWS = 100  # in a notebook


class Row(tuple[Any, ...]):
    """A tuple whose values can also be accessed by column name, as row["label"] or row.label."""

    __slots__ = ()
    _fields: tuple[str, ...] = ()

    def keys(self) -> tuple[str, ...]:
        return self._fields

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            if key not in self._fields:
                raise KeyError(key)
            key = self._fields.index(key)
        return super().__getitem__(key)

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields:
            raise AttributeError(name)
        return self[name]


class Result(list[Row]):
    """The rows of a query."""

    def __init__(self, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        self.columns = tuple(columns)
        row_type = type("Row", (Row,), {"__slots__": (), "_fields": self.columns})
        super().__init__(map(row_type, rows))

    def to_pandas(self) -> Any:
        """Return the rows as a pandas data frame. Requires pandas."""
        try:
            import pandas
        except ModuleNotFoundError as error:
            raise SrldbError("A data frame needs pandas: pip install pandas") from error
        return pandas.DataFrame([*map(tuple, self)], columns=list(self.columns))

    df = to_pandas  # as in DuckDB

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Sequence[object]) -> str:
            texts = ("NULL" if cell is None else html.escape(str(cell)) for cell in cells)
            return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"

        rows = [row("th", self.columns), *(row("td", cells) for cells in self[:SHOWN_ROWS])]
        more = f"<p>The first {SHOWN_ROWS} of {len(self)} rows.</p>" if len(self) > SHOWN_ROWS else ""
        return "<table>" + "\n".join(rows) + "</table>" + more

    def dicts(self) -> list[dict[str, Any]]:
        """Return the rows as dictionaries keyed by column name."""
        names = _distinct(self.columns)
        return [dict(zip(names, row, strict=True)) for row in self]


def _distinct(columns: Sequence[str]) -> list[str]:
    """Make column names unique by numbering the repeated ones, so that no value is lost."""
    names: list[str] = []
    for column in columns:
        name, number = column, 0
        while name in names or (number and name in columns):
            number += 1
            name = f"{column}_{number}"
        names.append(name)
    return names


def run(session: Session, sql: str, parameters: Parameters = (), limit: int | None = None) -> Result:
    with _executed(session, sql, parameters) as cursor:
        columns = [column[0] for column in cursor.description]
        return Result(columns, cursor.fetchall() if limit is None else cursor.fetchmany(max(limit, 0)))


def explain_missing_weights(session: Session, sql: str) -> None:
    """Log why a query that found no rows in the `weights` view may have found none."""
    if re.search(r"\bweights\b", sql, re.IGNORECASE):
        encoders = run(session, "SELECT DISTINCT model FROM models WHERE system = 'encoder' ORDER BY model")
        if names := ", ".join(row[0] for row in encoders):
            log.info("The weights view has no rows for an encoder (%s): its weights belong to no feature.", names)


def run_as_arrow(session: Session, sql: str, parameters: Parameters = ()) -> "pa.Table":
    with _executed(session, sql, parameters) as cursor:
        table = cursor.to_arrow_table()
    return table.rename_columns(_distinct(table.column_names))


@contextmanager
def _executed(session: Session, sql: str, parameters: Parameters) -> Iterator[duckdb.DuckDBPyConnection]:
    """Run a query. `session` must come from `Database.reading`, which blocks writes and access to other files."""
    require_query(sql)
    try:
        if isinstance(parameters, Mapping):
            yield session.duckdb.execute(sql, {name: _plain(value) for name, value in parameters.items()})
        else:
            yield session.duckdb.execute(sql, [_plain(value) for value in parameters])
    except duckdb.PermissionException as error:
        raise SrldbError("A query can only read the store. It cannot access other files or load extensions.") from error
    except duckdb.CatalogException as error:
        raise SrldbError(
            f"{error}\nTo list the views: SELECT view_name, comment FROM duckdb_views() WHERE NOT internal"
        ) from error
    except duckdb.Error as error:
        raise SrldbError(scratch.hide_paths(str(error))) from error
    except OverflowError as error:
        raise SrldbError(f"A value is too large for Python: {error}. Cast its column, as in x::VARCHAR.") from error


def _plain(value: Any) -> object:
    """Convert NumPy numbers and arrays, which often come from data frames, to values that DuckDB accepts."""
    if isinstance(value, list):
        return [_plain(member) for member in value]
    return value.tolist() if type(value).__module__ == "numpy" else value
