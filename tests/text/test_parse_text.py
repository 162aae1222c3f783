import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import EntryPoints
from pathlib import Path

import pytest
from pyarrow import parquet
from srldb_cli.main import main

import srldb
from srldb.text import installed, parser

GAVE = "The baker gave the children warm rolls."
PARSE = "parse", "-", "--text", "--model", "t"


def test_a_sentence_as_json(cli, annotated):
    finished = cli(*PARSE, "--format", "jsonl", stdin=f"\n {GAVE}\n".encode())
    assert "Warning" not in finished.err
    (predicate,) = finished.json["predicates"]
    assert (finished.json["text"], finished.json["start"]) == (GAVE, 2)
    assert (predicate["sense"], predicate["index"]) == ("give.01", 3)
    assert predicate["tags"] == ["B-ARG0", "I-ARG0", "B-V", "B-ARG2", "I-ARG2", "B-ARG1", "I-ARG1", "O"]
    giver = predicate["arguments"][0]
    assert 0 < giver.pop("probability") <= 1
    place = {"head": 2, "span": [1, 2], "start": 2, "end": 11}
    assert giver == {"label": "ARG0", "text": "The baker", "description": "giver", **place}


@pytest.mark.parametrize("text", ["", " \r\n\n\t", "\ufeff"])
def test_empty_text_gives_empty_output(cli, annotated, text):
    for format in ("up1", "jsonl", "readable"):
        assert cli(*PARSE, "--format", format, stdin=text.encode()).out == ""
    cli(*PARSE, "-o", "out.parquet", stdin=text.encode())
    assert parquet.read_table("out.parquet").num_rows == 0


def test_a_sentence_past_the_limit_is_reported_and_passes_through(cli, annotated, own_pipeline):
    text = f"{GAVE}\n{'cats and dogs ' * 700}sleep.\n{GAVE}"
    finished = cli(*PARSE, "--spacy", own_pipeline, "--format", "jsonl", stdin=text.encode())
    records = list(map(json.loads, finished.out.splitlines()))
    assert [(len(each["tokens"]), len(each["predicates"])) for each in records] == [(8, 1), (2102, 0), (8, 1)]
    assert "2,000 tokens" in records[1]["error"]
    assert "Sentence 2 is not labelled: standard input, line 2" in finished.err


@pytest.mark.parametrize("colour", [True, False])
def test_a_terminal_gets_bracketed_phrases_with_the_lexicons_descriptions(cli, annotated, monkeypatch, colour):
    Path("a.txt").write_text(f"{GAVE}\n\nHello\x1b[2J")
    monkeypatch.setenv("NO_COLOR", "" if colour else "1")
    screen, terminal = pty.openpty()
    with os.fdopen(terminal, "w") as stream, monkeypatch.context() as patch, suppress(SystemExit):
        patch.setattr(sys, "stdout", stream)
        patch.setattr(sys, "argv", ["srldb", "parse", "a.txt", "--text", "--model", "t"])
        main()
    shown = b""
    with os.fdopen(screen, "rb", 0) as stream, suppress(OSError):  # which is how Linux ends a terminal's output
        while more := stream.read(4096):
            shown += more
    plain, styles = re.subn("\x1b\\[[0-9;]*m", "", shown.decode())
    roles = "  give.01  [ARG0 (giver): The baker] [V: gave] [ARG2: the children] [ARG1: warm rolls]"
    assert plain.splitlines()[:2] == [GAVE, roles]
    assert bool(styles) == colour
    assert "\x1b" not in plain


def test_a_missing_extra_is_reported_with_its_install_command(cli, trained, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    for command in (["annotate", "sample", "--name", "a"], ["parse", "-", "--text", "--model", "m"]):
        assert "pip install 'srldb[spacy]'" in cli(*command, "--spacy", "xx_none", status=1).err


def test_a_missing_pipeline_is_reported_with_its_install_command(cli, annotated, monkeypatch):
    assert "python -m spacy download xx_none" in cli(*PARSE, "--spacy", "xx_none", status=1).err
    monkeypatch.setattr(installed, "entry_points", lambda group: EntryPoints())
    assert "python -m spacy download en_core_web_sm" in cli(*PARSE, status=1).err


def test_a_model_trained_on_other_syntax_says_so_and_names_the_remedy(cli, annotated, pipeline):
    arguments = "parse", "-", "--text", "--model", "m"
    assert "srldb annotate CORPUS --spacy PIPELINE" in cli(*arguments, status=1).err
    assert f"srldb annotate CORPUS --spacy {pipeline}" in cli(*arguments, "--spacy", pipeline, stdin=b"Go.").err
    assert f"Use the syntax of {pipeline}" in cli("parse", "sample-dev", "--model", "t").err


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--text", "--predicates", "given"], "Raw text has no predicate marks"), (["--spacy", "x"], "goes with --text")],
)
def test_options_that_do_not_go_together(cli, trained, options, message):
    assert message in cli("parse", "-", "--model", "m", *options, status=1).err


def test_documents_of_the_same_name_in_two_folders_are_told_apart(annotated):
    for folder in ("old", "new"):
        Path(folder).mkdir()
        Path(folder, "a.txt").write_text(GAVE)
    annotated.parse(["old", "new"], "t", "out", text=True, save_as="both")
    assert [each.document for each in annotated.sentences("both")] == ["old/a.txt", "new/a.txt"]
    assert [each.document for each in srldb.read("out/new/a.conllu")] == ["new/a.txt"]


def test_a_pipeline_that_has_seen_many_words_is_reloaded(pipeline, monkeypatch):
    first = parser.load_pipeline(pipeline)
    assert parser.load_pipeline(pipeline) is first
    monkeypatch.setattr(parser, "_MAX_WORDS", first.words)
    list(first.sentences([parser.Paragraph("d", 0, 1, "Zyxxy")]))
    assert parser.load_pipeline(pipeline).words == 0


def test_a_pipeline_is_named_without_importing_spacy(pipeline, own_pipeline):
    script = (
        "import sys; from srldb.text.installed import parser_named; "
        "print(parser_named(sys.argv[1]), 'spacy' in sys.modules)"
    )
    for source in (pipeline, str(own_pipeline)):
        shown = subprocess.check_output([sys.executable, "-c", script, source], text=True)
        assert shown == f"{parser.load_pipeline(source).parser} False\n"


@pytest.mark.parametrize("meta", [None, "{", "[]", "{}", '{"lang": "en", "name": "x", "version": "1"}'])
def test_a_folder_that_holds_no_pipeline_is_named(cli, annotated, meta):
    Path("broken").mkdir()
    if meta:
        Path("broken/meta.json").write_text(meta)
    message = cli(*PARSE, "--spacy", "broken", stdin=b"Go.", status=1).err
    assert "broken cannot be loaded" in message
    assert ("It has no meta.json with a lang" in message) == ("lang" not in str(meta))
