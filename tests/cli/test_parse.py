import subprocess
import sys
from pathlib import Path

import pytest
from small_corpora import propositions, with_cells

import srldb
from srldb.sample import SAMPLE


def test_a_file_standard_input_and_a_corpus_get_the_same_labels(cli, trained):
    finished = cli("parse", SAMPLE, "--model", "m")
    assert f"m:1 (sha256 {trained.model('m').sha256})" in finished.err
    assert "Warning" not in finished.err
    assert cli("parse", "-", "--model", "m", stdin=SAMPLE.read_bytes()).out == finished.out
    assert cli("parse", "sample", "--model", "m").out == finished.out
    syntax = [[line.split("\t")[:10] for line in text.split("\n")] for text in (finished.out, SAMPLE.read_text())]
    assert syntax[0] == syntax[1]


def test_an_exported_model_labels_with_no_store(cli, trained):
    wanted = cli("parse", SAMPLE, "--model", "m").out
    cli("model", "export", "m", "-o", "m.srlmodel")
    trained.path.unlink()
    assert cli("parse", SAMPLE, "--model", "m.srlmodel").out == wanted
    assert not trained.path.exists()


def test_the_predicates_of_plain_conllu_are_found(cli, trained):
    plain = with_cells(SAMPLE, "plain.conllu", lambda cells: cells[:10])
    assert "found by the model" in cli("parse", plain, "--model", "m", "-o", "labelled.conllu").err
    assert srldb.score(SAMPLE, "labelled.conllu").unlabeled_predicates.f1 > 90
    assert "--predicates find" in cli("parse", plain, "--model", "m", "--predicates", "given").err


def test_save_as_stores_the_output_as_that_of_a_model(cli, trained):
    summary = cli("parse", "sample-dev", "--model", "m", "--save-as", "out", "-o", "out.conllu", "--json").json
    saved = trained.corpus("out")
    assert (saved.labelled_by, saved.arguments) == ("m:1", summary["arguments"])
    assert cli("export", "out").out == Path("out.conllu").read_text()
    assert "output of m:1" in cli("train", "out", "--no-reranker", "--jobs", 1).err


def test_a_submission_is_rectangular_conll09_without_comments(cli, trained):
    text = cli("parse", "sample-dev", "--model", "m", "--submission").out
    assert text.endswith("\n\n")
    for block in text.split("\n\n")[:-1]:
        rows = [line.split("\t") for line in block.split("\n")]
        assert {len(row) for row in rows} == {14 + sum(row[12] == "Y" for row in rows)}
        assert all(all(row) and row[8].isdigit() for row in rows)
    assert "conll09" in cli("parse", "sample-dev", "--model", "m", "--submission", "--format", "up1", status=1).err


def test_min_probability_trades_recall_for_precision(cli, trained):
    trained.export_corpus("sample-dev", "gold.conllu")
    for threshold in ("0", "0.85"):
        cli("parse", "gold.conllu", "--model", "m", "--min-probability", threshold, "-o", threshold)
    everything, sure = (srldb.score("gold.conllu", threshold).arguments for threshold in ("0", "0.85"))
    assert sure.precision > everything.precision
    assert sure.recall < everything.recall


def test_no_reranker_gives_the_labels_of_the_local_classifiers(cli, trained):
    cli("parse", SAMPLE, "--model", "m", "--no-reranker", "-o", "local.conllu")
    wanted = trained.model("m").label(srldb.read(SAMPLE), reranker=False)
    assert propositions(srldb.read("local.conllu")) == propositions(wanted)


@pytest.mark.parametrize(("column", "name"), [(4, "POS tags"), (7, "dependency labels")])
def test_another_annotation_scheme_gets_one_warning(cli, trained, column, name):
    other = with_cells(SAMPLE, "other.conllu", lambda cells: [*cells[:column], "ALIEN", *cells[column + 1 :]])
    messages = cli("parse", other, "--model", "m").err
    assert messages.count("Warning") == 1
    assert f"100% of the input's {name} are unknown to m:1 (such as ALIEN)" in messages


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["sample-deev"], 1, "Did you mean sample-dev"),
        (["sample", "--json"], 2, "-o FILE"),
        (["sample", "--min-probability", "80"], 2, "--min-probability"),
        (["sample", "--layer", "predicted"], 1, "--layer gold"),
        (["sample", "--expect-sha256", "0" * 8], 1, "not the expected"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_labelled(cli, trained, arguments, status, message):
    finished = cli("parse", "--model", "m", *arguments, status=status)
    assert message in finished.err
    assert finished.out == ""


def test_labelling_with_a_model_file_imports_no_library_that_it_does_not_use(trained, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")  # which hides pandas
    trained.model("m").save("m.srlmodel")
    command = [sys.executable, "-X", "importtime", "-m", "srldb_cli", "parse", SAMPLE, "--model", "m.srlmodel"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "duckdb" in imported and "sqlalchemy" not in imported and "pandas." not in imported
