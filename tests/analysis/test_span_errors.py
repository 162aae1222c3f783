import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from span_corpora import GOLD, SYSTEM, up2

import srldb


@pytest.fixture(scope="module")
def runs_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    store = srldb.open(folder / "srl.duckdb")
    with chdir(folder):
        gold = up2("gold.conllup", GOLD, "A1:1-3 C-A1:6-8")
        store.save_score(gold, up2("system.conllup", SYSTEM, "A1:1-3 A2:5-5"))
        store.save_score(gold, up2("better.conllup", GOLD.replace("6-8", "7-8"), "A1:1-3 C-A1:6-8"))
        store.save_score(up2("heads.conllup", "A0:3"), up2("other.conllup", SYSTEM))
    return store.path


@pytest.fixture
def runs(store, runs_file):
    """Run 1 has every kind of span error, run 2 has one boundary error, and run 3 is on a corpus without spans."""
    shutil.copy(runs_file, store.path)
    return store


@pytest.mark.parametrize("run", [1, 2])
def test_span_errors_add_up_to_the_span_scores(runs, run):
    ((gold, predicted, correct),) = runs.sql(
        "SELECT scores->>'span_gold', scores->>'span_predicted', scores->>'span_correct' FROM runs WHERE run = ?", [run]
    )
    query = "SELECT count(gold), count(predicted) FROM span_errors WHERE run = ?"
    assert runs.sql(query, [run]) == [(int(gold) - int(correct), int(predicted) - int(correct))]


def test_the_summary_counts_each_kind_and_what_correcting_it_gains(runs):
    summary = runs.errors(1, unit="span")
    assert dict(map(dict.values, summary.kinds)) == {"boundary": 2, "label": 1, "missed": 1, "spurious": 1}
    assert [each["span_f1"] for each in summary.fixes] == pytest.approx([20, 40, 80, 800 / 9, 100])
    assert sum(each["errors"] for each in summary.fixes) == summary.errors


def test_examples_mark_every_piece_of_the_gold_phrase(runs):
    (example,) = runs.errors(1, unit="span", kind="boundary", where="span_errors.gold_text LIKE '%key'").examples
    assert example["marked"] == "[The old man] *gave* Ann [a red key] today"


@pytest.mark.parametrize("by", ["label", "predicate_pos", "lemma", "sentence_length", "lemma_frequency"])
def test_the_groups_of_a_breakdown_add_up_to_the_span_scores(runs, by):
    groups = runs.breakdown(1, by, unit="span")
    assert [sum(each[name] for each in groups) for name in ("gold", "predicted", "correct")] == [5, 5, 1]


def test_a_breakdown_can_be_limited_to_one_label(runs):
    assert [row[:4] for row in runs.breakdown(1, "lemma", label="A2", unit="span")] == [("gave", 1, 1, 0)]


def test_compare_tests_span_scores_and_lists_the_errors_of_the_unit(runs):
    heads, spans = (runs.compare(1, 2, resamples=50, unit=unit) for unit in (None, "span"))
    assert (heads.unit, heads.broken, heads.span_f1[:3]) == ("head", 0, (20, 80, 60))
    assert (spans.fixed, [each["predicted_text"] for each in spans.broken_examples]) == (5, ["red key"])
    assert {each["label"]: each["delta"] for each in spans.labels}["A0"] == 100
    assert runs.compare(3, 3, resamples=10).span_f1 is None


def test_head_is_the_default_where_the_corpus_has_heads(runs):
    assert runs.errors(1).unit == "head"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("errors 3 --unit span", "'heads' has no gold spans"),
        ("errors 3 --unit span --by label", "Run 3 has no span scores"),
        ("compare 3 3 --unit span", "Run 3 has no span scores"),
        ("report 3 --unit span -o report.html", "Run 3 has no span scores"),
        ("errors 1 --kind boundary", "needs --unit span"),
        ("errors 1 --unit span --kind sense", "needs --unit head"),
        ("errors 1 --unit span --by path", "needs --unit head"),
    ],
)
def test_what_makes_no_sense_for_the_unit_is_refused(runs, cli, command, message):
    assert message in cli(*command.split(), status=1).err


def test_an_unknown_unit_is_refused(runs):
    with pytest.raises(srldb.SrldbError, match="unit"):
        runs.errors(1, unit="word")


def test_the_commands_show_phrases(runs, cli):
    assert "gold A0 [The old man], predicted A0 [old man]" in cli("errors", 1, "--unit", "span").out
    assert "The difference in SpanF1" in cli("compare", 1, 2, "--unit", "span", "--resamples", 10).out
    assert cli("compare", 1, 2, "--resamples", 10, "--json").json["span_f1"]["delta"] == 60


def test_the_report_draws_phrases_and_its_queries_are_on_the_span_views(runs):
    runs.report(1, 2, output="report.html", unit="span")
    page = Path("report.html").read_text()
    for part in ('--c:2;--w:6" class="phrase"', ">C-A1<", '<option value="boundary">', "FROM span_breakdowns"):
        assert part in page
    assert "Dependency path" not in page
