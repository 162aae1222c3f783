"""`parse` and the other commands neither overwrite nor skip users' data in silence."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from strategies import ENTRY_TEXTS, TEXTS, UD, saved, with_cell, with_rows

import srldb
from srldb.sample import SAMPLE
from srldb.text.documents import MAX_PARAGRAPH, paragraphs


def refused(cli, path, *command):
    before = Path(path).read_bytes()
    message = cli(*command, status=1).err
    assert Path(path).read_bytes() == before and "--force" in message
    cli(*command, "--force")
    assert Path(path).read_bytes() != before
    return message


@pytest.mark.parametrize(
    "text", [TEXTS["conll09"], TEXTS["up1-english"], ENTRY_TEXTS["up2-merged"], ENTRY_TEXTS["fipb"]]
)
def test_a_labelled_input_is_not_overwritten(text, trained, cli):
    Path("link.txt").symlink_to(saved(text))
    assert "has labels" in refused(cli, "corpus.txt", "parse", "link.txt", "--model", "m", "-o", "./corpus.txt")


def test_project_specific_columns_count_as_labels(trained, cli):
    path = saved(ENTRY_TEXTS["up2-merged"].replace("UP:", "GOLD:"))
    refused(cli, path, "parse", path, "--model", "m", "-o", path)


def test_labels_in_late_or_faulty_sentences_also_prevent_overwriting(trained, cli):
    path = saved(TEXTS["conllu"] * 50 + with_cell(TEXTS["up1-english"], 1, 6, "9"))
    refused(cli, path, "parse", path, "--model", "m", "-o", path, "--skip-invalid")


def test_a_labelled_file_on_standard_input_is_not_overwritten(trained):
    with saved(TEXTS["conll09"]).open() as stream:
        command = [sys.executable, "-m", "srldb_cli", "parse", "-", "--model", "m", "-o", "corpus.txt"]
        assert "has labels" in subprocess.run(command, stdin=stream, capture_output=True, text=True).stderr


@pytest.mark.parametrize("text", [TEXTS["conllu"], with_rows(TEXTS["conll09"], lambda row: [*row[:13], "_"])])
def test_an_unlabelled_file_is_labelled_in_place(text, trained, cli):
    path = saved(text)
    cli("parse", path, "--model", "m", "-o", path)
    assert next(srldb.read(path)).predicates[0].sense


def test_the_syntax_and_the_model_are_not_overwritten(trained, cli):
    trained.export_model("m", "m.srlmodel")
    command = "parse", saved(ENTRY_TEXTS["up2-stand-off"]), "--syntax", saved(UD, "ud.txt"), "--model", "m.srlmodel"
    assert "the --syntax file" in refused(cli, "ud.txt", *command, "-o", "ud.txt")
    saved(UD, "ud.txt")
    assert "the model itself" in refused(cli, "m.srlmodel", *command, "-o", "m.srlmodel")


@pytest.mark.parametrize(
    "command",
    [
        ["parse", "sample-dev", "--model", "m"],
        ["export", "sample"],
        ["model", "export", "m"],
        ["report", 1],
        ["sql", "FROM runs"],
    ],
    ids=lambda command: command[0],
)
def test_no_command_overwrites_a_store(command, trained, cli):
    assert "is a store" in refused(cli, "other", *command, "-o", shutil.copy(trained.path, "other"))
    cli(*command, "-o", "other")  # now an ordinary file
    assert "the store itself" in cli(*command, "-o", trained.path, "--force", status=1).err


def test_a_file_in_an_output_folder_is_checked_too(trained, cli):
    Path("out").mkdir()
    shutil.copy(trained.path, "out/corpus.txt")
    refused(cli, "out/corpus.txt", "parse", saved(TEXTS["conllu"]), "--model", "m", "-o", "out")


def test_a_corpus_is_saved_though_the_pipe_closes(trained):
    saved(SAMPLE.read_text() * 10)
    command = f"{sys.executable} -m srldb_cli parse corpus.txt --model m -o - --save-as c --jobs 1 | head -1"
    subprocess.run(["bash", "-o", "pipefail", "-c", command], check=True)
    assert trained.corpus("c").sentences == 1600


def test_linked_folders_are_read_once(trained, cli):
    for folder in ("in/real", "elsewhere"):
        Path(folder).mkdir(parents=True)
        saved(TEXTS["conllu"], f"{folder}/a.conllu")
    for link, target in {"in/linked": "../elsewhere", "in/again": "real", "elsewhere/back": "../in"}.items():
        Path(link).symlink_to(target)
    finished = cli("parse", "in", "--model", "m", "-o", "out")
    assert sorted(map(str, Path("out").rglob("*.conllu"))) == ["out/linked/a.conllu", "out/real/a.conllu"]
    assert "Skipped the link in/again" in finished.err and "Skipped the link in/linked/back" in finished.err


def test_cutting_a_paragraph_is_warned_of(caplog):
    list(paragraphs(["word " * (MAX_PARAGRAPH // 5)], "news.txt"))
    assert not caplog.records
    parts = list(paragraphs(["Title\n\n" + "word " * (MAX_PARAGRAPH // 4)], "news.txt"))
    assert (
        f"news.txt, line 3: a paragraph of over 16,000 characters was cut at character {parts[2].start}" in caplog.text
    )


def test_one_sentence_is_singular(trained, cli):
    assert "Labelled 1 sentence:" in cli("parse", saved(TEXTS["conllu"]), "--model", "m").err
