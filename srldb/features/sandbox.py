"""The locked-down in-memory DuckDB database in which templates run. It holds only the syntax of one batch."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import duckdb
import joblib
import pyarrow as pa

from .._util.containment import contain, require_query
from .._util.errors import SrldbError
from .column import too_much_text

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "temp_directory": "",
    # A batch is too small for DuckDB to parallelise, so each core processes whole batches instead.
    "threads": 1,
    # Query plans are reused for later batches, so they must not rely on statistics of the first batch.
    "disabled_optimizers": "statistics_propagation",
}
_TABLES = """
CREATE TABLE words (
    sentence INTEGER, token INTEGER, form TEXT, lemma TEXT, pos TEXT, upos TEXT, feats TEXT, head INTEGER, deprel TEXT
);
CREATE TABLE marks (sentence INTEGER, token INTEGER);
CREATE TABLE abbreviations (text TEXT, short TEXT);
CREATE TABLE dropped (up INTEGER, down INTEGER, deprel TEXT)
"""
# DuckDB retains about 100 KB per batch until the database is closed, so it is reopened after this many words.
_WORDS_PER_DATABASE = 300_000
_MIN_BATCH_WORDS = 2_000  # a smaller batch still counts as this many words


class Sandbox:
    """A database whose tables and prepared statements are reused from batch to batch.

    Planning a query takes as long as running it on a sentence, so each query is planned only once.
    """

    def __init__(self, nodes: str) -> None:
        require_query(nodes)
        self._nodes = nodes
        self._open()

    def _open(self) -> None:
        self._connection, self._plans = duckdb.connect(config=_CONFIG), dict[str, str]()
        contain(self._connection)
        self._execute(_TABLES)
        self._execute(f"CREATE TABLE nodes AS {self._nodes}")
        self._words = 0

    @contextmanager
    def holding(self, words: pa.Table) -> Iterator[None]:
        """Fill `words` and `nodes`. All changes are rolled back on exit."""
        if self._words >= _WORDS_PER_DATABASE:
            self._connection.close()
            self._open()
        self._words += max(len(words), _MIN_BATCH_WORDS)
        self._connection.begin()
        try:
            self.add("words", words)
            self._execute_prepared(f"INSERT INTO nodes {self._nodes}")
            yield
        finally:
            self._connection.rollback()

    def add(self, table: str, rows: pa.Table) -> None:
        self._connection.from_arrow(rows.to_reader()).insert_into(table)

    def clear(self, table: str) -> None:
        self._execute_prepared(f"DELETE FROM {table}")

    def abbreviate(self, columns: Iterable[str], abbreviations: pa.Table) -> None:
        """In these columns of `nodes`, replace each `text` of `abbreviations` with its `short` form."""
        self.add("abbreviations", abbreviations)
        for column in columns:
            self._execute_prepared(f"UPDATE nodes SET {column} = short FROM abbreviations WHERE {column} = text")

    def query(self, sql: str) -> pa.Table:
        require_query(sql)
        return self._execute_prepared(sql)

    def _execute_prepared(self, statement: str) -> pa.Table:
        if statement not in self._plans:
            name = f"plan_{len(self._plans)}"
            self._execute(f"PREPARE {name} AS {statement}")
            self._plans[statement] = name
        return self._execute(f"EXECUTE {self._plans[statement]}")

    def _execute(self, statement: str) -> pa.Table:
        try:
            return self._connection.execute(statement).to_arrow_table()
        except duckdb.Error as error:
            if "maximum total string size" in str(error):
                raise too_much_text() from error
            # The message ends with a position in srldb's generated query, which would not help the user.
            raise SrldbError(f"A template's SQL failed: {str(error).partition('LINE ')[0].strip()}") from error


class Sandboxes:
    """Gives each thread a sandbox to itself. They are opened as needed, up to one for each core."""

    def __init__(self, nodes: str) -> None:
        self._nodes, self._idle, self._cores = nodes, [Sandbox(nodes)], threading.Semaphore(joblib.cpu_count())

    @contextmanager
    def holding(self, words: pa.Table) -> Iterator[Sandbox]:
        with self._cores:
            try:
                sandbox = self._idle.pop()
            except IndexError:
                sandbox = Sandbox(self._nodes)
            try:
                with sandbox.holding(words):
                    yield sandbox
            finally:
                self._idle.append(sandbox)
