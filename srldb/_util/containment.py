"""What keeps SQL from outside from writing, reading files, loading extensions or changing settings."""

import re
from functools import lru_cache

import duckdb

from .errors import SrldbError

NO_EXTENSIONS = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
TEMPLATE_MEMORY = "4GB"

_WORD = re.compile(rb'"?(\w+|.)', re.DOTALL)
_EXPLAIN = re.compile(r"(; )*explain (analy[sz]e |\( (analy[sz]e|format) [^)]*\) )?")
# Table functions that change settings even when these are locked, or that run SQL given as text.
_ACTING = re.compile(r"\b(enable_logging|enable_profiling|query|json_execute_serialized_sql) \(")
_OPEN_PIVOT = re.compile(r"\bpivot \w+ on \w+ (?!in )")


def contain(connection: duckdb.DuckDBPyConnection, memory: str | None = TEMPLATE_MEMORY) -> None:
    """Lock a database for as long as it stays open. With no `memory`, DuckDB may take 80% of the machine's."""
    if memory:
        connection.execute(f"SET memory_limit = '{memory}'")
    for setting in (*NO_EXTENSIONS, "python_enable_replacements", "enable_external_access", "enable_progress_bar"):
        connection.execute(f"SET {setting} = false")
    connection.execute("SET lock_configuration = true")


@lru_cache(maxsize=32)  # a model asks again for every batch
def require_query(sql: str) -> None:
    """Refuse anything but one statement that only reads, which closes the gaps that a locked database leaves."""
    text = sql.encode()
    starts = [start for start, _ in duckdb.tokenize(sql)]
    words = "".join(f"{word[1].decode('latin-1').lower()} " for at in starts if (word := _WORD.match(text, at)))
    if acting := _ACTING.search(words):
        raise SrldbError(f"SQL is read-only here, so it cannot call {acting[1]}().")
    if _OPEN_PIVOT.search(words):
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
