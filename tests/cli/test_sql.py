import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("trained")

QUERY = "SELECT 'a,\"é' AS word, 1200 AS n, 0.5::DOUBLE AS share, NULL AS nothing"
RECORDS = [{"word": 'a,"é', "n": 1200, "share": 0.5, "nothing": None}]
CSV = 'word,n,share,nothing\r\n"a,""é",1200,0.5,\r\n'


def test_a_table_is_the_default(cli):
    header, _, row = (line.split() for line in cli("sql", QUERY).out.splitlines())
    assert (header, row) == (["word", "n", "share", "nothing"], ['a,"é', "1200", "0.5000", "NULL"])


def test_a_table_keeps_a_row_on_one_line_and_shows_control_characters(cli):
    assert cli("sql", "SELECT 'a' || chr(10) || chr(27) AS x").out.splitlines()[2:] == ["a\\n\\x1b"]


def test_json_is_an_array_of_objects(cli):
    assert cli("sql", QUERY, "--format", "json").json == RECORDS
    assert cli("sql", "FROM corpora WHERE false", "--json").json == []


def test_json_holds_every_type(cli):
    query = "SELECT 'nan'::DOUBLE AS a, 1.5 AS b, [{'k': 1}] AS c, DATE '2009-06-04' AS d"
    assert cli("sql", query, "--json").json == [{"a": None, "b": 1.5, "c": [{"k": 1}], "d": "2009-06-04"}]


def test_csv_is_quoted_and_has_a_header_even_with_no_row(cli):
    assert cli("sql", QUERY, "--format", "csv").out == CSV
    assert cli("sql", "SELECT 1 AS n WHERE false", "--format", "csv").out == "n\r\n"


def test_csv_guards_formulas_unless_verbatim(cli):
    arguments = ["sql", "SELECT '=1+1', '-', -2", "--format", "csv"]
    assert cli(*arguments).out.splitlines()[1] == "'=1+1,-,-2"
    assert cli(*arguments, "--verbatim").out.splitlines()[1] == "=1+1,-,-2"


def test_the_suffix_of_the_output_file_chooses_the_format(cli):
    assert cli("sql", QUERY, "-o", "out.csv").out == cli("sql", QUERY, "-o", "out.json").out == ""
    assert Path("out.csv").read_bytes().decode() == CSV
    assert json.loads(Path("out.json").read_bytes()) == RECORDS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_query_can_come_from_standard_input(cli, encoding):
    assert cli("sql", "-", "--json", stdin=QUERY.encode(encoding)).json == RECORDS


def test_a_query_that_is_not_utf_8_is_explained(cli):
    assert "UTF-8" in cli("sql", "-", stdin=QUERY.encode("latin-1"), status=1).err


def test_a_failed_query_leaves_the_output_file(cli):
    Path("out.csv").write_text("old")
    assert "read-only" in cli("sql", "DROP VIEW tokens", "-o", "out.csv", status=1).err
    assert Path("out.csv").read_text() == "old"


@pytest.mark.parametrize(("path", "cause"), [("srl.duckdb", "store itself"), (".", "folder"), ("no/x", "Cannot write")])
def test_an_impossible_output_is_refused(cli, path, cause):
    assert cause in cli("sql", QUERY, "-o", path, status=1).err
