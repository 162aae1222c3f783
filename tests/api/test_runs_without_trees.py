"""Runs on a corpus that has spans and no trees, and runs of a system that reads words and gives spans."""

import re
import shutil
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from span_corpora import GOLD, SYSTEM, bracketed, proposition, up2

import srldb
from srldb.corpus.columns import Semantics
from srldb.scoring.scores import Counts
from srldb.systems import registry
from srldb.systems.protocol import Labelling


@dataclass(frozen=True)
class Options:
    pass


@dataclass(frozen=True)
class Fixed:
    """Gives every predicate the phrases of SYSTEM, each on its first token. It finds "gave", and wrongly "today"."""

    needs = frozenset(["words"])
    gives = frozenset(["predicates", "senses", "spans"])

    options: Options

    def label(self, batch, decoding):
        syntax, predicates, phrases = batch.syntax, batch.predicates, proposition(SYSTEM).arguments
        if predicates is None:
            predicates = np.flatnonzero(np.isin(syntax.words["form"].to_pylist(), ["gave", "today"]))
        owner = np.arange(len(predicates)).repeat(len(phrases))
        span = np.tile([each.span for each in phrases], (len(predicates), 1))
        first = syntax.word(syntax.sentence[predicates[owner]], span[:, 0])
        labels = np.array([each.label for each in phrases] * len(predicates), object)
        senses = np.full(len(predicates), "give.01", object)
        return Labelling(Semantics(predicates, senses, owner, first, labels, None, np.full(len(owner), 0.95), span))


class FixedTrainer:
    def __init__(self, options, library):
        pass

    def train(self, data, dev, workers):
        return Fixed(Options())


@pytest.fixture(scope="module")
def registered():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registry, "KINDS", dict(registry.KINDS))
        registry.register("fixed", system=f"{__name__}:Fixed", trainer=f"{__name__}:FixedTrainer")
        yield


@pytest.fixture(scope="module")
def runs_file(tmp_path_factory, registered):
    folder = tmp_path_factory.mktemp("runs")
    store = srldb.open(folder / "srl.duckdb")
    with chdir(folder):
        gold = bracketed("gold.txt", GOLD, GOLD, layout="conll2012")
        gold.write_text(gold.read_text().replace("Ann", "Bo", 1))  # sentences with the same words share a fold
        store.import_corpus(gold, "brackets")
        store.import_corpus(up2("trees.conllup", GOLD), "trees")
        store.train("brackets", name="fixed", system="fixed", dev="brackets", cv=2, jobs=1)
        store.evaluate("fixed", "brackets", predicates="find")
        store.evaluate("fixed", "trees")
        store.save_score(gold, bracketed("system.txt", GOLD, SYSTEM, layout="props"))
    return store.path


@pytest.fixture
def runs(store, runs_file):
    """Runs 1 to 3 are on brackets: dev, cross-validation, finding predicates. Run 4 is on trees, and 5 of a file."""
    shutil.copy(runs_file, store.path)
    return store


def test_each_run_has_span_scores(runs):
    expected = [Counts(8, 6, 2), Counts(8, 6, 2), Counts(8, 12, 2), Counts(4, 3, 1), Counts(8, 7, 5)]
    assert [row.span_f1 for row in runs.runs()] == pytest.approx([each.f1 for each in expected])
    assert runs.check().problems == []


def test_heads_come_from_the_tree_if_there_is_one_and_are_first_tokens_otherwise(runs):
    query = "SELECT arg_form FROM outcomes WHERE run = ? AND sentence = 1 AND predicted LIKE 'A_' ORDER BY argument"
    assert runs.sql(query, [4]) == [("man",), ("Ann",), ("key",)]
    assert runs.sql(query, [1]) == [("old",), ("Bo",), ("a",)]


def test_span_is_the_default_unit_only_without_trees(runs):
    assert [runs.errors(1).unit, runs.compare(1, 5, resamples=10).unit, runs.errors(4).unit] == ["span", "span", "head"]


def test_the_lemma_of_a_bracket_file_comes_from_its_sense(runs):
    assert [row[:4] for row in runs.breakdown(1, "lemma")] == [("give", 8, 6, 2)]


def test_suspects_leave_out_boundary_errors(runs):
    assert runs.errors(2, suspects=True).kinds == [{"kind": "label", "errors": 2}]


@pytest.mark.parametrize("prefix", ["", "span_"])
def test_every_error_view_has_rows_for_every_run(runs, prefix):
    for view in ("outcomes", "errors", "breakdowns", "fixes"):
        assert {row.run for row in runs.sql(f"FROM {prefix}{view}")} == {1, 2, 3, 4, 5}


@pytest.mark.parametrize("unit", ["head", "span"])
def test_the_commands_work_in_either_unit(runs, cli, unit):
    assert "spurious" in cli("errors", 3, "--unit", unit).out
    assert "AM-TMP" in cli("errors", 3, "--unit", unit, "--by", "label").out
    assert "B made" in cli("compare", 1, 3, "--unit", unit, "--resamples", 10).out
    for numbers in ([3, 5], [4]):
        cli("report", *numbers, "--unit", unit, "-o", "report.html", "--force")
        assert re.search('<em class="missed"[^>]*>AM-TMP</em>', Path("report.html").read_text())


def test_brackets_without_senses_can_be_saved_and_compared(runs):
    gold, system = (bracketed(name, [proposition(each, sense=None)]) for name, each in [("a", GOLD), ("b", SYSTEM)])
    a, b = runs.save_score(gold, system), runs.save_score(gold, gold)
    assert runs.compare(a.id, b.id, resamples=10).fixed == 3
