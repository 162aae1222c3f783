"""sql."""

import csv
import re
import sys
from typing import TYPE_CHECKING, Annotated, Literal, TextIO

from typer import Argument, Option

from srldb.exceptions import SrldbError
from srldb.files import replacing

from .common import Db, Force, Json, Output, named_store
from .printing import numeric_columns, show_cells, show_json

if TYPE_CHECKING:
    from srldb.store.query import Result

Format = Literal["table", "csv", "json"]

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@].", re.DOTALL)


def sql(
    query: Annotated[str, Argument(help="One query, or - to read it from standard input.")],
    format: Annotated[Format | None, Option(help="Default: by the suffix of the output file, else table.")] = None,
    output: Output = None,
    verbatim: Annotated[
        bool, Option("--verbatim", help="In CSV, put no ' before text that looks like a formula.")
    ] = False,
    force: Force = False,
    json: Json = False,
    db: Db = None,
) -> None:
    """Run a read-only SQL query over the store's views."""
    from srldb.api.base import Base  # a whole Store would import the learners too

    store = Base(named_store(db))
    result = store.sql(_piped_query() if query == "-" else query)
    chosen = "json" if json else format or (output.suffix[1:].lower() if output else "table")
    if output is None or str(output) == "-":
        _write(result, chosen, verbatim, sys.stdout)
    else:
        with (
            replacing(store.checked_output(output, force=force)) as path,
            path.open("w", encoding="utf-8", newline="") as stream,
        ):
            _write(result, chosen, verbatim, stream)


def _piped_query() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SrldbError("The query on standard input is not UTF-8 text. Save it as UTF-8.") from error


def _write(result: "Result", format: str, verbatim: bool, stream: TextIO) -> None:
    if format == "json":
        show_json(result.dicts(), stream)
    elif format == "csv":
        rows = [result.columns, *result]
        csv.writer(stream).writerows(rows if verbatim else (map(_as_text, row) for row in rows))
    else:
        show_result(result, stream)


def show_result(result: "Result", stream: TextIO | None = None) -> None:
    cells = [[_cell(value) for value in row] for row in result]
    show_cells(result.columns, cells, numeric_columns(result, len(result.columns)), stream)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if abs(value) >= 0.001 or not value else f"{value:.2e}"
    return "NULL" if value is None else str(value)


def _as_text(value: object) -> object:
    """A spreadsheet would run a word such as =SUM(A1) or -LRB- as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
