"""Commands whose output is a real terminal, or a pipe that nobody reads."""

import json
import os
import pty
import signal
import sys
import tty
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen, run

import duckdb
import pytest
from processes import PATIENCE
from small_corpora import conll09

SRLDB = [sys.executable, "-m", "srldb_cli"]
WORD = "x\x1b[8m\x1b]0;t\x07\x9b\x7fy"
QUERY = "SELECT form, 'a' || chr(13) || 'b' AS cr FROM tokens WHERE corpus = 'odd' AND token = 1"
PARSE = ["parse", "odd", "--model", "m", "--format"]


@pytest.fixture
def odd(trained):
    trained.import_corpus(conll09(Path("odd.txt"), f"{WORD} x NOUN _ 2 nsubj _ A0\nran run VERB _ 0 root run.01 _"))


@pytest.fixture
def closed():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def on_a_terminal(*arguments):
    screen, terminal = pty.openpty()
    tty.setraw(terminal)  # so that line ends arrive as they were written
    environment = os.environ | {"NO_COLOR": "", "TERM": "xterm"}
    with Popen([*SRLDB, *arguments], stdout=terminal, env=environment) as command:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux reports the end
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert command.returncode == 0
    return shown.decode()


@pytest.mark.parametrize(
    "arguments",
    [["export", "odd"], ["export", "odd", "-o", "/dev/stdout"], [*PARSE, "conll09"]],
    ids=["export", "device", "parse"],
)
@pytest.mark.slow
def test_a_corpus_is_escaped_on_a_terminal_and_exact_in_a_pipe(odd, arguments):
    piped = run([*SRLDB, *arguments], stdout=PIPE, check=True).stdout.decode()
    assert f"\t{WORD}\t" in piped
    assert on_a_terminal(*arguments) == piped.replace(WORD, r"x\x1b[8m\x1b]0;t\x07\u009b\u007fy")


def test_csv_keeps_its_line_ends_on_a_terminal(odd, cli):
    assert (
        on_a_terminal("sql", QUERY, "--format", "csv")
        == 'form,cr\r\nx\\x1b[8m\\x1b]0;t\\x07\\u009b\\u007fy,"a\\rb"\r\n'
    )
    cli("sql", QUERY, "-o", "out.csv")
    assert Path("out.csv").read_bytes().decode() == f'form,cr\r\n{WORD},"a\rb"\r\n'


@pytest.mark.parametrize(
    "arguments",
    [["sql", QUERY, "--json"], [*PARSE, "jsonl"], ["features", "show", "ArgWord", "--corpus", "odd", "--json"]],
    ids=["sql", "parse", "other"],
)
def test_json_on_a_terminal_is_escaped_and_has_the_same_value(odd, cli, arguments):
    shown = on_a_terminal(*arguments)
    assert shown.replace("\n", "").isprintable() and r"\u009b" in shown
    assert json.loads(shown) == cli(*arguments).json


@pytest.mark.parametrize("arguments", [["export", "odd", "--format", "readable"], PARSE[:-1]], ids=["export", "parse"])
def test_readable_keeps_its_colours_and_not_those_of_the_corpus(odd, arguments):
    shown = on_a_terminal(*arguments)
    assert "\x1b[1m[V: ran]\x1b[0m" in shown and r"x\x1b[8m" in shown and "\x1b[8m" not in shown


@pytest.mark.parametrize("options", [[], ["--json"]])
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.slow
def test_damage_is_a_failure_in_a_closed_pipe_too(trained, closed, options, unbuffered):
    with duckdb.connect(trained.path) as connection:
        connection.execute("DELETE FROM stored_model_chunks WHERE chunk = 3")
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    finished = run([*SRLDB, "db", "check", *options], stdout=closed, stderr=PIPE, env=environment)
    assert finished.returncode == 1 and finished.stderr.startswith(b"Error: srl.duckdb is damaged")


@pytest.mark.parametrize(("arguments", "status"), [(["export", "absent"], 1), (["nonsense"], 2)])
def test_a_failure_that_nobody_reads_keeps_its_status(trained, closed, arguments, status):
    assert run([*SRLDB, *arguments], stdout=closed, stderr=closed).returncode == status


def test_a_message_that_nobody_reads_stops_no_work(trained, closed):
    arguments = ["parse", "sample-dev", "--model", "m", "-o", "out.conllu"]
    assert run([*SRLDB, *arguments], stderr=PIPE).stderr.count(b"\n") > 1  # one comes before the work
    Path("out.conllu").unlink()
    assert run([*SRLDB, *arguments], stdout=closed, stderr=closed).returncode == 0
    assert Path("out.conllu").exists()


@pytest.mark.parametrize("arguments", [["export", "sample", "-o", "/dev/stdout"], ["sql", "FROM tokens"]])
def test_data_stops_quietly_when_its_reader_goes(trained, closed, arguments):
    finished = run([*SRLDB, *arguments], stdout=closed, stderr=PIPE)
    assert (finished.returncode, finished.stderr) == (0, b"")


def test_a_command_works_without_standard_output(trained):
    finished = run([*SRLDB, "corpus", "remove", "sample"], preexec_fn=lambda: os.close(1), stderr=PIPE)
    assert (finished.returncode, finished.stderr, len(trained.corpora())) == (0, b"", 2)


def test_another_broken_pipe_is_a_failure(cli, trained, monkeypatch):
    def broken(*_):
        raise BrokenPipeError

    monkeypatch.setattr("srldb.Store.compact", broken)
    assert "was lost" in cli("db", "compact", status=1).err


@pytest.mark.parametrize("module", ["srldb._util.scratch", "typer", "duckdb"])
def test_ctrl_c_during_an_import_is_quiet(trained, module):
    code = f"""if True:
        import os, signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt(event, arguments):
            if event == "exec" and getattr(sys._getframe(2).f_locals.get("module"), "__name__", "") == {module!r}:
                os.kill(os.getpid(), signal.SIGINT)
        sys.addaudithook(interrupt)
        from srldb_cli.main import main
        main()"""
    finished = run([sys.executable, "-c", code, "runs"], capture_output=True, timeout=PATIENCE)
    assert (finished.returncode, finished.stdout, finished.stderr) == (128 + signal.SIGINT, b"", b"")
