"""The process that runs the SQL page's queries. DuckDB cannot interrupt every function, nor limit its memory."""

import csv
import io
import os
import resource
import signal
import sys
from decimal import Decimal
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from ..._util.errors import SrldbError
from ..._util.spreadsheets import as_text
from ...api.store import Store

SHOWN_ROWS, SHOWN_CHARACTERS, CELL_CHARACTERS = 1_000, 1_000_000, 2_000
SHOWN_CELLS = 20_000
CSV_ROWS, CSV_BYTES = 1_000_000, 100_000_000
MEMORY_BYTES = 2_000_000_000
OUT_OF_MEMORY = f"The query needs more than {MEMORY_BYTES // 10**9} GB of memory. `srldb sql` has no such limit."
_STACK_BYTES = 16_000_000  # for each of DuckDB's threads, which count towards the limit


class Job(NamedTuple):
    store: Path
    sql: str
    as_csv: bool
    seconds: float


class Table(NamedTuple):
    """The start of a result, as text. A cell is None for NULL."""

    columns: tuple[str, ...]
    numeric: list[bool]
    rows: list[list[str | None]]
    is_whole: bool


def serve() -> None:
    """Answer jobs until the workbench closes the connection, whose descriptor is the first argument."""
    _limit_memory()
    with Connection(int(sys.argv[1])) as connection:
        connection.send("ready")
        while True:
            job = connection.recv()
            signal.alarm(int(job.seconds) + 5)  # in case the workbench is killed, and cannot stop this process
            answer = _answer(job)
            signal.alarm(0)
            connection.send(answer)


def _limit_memory() -> None:
    wanted = MEMORY_BYTES + _STACK_BYTES * (os.cpu_count() or 1)
    limit = min([wanted, *(each for each in resource.getrlimit(resource.RLIMIT_DATA) if each > 0)])
    resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _answer(job: Job) -> Table | bytes | SrldbError:
    try:
        return (_csv if job.as_csv else _table)(Store(job.store), job.sql)
    except MemoryError:
        return SrldbError(OUT_OF_MEMORY)
    except SrldbError as error:
        return SrldbError(OUT_OF_MEMORY) if str(error).startswith("Out of Memory Error") else error


def _table(store: Store, sql: str) -> Table:
    result = store.sql(sql, limit=SHOWN_ROWS + 1)
    rows, characters = [], 0
    for row in result[: min(SHOWN_ROWS, max(SHOWN_CELLS // len(result.columns), 1))]:
        rows.append([_cell(value) for value in row])
        characters += sum(len(cell or "") for cell in rows[-1])
        if characters > SHOWN_CHARACTERS:
            break
    kinds = [{type(row[at]) for row in result} - {type(None)} for at in range(len(result.columns))]
    numeric = [bool(each) and each <= {int, float, Decimal} for each in kinds]
    return Table(result.columns, numeric, rows, len(rows) == len(result))


def _cell(value: object) -> str | None:
    if value is None:
        return None
    if isinstance(value, float):
        return f"{value:.4f}" if abs(value) >= 0.001 or not value else f"{value:.2e}"
    text = str(value)
    return text if len(text) <= CELL_CHARACTERS else f"{text[:CELL_CHARACTERS]}…"


def _csv(store: Store, sql: str) -> bytes:
    result, file = store.sql(sql, limit=CSV_ROWS + 1), io.BytesIO()
    # Without the byte order mark, Excel reads the file in a legacy encoding.
    stream = io.TextIOWrapper(file, "utf-8-sig", newline="", write_through=True)
    writer = csv.writer(stream)
    for row in (result.columns, *result):
        writer.writerow(map(as_text, row))
        if len(result) > CSV_ROWS or file.tell() > CSV_BYTES:
            raise SrldbError(
                f"A download can have at most {CSV_ROWS:,} rows and {CSV_BYTES // 10**6} MB. "
                "`srldb sql QUERY -o FILE.csv` has no such limit."
            )
    return file.getvalue()
