import duckdb
import pytest
from span_corpora import GOLD, SYSTEM, up2

import srldb
from srldb.corpus.spans import with_phrases
from srldb.sample import SAMPLE


@pytest.fixture
def run(store):
    gold = up2("gold.conllup", GOLD, "A0:3", "A1:1-3 C-A1:6-8")
    return store.save_score(gold, up2("system.conllup", SYSTEM, SYSTEM, "A1:1-3 A2:5-5"))


def test_span_errors_show_both_phrases(store, run):
    query = "SELECT sentence, kind, gold, predicted, gold_text, predicted_text FROM span_errors ORDER BY ALL"
    assert store.sql(query) == [
        (1, "boundary", "A0", "A0", "The old man", "old man"),
        (1, "label", "A2", "A3", "Ann", "Ann"),
        (1, "missed", "AM-TMP", None, "today", None),
        (3, "boundary", "A1", "A1", "The old man ... a red key", "The old man"),
        (3, "spurious", None, "A2", None, "Ann"),
    ]


def test_runs_have_span_scores_only_where_gold_has_spans(store, run, cli):
    store.save_score(up2("heads.conllup", "A0:3"), up2("other.conllup", SYSTEM))
    assert store.sql("SELECT span_f1, span_precision, span_recall FROM runs ORDER BY run") == [(20,) * 3, (None,) * 3]
    assert [each["span_f1"] for each in cli("runs", "--json").json] == [20, None]
    assert "SpanF1" in cli("runs").out
    assert "SpanF1" not in cli("runs", "--corpus", "heads").out


def test_span_outcomes_are_kept_by_copies_and_removed_with_their_run(store, run):
    store.compact()
    assert store.check().problems == []
    assert len(srldb.open(store.backup()).sql("FROM span_errors")) == 5
    store.remove_corpus("gold", force=True)
    assert store.sql("FROM stored_span_outcomes") == []


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("DELETE FROM stored_span_outcomes WHERE rowid = 1", "run 1 do not add up"),
        ("UPDATE stored_runs SET span_recall = 100", "run 1 do not add up"),
        ("UPDATE stored_span_outcomes SET gold_span = [[1, 99]]", "Run 1 has outcomes on words"),
        ("UPDATE stored_span_outcomes SET run_id = 7", "stored_span_outcomes, (run_id) refers to no row"),
    ],
)
def test_damage_to_span_outcomes_is_found(store, run, damage, message):
    with duckdb.connect(store.path) as connection:
        connection.execute(damage)
    assert message in "\n".join(store.check().problems)


def test_eval_and_cross_validation_score_spans_as_score_does(store):
    srldb.write(map(with_phrases, srldb.read(SAMPLE)), "spans.conllup", format="up2-merged")
    store.import_corpus("spans.conllup", "spans")
    store.split_corpus("spans", dev=0.2, test=0)
    trained = store.train("spans-train", name="m", dev="spans-dev", cv=2, reranker=False, jobs=1)
    labelled = trained.model.label(store.sentences("spans-dev"))
    assert trained.dev_run.scores.spans == srldb.score(store.sentences("spans-dev"), labelled).spans
    assert 50 < trained.cv_run.scores.span_f1 < 100
    assert store.check().problems == []
