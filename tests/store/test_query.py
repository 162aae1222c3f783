from pathlib import Path

import pytest
from strategies import saved

import srldb


def test_parameters_are_bound_by_place_or_by_name(trained):
    assert trained.sql("SELECT corpus FROM runs WHERE run = ?", [1]) == [("sample-dev",)]
    assert trained.sql("SELECT $word", {"word": "'; --"}) == [("'; --",)]


def test_cells_answer_to_their_names_and_repeated_names_lose_nothing(trained):
    result = trained.sql("SELECT 1 AS a, 2 AS a, 3 AS a_1")
    assert (result[0].a, result[0]["a_1"], result[0][1]) == (1, 3, 2)
    assert result.dicts() == [{"a": 1, "a_2": 2, "a_1": 3}]


@pytest.mark.parametrize(
    "sql",
    [
        "DESCRIBE tokens",
        "SUMMARIZE corpora",
        "SHOW TABLES",
        "FROM corpora; -- all of them",
        "explain analyze FROM corpora",
        "SELECT 'é', 'enable_logging()' AS query",
        "PIVOT arguments ON label IN ('ARG0', 'ARG1') GROUP BY corpus",
    ],
)
def test_every_kind_of_query_is_answered(trained, sql):
    assert trained.sql(sql)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELEC 1", "faulty"),
        ("", "exactly one"),
        ("FROM tokenz", "tokens"),
        ("SELECT lema FROM tokens", "lemma"),
        ("SELECT ?", "parameter"),
        ("SELECT form::INT FROM tokens", "convert"),
        ("PIVOT arguments ON label GROUP BY corpus", "ON label IN"),
    ],
)
def test_a_faulty_query_is_explained(trained, sql, message):
    with pytest.raises(srldb.SrldbError, match=message):
        trained.sql(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM stored_entry_tokens",
        "CREATE TEMP TABLE t AS SELECT 1",
        "SELECT 1; DROP VIEW tokens",
        "COPY corpora TO 'out.csv'",
        "EXPORT DATABASE 'out'",
        "ATTACH 'other.duckdb'",
        "LOAD './private.csv'",
        "SET threads = 1",
        "PRAGMA enable_profiling",
        "FROM 'private.csv'",
        "FROM read_text('private.csv')",
        "FROM glob('*')",
        "EXPLAIN ANALYZE COPY corpora TO 'srl.duckdb' (FORMAT csv, USE_TMP_FILE false)",
        "/* why */ EXPLAIN (ANALYZE) COPY corpora TO 'srl.duckdb.wal' (FORMAT csv)",
        "; /* é */ EXPLAIN ANALYSE COPY corpora TO 'srl.duckdb.wal' (FORMAT csv)",
        "FROM enable_logging(storage = 'file', storage_path = 'logs')",
        "SELECT 'é' FROM \"Enable_Profiling\" /* now */ (save_location = 'profile.json')",
        "FROM query('FROM enable_' || 'logging()')",
    ],
)
def test_sql_cannot_write_read_files_or_change_settings(trained, sql):
    saved("a\n1\n", "private.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(srldb.SrldbError, match=r"read-only|only read the store|exactly one"):
        trained.sql(sql)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_query_leaves_the_store_writable(trained):
    trained.sql("FROM corpora")
    trained.remove_corpus("sample")
    assert len(trained.corpora()) == 2
