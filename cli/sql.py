"""The `sql` command and its output formats."""

import csv
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Annotated, Literal, TextIO

from typer import Argument, Option

from srldb._util.errors import SrldbError
from srldb._util.files import is_gzip, replacing, suffix_of, writing_text
from srldb._util.spreadsheets import as_text

from .common import Db, Force, Json, Output, open_store
from .printing import numeric_columns, show_cells, show_json
from .streams import destination
from .suffixes import check_compression, check_suffix

if TYPE_CHECKING:
    import pyarrow as pa

    from srldb.store.query import Result

Format = Literal["table", "csv", "tsv", "json", "jsonl", "parquet"]

_BY_SUFFIX: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
}


def sql(
    query: Annotated[str, Argument(help="A single SQL query, or - to read it from standard input.")],
    format: Annotated[
        Format | None,
        Option(help="The output format. Default: chosen by the extension of the output file, otherwise table."),
    ] = None,
    output: Output = None,
    verbatim: Annotated[
        bool,
        Option(
            "--verbatim",
            help="In CSV and TSV output, do not add an apostrophe before text that a spreadsheet would treat as a "
            "formula.",
        ),
    ] = False,
    force: Force = False,
    json: Json = False,
    db: Db = None,
) -> None:
    """Run a read-only SQL query over the store's views."""
    store = open_store(db)
    chosen = _format_for(store.checked_output(output, force=force) if output else Path(), "json" if json else format)
    target = destination(output, escape=chosen != "table")
    query = _piped_query() if query == "-" else query
    if chosen == "parquet":
        if not isinstance(target, Path):
            raise SrldbError("Parquet can only be written to a file. Name one with -o.")
        _write_parquet(store.sql_arrow(query), target)
    elif isinstance(target, Path):
        result = store.sql(query)
        with writing_text(target) as stream:
            _write(result, chosen, verbatim, stream)
    else:
        _write(store.sql(query), chosen, verbatim, target)


def _format_for(output: Path, format: Format | None) -> Format:
    suffix = suffix_of(output)
    check_compression(output, suffix, "To compress a text format, end the name with .gz.")
    if format is None:
        check_suffix(output, suffix, _BY_SUFFIX, f"Use {', '.join(_BY_SUFFIX)} or .txt, or give --format.")
    chosen = format or _BY_SUFFIX.get(suffix, "table")
    if chosen == "parquet" and is_gzip(output):
        raise SrldbError(f"Cannot write {output}: Parquet is compressed already. Leave out {output.suffix}.")
    return chosen


def _piped_query() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SrldbError("The query on standard input is not UTF-8 text. Save it as UTF-8.") from error


def _write(result: "Result", format: Format, verbatim: bool, stream: TextIO) -> None:
    if format == "json":
        show_json(result.dicts(), stream)
    elif format == "jsonl":
        for record in result.dicts():
            show_json(record, stream, indent=None)
    elif format in ("csv", "tsv"):
        # TSV lines end in LF, for cut and awk. Setting csv's lineterminator to LF would leave a CR in a cell unquoted.
        with_lf = SimpleNamespace(write=lambda line: stream.write(line.removesuffix("\r\n") + "\n"))
        writer = csv.writer(stream) if format == "csv" else csv.writer(with_lf, csv.excel_tab)
        rows = [result.columns, *result]
        writer.writerows(rows if verbatim else (map(as_text, row) for row in rows))
    else:
        show_result(result, stream)


def _write_parquet(table: "pa.Table", output: Path) -> None:
    from pyarrow import ArrowNotImplementedError, parquet  # slow to import, so only loaded here

    with replacing(output) as new, new.open("wb") as file:
        try:
            parquet.write_table(table, file, compression="zstd")
        except ArrowNotImplementedError as error:
            raise SrldbError(
                f"Cannot write {output}: Parquet does not support the type of a column, such as INTERVAL or UNION. "
                f"Cast that column, as in x::VARCHAR. The cause: {error}"
            ) from error


def show_result(result: "Result", stream: TextIO | None = None) -> None:
    cells = [[_cell(value) for value in row] for row in result]
    show_cells(result.columns, cells, numeric_columns(result, len(result.columns)), stream)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if abs(value) >= 0.001 or not value else f"{value:.2e}"
    return "NULL" if value is None else str(value)
