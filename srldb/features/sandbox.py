"""The locked in-memory DuckDB in which templates run. It holds one batch's syntax, and nothing else."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from .._util.containment import contain, require_query
from .._util.errors import SrldbError
from .column import too_much_text

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "temp_directory": "",
    # A batch is too small for DuckDB to share among threads, so cores take whole batches instead.
    "threads": 1,
    # A plan is kept for later batches, so it must not rely on the values of the first.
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
# DuckDB keeps some 100 KB of each batch until its database is closed, so a new one is opened after so many words.
_WORDS_PER_DATABASE = 300_000
_LEAST_WORDS = 2_000  # that a batch counts as


class Sandbox:
    """Planning a query takes as long as running it on a sentence, so the tables stay and plans are kept."""

    def __init__(self, nodes: str) -> None:
        require_query(nodes)
        self._nodes, self._lock = nodes, threading.Lock()
        self._open()

    def _open(self) -> None:
        self._connection, self._plans = duckdb.connect(config=_CONFIG), dict[str, str]()
        contain(self._connection)
        self._execute(_TABLES)
        self._execute(f"CREATE TABLE nodes AS {self._nodes}")
        self._words = 0

    @contextmanager
    def holding(self, words: pa.Table) -> Iterator[None]:
        """Fill `words` and `nodes` for one thread. All that is added meanwhile is gone afterwards."""
        with self._lock:
            if self._words >= _WORDS_PER_DATABASE:
                self._connection.close()
                self._open()
            self._words += max(len(words), _LEAST_WORDS)
            self._connection.begin()
            try:
                self.add("words", words)
                self._planned(f"INSERT INTO nodes {self._nodes}")
                yield
            finally:
                self._connection.rollback()

    def add(self, table: str, rows: pa.Table) -> None:
        self._connection.from_arrow(rows.to_reader()).insert_into(table)

    def clear(self, table: str) -> None:
        self._planned(f"DELETE FROM {table}")

    def abbreviate(self, columns: Iterable[str], abbreviations: pa.Table) -> None:
        """Put each `short` in place of its `text` in these columns of `nodes`."""
        self.add("abbreviations", abbreviations)
        for column in columns:
            self._planned(f"UPDATE nodes SET {column} = short FROM abbreviations WHERE {column} = text")

    def query(self, sql: str) -> pa.Table:
        require_query(sql)
        return self._planned(sql)

    def _planned(self, statement: str) -> pa.Table:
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
            # What follows the cause is a place in srldb's own query.
            raise SrldbError(f"A template's SQL failed: {str(error).partition('LINE ')[0].strip()}") from error
