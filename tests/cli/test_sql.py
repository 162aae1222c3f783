import csv
import gzip
import io
import json
from pathlib import Path

import duckdb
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


@pytest.mark.parametrize("compression", ["", ".gz", ".GZ"])
@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("x.CSV", "csv"),
        ("x.tsv", "tsv"),
        ("x.Json", "json"),
        ("x.jsonl", "jsonl"),
        ("x.ndjson", "jsonl"),
        ("x.txt", "table"),
        ("x.2024", "table"),
        ("x", "table"),
    ],
)
def test_a_text_file_is_what_its_name_says(cli, name, format, compression):
    cli("sql", QUERY, "-o", name + compression)
    content = Path(name + compression).read_bytes()
    assert b".srldb-" not in content
    assert (gzip.decompress(content) if compression else content).decode() == cli("sql", QUERY, "--format", format).out


def test_jsonl_has_an_object_on_each_line(cli):
    lines = cli("sql", f"{QUERY} FROM range(2)", "--format", "jsonl").out.splitlines()
    assert list(map(json.loads, lines)) == RECORDS * 2
    assert cli("sql", f"{QUERY} WHERE false", "--format", "jsonl").out == ""


def test_tsv_quotes_tabs_and_line_ends_and_guards_formulas(cli):
    arguments = ["sql", r"SELECT e'a\tb' AS a, e'c\nd' AS b, e'e\rf' AS c, '=1' AS d", "--format", "tsv"]
    out = cli(*arguments).out
    assert out.startswith("a\tb\tc\td\n")
    assert list(csv.reader(io.StringIO(out, newline=""), csv.excel_tab))[1:] == [["a\tb", "c\nd", "e\rf", "'=1"]]
    assert cli(*arguments, "--verbatim").out.endswith("\t=1\n")


@pytest.mark.parametrize("condition", ["true", "false"])
def test_parquet_keeps_the_types(cli, condition):
    query = f"""SELECT 1::TINYINT a, 1.50 b, 0.5::FLOAT c, '=1' d, [{{'k': true}}] e, DATE '2009-06-04' f,
        TIMESTAMP '2009-06-04 12:00:00' g, NULL::BIGINT h, 'x'::BLOB i WHERE {condition}"""
    cli("sql", query, "-o", "x.PARQUET")
    with duckdb.connect() as connection:
        written, wanted = connection.read_parquet("x.PARQUET"), connection.sql(query)
        assert (written.description, written.fetchall()) == (wanted.description, wanted.fetchall())


def test_parquet_numbers_a_repeated_name(cli):
    cli("sql", "SELECT 1 AS a, 2 AS a", "-o", "x.parquet")
    assert duckdb.connect().read_parquet("x.parquet").to_arrow_table().to_pylist() == [{"a": 1, "a_1": 2}]


@pytest.mark.parametrize("name", ["x.parquet", "x.xlsx", "x.json"])
def test_a_given_format_beats_the_suffix(cli, name):
    cli("sql", QUERY, "--format", "csv", "-o", name)
    assert Path(name).read_bytes().decode() == CSV


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([QUERY, "-o", "x.XLSX"], "no .xlsx files"),
        ([QUERY, "-o", "x.html.gz"], "no .html files"),
        ([QUERY, "-o", "x.csv.zst", "--format", "csv"], "no .zst files"),
        ([QUERY, "-o", "x.parquet.gz"], "Leave out .gz"),
        ([QUERY, "--format", "parquet"], "Name one with -o"),
        (["SELECT INTERVAL 1 DAY", "-o", "x.parquet"], "Cast that column"),
        (["FROM read_text('other.txt')", "-o", "x.parquet"], "cannot access other files"),
    ],
)
def test_what_cannot_be_written_is_explained(cli, arguments, cause):
    assert cause in cli("sql", *arguments, status=1).err
    assert [path.name for path in Path().iterdir()] == ["srl.duckdb"]
