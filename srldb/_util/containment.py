"""Guards that stop untrusted SQL from writing, reading files, loading extensions or changing settings."""

import re
from functools import lru_cache

import duckdb

from .errors import SrldbError

NO_EXTENSIONS = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
TEMPLATE_MEMORY = "4GB"

_WORD = re.compile(rb'"?(\w+|.)', re.DOTALL)
_EXPLAIN = re.compile(r"(; )*explain (analy[sz]e |\( (analy[sz]e|format) [^)]*\) )?")
# Table functions that change settings even when these are locked, or that run SQL given as text.
_UNSAFE_FUNCTIONS = re.compile(r"\b(enable_logging|enable_profiling|query|json_execute_serialized_sql) \(")
_PIVOT_WITHOUT_VALUES = re.compile(r"\bpivot \w+ on \w+ (?!in )")


def contain(connection: duckdb.DuckDBPyConnection, memory: str | None = TEMPLATE_MEMORY) -> None:
    """Disable file access and extensions, and lock the settings for as long as the database stays open.

    If `memory` is None, DuckDB's default limit applies, which is 80% of the machine's memory.
    """
    if memory:
        connection.execute(f"SET memory_limit = '{memory}'")
    connection.execute("SET GLOBAL python_enable_replacements = false")  # otherwise each cursor starts with it on
    for setting in (*NO_EXTENSIONS, "enable_external_access", "enable_progress_bar"):
        connection.execute(f"SET {setting} = false")
    connection.execute("SET lock_configuration = true")


@lru_cache(maxsize=32)  # a model checks the same SQL for every batch
def require_query(sql: str) -> None:
    """Raise an error unless `sql` is a single read-only statement.

    This catches what a database locked by `contain` would still allow.
    """
    text = sql.encode()
    starts = [start for start, _ in duckdb.tokenize(sql)]
    words = "".join(f"{word[1].decode('latin-1').lower()} " for at in starts if (word := _WORD.match(text, at)))
    if unsafe := _UNSAFE_FUNCTIONS.search(words):
        raise SrldbError(f"SQL is read-only here, so it cannot call {unsafe[1]}().")
    if _PIVOT_WITHOUT_VALUES.search(words):
        raise SrldbError("In a read-only store PIVOT needs its values listed, as in ON label IN ('A0', 'A1').")
    try:
        statements = duckdb.extract_statements(sql)
    except duckdb.Error as error:
        raise SrldbError(f"The SQL is faulty. {error}") from error
    if len(statements) != 1:
        raise SrldbError(f"Give exactly one SQL statement; this has {len(statements)}.")
    if statements[0].type not in (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN):
        raise SrldbError("SQL is read-only here: give a query, such as SELECT, DESCRIBE or SUMMARIZE.")
    # EXPLAIN ANALYZE runs its statement, and DuckDB lets COPY overwrite the open database's own file.
    if explain := _EXPLAIN.match(words):
        require_query(text[starts[explain[0].count(" ")] :].decode())
