"""What keeps SQL from outside from writing, reading files, loading extensions or changing settings."""

import duckdb

from .exceptions import SrldbError

NO_EXTENSIONS = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}


def contain(connection: duckdb.DuckDBPyConnection) -> None:
    """Lock a database for as long as it stays open."""
    for setting in (*NO_EXTENSIONS, "python_enable_replacements", "enable_external_access", "enable_progress_bar"):
        connection.execute(f"SET {setting} = false")
    connection.execute("SET lock_configuration = true")


def require_query(sql: str) -> None:
    """Refuse anything but one statement that only reads."""
    try:
        statements = duckdb.extract_statements(sql)
    except duckdb.Error as error:
        raise SrldbError(f"The SQL is faulty. {error}") from error
    if len(statements) != 1:
        raise SrldbError(f"Give exactly one SQL statement; this has {len(statements)}.")
    if statements[0].type not in (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN):
        raise SrldbError("SQL is read-only here: give a query, such as SELECT, DESCRIBE or SUMMARIZE.")
