from collections import Counter

import pytest
from small_corpora import SLEEPS, conll09, with_cells

import srldb
from srldb.sample import SAMPLE


@pytest.mark.parametrize("predicates", ["given", "find"])
def test_the_errors_of_a_run_add_up_to_its_scores(trained, predicates):
    trained.add_corpus(list(srldb.read(SAMPLE))[::8], "few")
    trained.train("few", reranker=False, jobs=1)
    run = trained.evaluate("few", "sample", predicates=predicates)
    kinds = Counter(row.kind for row in trained.sql("SELECT kind FROM errors WHERE run = ?", [run.id]))
    arguments, senses = run.scores.arguments, run.scores.predicates
    assert kinds.keys() >= {"sense", "missed", "label"}
    assert ("missed_predicate" in kinds) == (predicates == "find")
    assert arguments.gold - arguments.correct == kinds["missed"] + kinds["label"]
    assert arguments.predicted - arguments.correct == kinds["spurious"] + kinds["label"]
    assert senses.gold - senses.correct == kinds["sense"] + kinds["missed_predicate"]
    assert senses.predicted - senses.correct == kinds["sense"] + kinds["spurious_predicate"]
    by_label = trained.sql("SELECT * EXCLUDE (run) FROM label_scores WHERE run = ?", [run.id]).dicts()
    assert {row.pop("label"): row for row in by_label} == {
        label: pytest.approx(counts.as_dict()) for label, counts in run.scores.labels.items()
    }


def test_a_stored_pool_holds_the_prediction_and_its_rivals(trained):
    assert trained.sql("FROM pools") == []
    run = trained.evaluate("m", "sample-dev", store_pool=True)
    pools = trained.sql(
        """SELECT count(*) AS size, sum(p_local) AS local, sum(p_final) AS final, list(rank) FILTER (chosen) AS chosen
        FROM pools GROUP BY sentence, predicate"""
    )
    assert len(pools) == run.scores.predicates.gold
    assert 1 < max(pool.size for pool in pools) <= 16
    for pool in pools:
        assert (pool.local, pool.final, pool.chosen) == (pytest.approx(1), pytest.approx(1), [1])
    chosen = trained.sql("SELECT sentence, predicate, unnest(arguments), unnest(labels) FROM pools WHERE chosen")
    predicted = trained.sql("SELECT sentence, predicate, argument, label FROM predictions WHERE run = 1 AND argument")
    assert sorted(chosen) == sorted(predicted)


def test_a_run_tells_which_arguments_pruning_lost(store, data):
    sentences = list(srldb.read(data / "up1/de-up-dev.conllu"))
    store.add_corpus(sentences, "de")
    store.train("de", features="thesis-de", pruning="learnt", reranker=False, jobs=1)

    def punctuation_as_arguments(cells):
        return [*cells[:10], *(["A0"] * len(cells[10:]) if cells[7] == "punct" else cells[10:])]

    srldb.write(sentences[:50], "few.conllu")
    store.import_corpus(with_cells("few.conllu", "odd.conllu", punctuation_as_arguments))
    run = store.evaluate("de", "odd")
    assert run.settings.pruned > 0
    assert store.sql("SELECT kind, count(*) FROM errors WHERE lost_at = 'pruning' GROUP BY ALL") == [
        ("missed", run.settings.pruned)
    ]


@pytest.mark.parametrize("name", ["m", "elsewhere"])
def test_a_model_from_another_store_is_not_taken_for_one_of_this(trained, name):
    other = srldb.open("other.duckdb")
    other.import_corpus(conll09("one.txt", SLEEPS))
    foreign = other.train(name=name, jobs=1).model
    trained.evaluate(foreign, "sample-dev")
    assert trained.sql("SELECT model, version, sha256 FROM runs WHERE run = 2") == [(name, None, foreign.sha256)]
    assert trained.describe_model(foreign)["sha256"] == foreign.sha256
    trained.remove_model("m:1", force=True)
    assert trained.sql("SELECT run FROM runs") == [(2,)]


def test_a_corpus_without_answers_cannot_be_scored_against(trained):
    trained.import_corpus(with_cells(SAMPLE, "plain.conllu", lambda cells: cells[:10]))
    with pytest.raises(srldb.SrldbError, match="score against"):
        trained.evaluate("m", "plain")
