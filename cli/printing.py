"""Prints tables and JSON to standard output."""

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, is_dataclass
from decimal import Decimal
from typing import Annotated, Any, Literal, TextIO

import typer

from srldb._util.printable import printable, printable_data
from srldb.display import latex, markdown

from .terminal import stop_progress

RICH_ROWS = 300  # Rich takes seconds to lay out a longer table

TableFormat = Literal["table", "markdown", "latex"]
TableFormatOption = Annotated[
    TableFormat,
    typer.Option(help="Print tables for the terminal, or as Markdown or LaTeX (booktabs) to paste into a document."),
]


def check_format(format: TableFormat, json: bool) -> None:
    if json and format != "table":
        raise typer.BadParameter(f"Choose either --json or --format {format}.")


def show(text: str = "") -> None:
    stop_progress()
    print(printable(text))


def show_note(text: str, format: TableFormat) -> None:
    """Print the text around a table: as it is on a terminal, as a paragraph in Markdown, and as a comment in LaTeX."""
    if format == "table":
        show(text)
    elif text:
        show(markdown.text(text) + "\n" if format == "markdown" else latex.comment(text))


def show_json(document: object, stream: TextIO | None = None, *, indent: int | None = 2) -> None:
    stop_progress()
    stream = stream or sys.stdout
    text = json.dumps(_plain(document), ensure_ascii=False, indent=indent, default=str)
    print(printable_data(text) if stream.isatty() else text, file=stream)


def _plain(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else str(key): _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(member) for member in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None  # JSON has no NaN
    return value


def cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    return str(value)


def show_table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    stream: TextIO | None = None,
    *,
    format: TableFormat = "table",
) -> None:
    """Print a table for reading, with two decimals for scores and thousands separators for counts."""
    rows = list(rows)
    numeric = numeric_columns(rows, len(header))
    if format == "table":
        show_cells(header, [[cell(value) for value in row] for row in rows], numeric, stream)
        return
    head, *body = ([_escaped_cell(value, format) for value in line] for line in [header, *rows])
    table = markdown.table if format == "markdown" else latex.table
    stop_progress()
    print(table(head, body, numeric), end="\n\n", file=stream)


def _escaped_cell(value: object, format: TableFormat) -> str:
    if format == "markdown":
        return cell(value) if _is_number(value) else markdown.text(cell(value))
    return latex.number(cell(value)) if _is_number(value) else latex.text(cell(value))


def show_records(records: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    show_table(columns, ([record[name] for name in columns] for record in records))


def show_fields(fields: Mapping[str, object], format: TableFormat = "table") -> None:
    filled = [(name, value) for name, value in fields.items() if value is not None and value != []]
    if format != "table":
        show_table(["property", "value"], filled, format=format)
        return
    width = max(map(len, fields), default=0)
    for name, value in filled:
        show(f"{name:<{width}}  {cell(value)}")


def _is_number(value: object) -> bool:
    return type(value) in (int, float, Decimal)


def numeric_columns(rows: Sequence[Sequence[object]], width: int) -> list[bool]:
    return [any(_is_number(row[column]) for row in rows) for column in range(width)]


def show_cells(header: Sequence[str], rows: list[list[str]], numeric: list[bool], stream: TextIO | None) -> None:
    """Print a table of formatted cells. Long cells wrap on a terminal; elsewhere each row is one line."""
    from rich.cells import cell_len

    stop_progress()
    stream = stream or sys.stdout
    lines = [[printable(text).replace("\n", "\\n").replace("\t", "\\t") for text in row] for row in [header, *rows]]
    if stream.isatty() and len(rows) <= RICH_ROWS:
        _show_rich(lines, numeric, stream)
        return
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        padded = (
            " " * (width - cell_len(text)) + text if right else text + " " * (width - cell_len(text))
            for text, width, right in zip(line, widths, numeric, strict=True)
        )
        print("  ".join(padded).rstrip(), file=stream)


def _show_rich(lines: list[list[str]], numeric: list[bool], stream: TextIO) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, right in zip(lines[0], numeric, strict=True):
        table.add_column(Text(name), justify="right" if right else "left", overflow="fold")
    for line in lines[1:]:
        table.add_row(*map(Text, line))
    Console(file=stream).print(table)
