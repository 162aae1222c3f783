"""Scores that would mislead come with a warning or a flag."""

import lzma
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from strategies import TEXTS, saved, with_cell, with_rows

import srldb

RELEASE = Path(__file__).parents[1] / "fixtures/0.1-full"
CONLL09 = TEXTS["conll09"]


@pytest.mark.parametrize("column", ["upos", "lemma", "feats"])
def test_a_column_that_the_input_lacks_is_warned_of(trained, column, caplog):
    sentences, model = list(trained.sentences("sample-dev")), trained.model("m")
    model.label(sentences)
    assert not caplog.records
    bare = [replace(each, gold=each.gold._replace(**{column: [None] * len(each)})) for each in sentences]
    srldb.write(bare, "bare.conllu")
    trained.add_corpus(bare, "bare")
    for use in (
        lambda: model.label(bare),
        lambda: trained.evaluate("m", "bare"),
        lambda: trained.parse("bare.conllu", "m", "out.txt"),
    ):
        caplog.clear()
        use()
        assert caplog.text.count(f"The input has no {column.upper()}, which m:1 learnt from") == 1


def test_a_column_that_training_lacked_is_not_missed(trained, caplog):
    trained.export_corpus("sample-train", "train.txt", "conll09")
    trained.import_corpus("train.txt", "bare")
    trained.train("bare", reranker=False, jobs=1).model.label(srldb.read("train.txt"))
    assert "The input has no" not in caplog.text


@pytest.mark.parametrize("name", ["softmax", "crf"])
def test_a_released_model_misses_upos_too(name, caplog):
    srldb.write(srldb.read(RELEASE / "sample.conllu"), "bare.txt", "conll09")
    srldb.load_model(RELEASE / f"{name}.srlmodel").label(srldb.read("bare.txt"))
    assert "The input has no UPOS" in caplog.text and "no LEMMA" not in caplog.text


def test_a_run_counts_the_sentences_that_the_model_was_trained_on(trained, cli):
    subset = trained.subset_corpus("sample-train", "some", "sentence <= 20")
    trained.export_model("m", "m.srlmodel")
    size = trained.corpus("sample-train").sentences
    trained.remove_corpus("sample-train")
    finished = cli("eval", "m.srlmodel", subset.name)
    assert "20 sentences seen in training" in finished.out and "trained on 20 of the 20 sentences" in finished.err
    assert trained.evaluate("m", "sample").settings.training_overlap == size
    rows = trained.sql("SELECT training_overlap, on_training_data FROM runs ORDER BY run")
    assert rows == [(0, False), (20, False), (size, False)]


@pytest.mark.slow
def test_the_overlap_of_a_released_model_needs_its_corpus(store):
    store.path.write_bytes(lzma.decompress((RELEASE / "store.duckdb.xz").read_bytes()))
    store.upgrade()
    assert store.evaluate("thesis", "sample").settings.training_overlap == store.corpus("sample-train").sentences
    store.remove_corpus("sample-train", force=True)
    assert store.evaluate("thesis", "sample").settings.training_overlap is None


def test_a_run_on_a_models_output_is_flagged(trained, cli):
    cli("parse", "sample-dev", "--model", "m", "--save-as", "own", "-o", "own.txt")
    assert "agreement with that model, not accuracy" in cli("eval", "m", "own").err
    assert "AGAINST THE OUTPUT OF m:1" in cli("runs").out
    cli("import", "own.txt", "--name", "imported")
    assert "the model's own output?" in cli("eval", "m", "imported").err


def test_labels_in_two_spellings_are_warned_of(trained, cli):
    trained.export_corpus("sample-dev", "long.txt")
    saved(Path("long.txt").read_text().replace("ARG", "A"), "short.txt")
    saved(Path("long.txt").read_text().replace("ARG", "ROLE"), "other.txt")
    assert "gold has A1 where the system has ARG1" in cli("score", "short.txt", "long.txt").err
    assert "two different label sets" in cli("score", "other.txt", "long.txt").err
    assert not cli("score", "long.txt", "long.txt").err


def test_las_is_not_shown_for_gold_trees_but_is_stored(trained, cli):
    assert "LAS n/a" in cli("eval", "m", "sample-dev").out
    assert "n/a" in cli("runs").out and "100.00" not in cli("runs").out
    assert [row["las"] for row in cli("runs", "--json").json] == [100, 100]
    trained.report(1, output="report.html")
    assert "LAS" not in Path("report.html").read_text()


@pytest.mark.parametrize("padding", [[], ["_", "_"]])
def test_a_mark_without_a_sense_has_no_label_column_as_in_eval09(padding, caplog):
    system = with_rows(with_cell(CONLL09, 2, 13, "_"), lambda row: [*row[:14], row[15], *padding])
    scores = srldb.score(saved(CONLL09, "gold.txt"), saved(system))
    assert (scores.predicates.predicted, scores.arguments.predicted, scores.arguments.correct) == (1, 1, 1)
    assert not caplog.records


def test_where_it_has_one_the_difference_from_eval09_is_stated(caplog):
    scores = srldb.score(saved(CONLL09, "gold.txt"), saved(with_cell(CONLL09, 2, 13, "_")))
    assert scores.arguments.correct == 1 and "eval09.pl would give that column" in caplog.text


def test_a_systems_tree_may_have_cycles_and_a_gold_one_may_not(store):
    gold, system = saved(CONLL09, "gold.txt"), saved(with_cell(CONLL09, 2, 8, "3"))
    scores = srldb.score(gold, system)
    assert (scores.sem_f1, round(scores.las, 2)) == (100, 66.67)
    assert store.save_score(gold, system).scores == scores and store.check().ok
    with pytest.raises(srldb.FormatError, match="cycle"):
        srldb.score(system, gold)


def test_a_submission_has_no_white_space_within_cells(trained, cli):
    gold = saved(CONLL09.replace("Cats", "New York").replace("\tcats", "\ta\u00a0b").replace("\ttry\t", "\ttry on\t"))
    assert "eval09.pl would split" in cli("parse", gold, "--model", "m", "--submission", "-o", "out.txt").err
    assert {len(line.split()) for line in Path("out.txt").read_text().splitlines() if line} == {16}
    assert srldb.score(gold, "out.txt").unlabeled_predicates.correct == 2


@pytest.mark.parametrize("number", [np.int64, np.int32, np.float64])
def test_a_number_from_a_data_frame_names_a_run(trained, number):
    run = number(1)
    assert trained.errors(run) == trained.errors(1)
    assert trained.breakdown(run, "label") == trained.breakdown(1, "label")
    assert trained.compare(run, run, resamples=10).fixed == 0
    assert trained.explain(run, number(1), number(3), number(2)) == trained.explain(1, 1, 3, 2)
    trained.report(run, output="report.html")
    assert len(trained.sql("FROM runs WHERE run = ?", [run])) == len(trained.runs(limit=run)) == 1
    with pytest.raises(srldb.SrldbError, match="whole numbers"):
        trained.errors(1.5)
