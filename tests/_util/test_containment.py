"""Names, conditions and corpus text are treated as data, never as code."""

import csv
import io
import re
from functools import partial
from pathlib import Path

import pytest
from srldb_cli import printing

import srldb
from srldb.features import sandbox

NAME = """x'"); DROP TABLE stored_runs; -- [bold] %s ? $1 {0}"""


def test_names_are_never_run_as_sql(cli, trained):
    trained.model("m").save("m.srlmodel")
    cli("corpus", "subset", "sample", "--name", NAME, "--where", "sentence < 4")
    cli("model", "import", "m.srlmodel", "--name", NAME)
    cli("model", "alias", NAME, NAME)
    cli("features", "materialize", NAME, "--features", "thesis-en")
    cli("eval", f"{NAME}@{NAME}", NAME)
    assert NAME in cli("runs", "--model", NAME, "--corpus", NAME).out
    cli("db", "check")
    cli("model", "remove", NAME, "--force")
    cli("corpus", "remove", NAME)
    assert trained.sql("SELECT run FROM runs") == [(1,)]


@pytest.mark.parametrize(
    "command", [["runs"], ["corpus", "subset", "sample", "--name", "part"]], ids=["runs", "subset"]
)
@pytest.mark.parametrize(
    "where",
    [
        "true); COPY corpora TO 'out.csv'; SELECT (1",
        "EXISTS (FROM read_text('own.txt'))",
        "EXISTS (FROM enable_logging())",
    ],
)
def test_a_user_condition_runs_under_the_sql_restrictions(cli, trained, command, where):
    Path("own.txt").write_text("own")
    assert re.search("SQL|can only read the store", cli(*command, "--where", where, status=1).err)
    assert sorted(path.name for path in Path().iterdir()) == ["own.txt", "srl.duckdb"]


def test_markup_and_escapes_stay_text_on_a_terminal():
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    screen = Terminal()
    printing.show_table(["[red]"], [["[/b] :smile: \x1b]0;title\x07"]], screen)
    assert "[red]" in screen.getvalue() and r"[/b] :smile: \x1b]0;title\x07" in screen.getvalue()


def test_no_cell_or_heading_of_a_csv_is_a_formula(cli, trained):
    query = """SELECT '=1+1' AS "=A1", ' @SUM(1)', '+1+1', '-1+1', chr(9) || '=1', -1"""
    header, row = csv.reader(io.StringIO(cli("sql", query, "--format", "csv").out))
    assert header[0] == "'=A1" and [cell[0] for cell in row] == [*"'''''-"]


def test_template_sql_has_bounded_memory_and_no_disk(monkeypatch):
    monkeypatch.setattr(sandbox, "contain", partial(sandbox.contain, memory="60MB"))
    with pytest.raises(srldb.SrldbError, match="Out of Memory"):
        sandbox.Sandbox("FROM words").query("SELECT count(DISTINCT hash(range)) FROM range(20_000_000)")
