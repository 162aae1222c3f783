import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from srldb.sample import SAMPLE

READING = [
    "corpus list",
    "corpus show sample",
    "export sample",
    "sql 'FROM corpora'",
    "runs",
    "model list",
    "model show m",
]


@pytest.mark.parametrize("command", ["--db x corpus list", "corpus --db x list", "corpus list --db x"])
def test_db_may_stand_anywhere_and_beats_the_environment(cli, trained, monkeypatch, command):
    trained.path.rename("x")
    monkeypatch.setenv("SRLDB", "other")
    assert "sample-dev" in cli(*command.split()).out
    assert "no store at other" in cli("corpus", "list", status=1).err


def test_the_environment_beats_the_default(cli, monkeypatch):
    monkeypatch.setenv("SRLDB", "named.duckdb")
    cli("import", SAMPLE)
    assert [path.name for path in Path().iterdir()] == ["named.duckdb"]


@pytest.mark.parametrize("command", [*READING, "corpus remove c", "corpus split c", "train", "eval m c"])
def test_a_command_that_needs_a_store_never_creates_one(cli, command):
    finished = cli(*shlex.split(command), status=1)
    assert finished.out == "" and "no store at srl.duckdb" in finished.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize("command", READING)
def test_reading_leaves_the_store_as_it_was(cli, trained, command):
    before = trained.path.read_bytes()
    assert cli(*shlex.split(command)).out
    assert trained.path.read_bytes() == before


@pytest.mark.parametrize(
    "command",
    [
        *(command for command in READING if not command.startswith("export")),
        f"import {shlex.quote(str(SAMPLE))}",
        "corpus remove sample",
        "features list",
        "features sets",
        "eval m sample-dev",
    ],
)
def test_json_is_alone_on_standard_output(cli, trained, command):
    assert cli(*shlex.split(command), "--json").json


@pytest.mark.parametrize("command", ["nonsense", "import", "corpus list --nonsense", "export c --format xml"])
def test_wrong_usage_exits_with_2(cli, command):
    finished = cli(*command.split(), status=2)
    assert finished.out == "" and "Usage:" in finished.err


@pytest.mark.parametrize(
    ("command", "status", "nearest"),
    [
        ("export sample-dve", 1, "Did you mean sample-dev"),
        ("corpus show SAMPLE", 1, "Did you mean sample"),
        ("corpus remove zzz", 1, "sample-train"),
        ("runs --sort argf1", 1, "Did you mean arg_f1"),
        ("improt", 2, "'import'"),
    ],
)
def test_an_unknown_name_gets_the_nearest_known_ones(cli, trained, command, status, nearest):
    assert nearest in cli(*command.split(), status=status).err


@pytest.mark.parametrize("command", ["export sample", "corpus list", "--help"])
def test_a_closed_pipe_is_quiet(trained, command):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [sys.executable, "-m", "srldb_cli", *shlex.split(command)]
    finished = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (finished.returncode, finished.stderr) == (0, b"")
