import pytest

from srldb import SrldbError


def test_each_stage_gets_one_template_even_when_the_budget_is_spent(select, caplog):
    caplog.set_level("INFO", "srldb")
    selected = select(stages=["ai", "ac"], budget=0)
    assert [(step.stage, step.template) for step in selected.chosen] == [("ai", "ArgDeprel"), ("ac", "ArgDeprel")]
    assert "Time ran out for ac in round 2" in caplog.text


def test_a_starting_set_is_extended_and_its_templates_are_not_tried_again(select, store):
    few = select("few", "planted", pool="ArgPOS").feature_set
    selected = select("more", "planted", start="few", pool="ArgPOS,ArgDeprel,PredPOS")
    assert selected.feature_set.templates == few.templates | {"ac": {"*": ["ArgPOS", "ArgDeprel+PredPOS"]}}
    assert "ArgPOS" not in {step.template for step in selected.steps}
    assert store.feature_set("few") == few


def test_each_pos_group_gets_a_separate_search(select):
    # Where the predicate's tag is fixed, the relation alone says what the planted pair says.
    selected = select(corpus="planted", pos=["V0", "V1"], pool="ArgPOS,ArgDeprel")
    groups = {pos: set(names) for pos, names in selected.feature_set.templates["ac"].items()}
    assert groups == {"V0": {"ArgPOS", "ArgDeprel"}, "V1": {"ArgPOS", "ArgDeprel"}}
    assert {step.predicate_pos: step.score for step in selected.chosen} == {"V0": 100, "V1": 100}


def test_pos_leaves_the_other_groups_of_the_start_as_they_are(select, store):
    selected, start = select(start="thesis-en", pos=["VB"]), store.feature_set("thesis-en").templates["ac"]
    assert {step.predicate_pos for step in selected.steps} == {"VB"}
    assert selected.feature_set.templates["ac"] == start | {"VB": start["V"] + [s.template for s in selected.chosen]}


def test_a_group_of_the_start_that_the_corpus_lacks_is_kept_with_a_warning(select, store, caplog):
    selected = select(corpus="planted", start="thesis-en", pool="PredWord")
    assert selected.feature_set.templates["ac"]["N"] == store.feature_set("thesis-en").templates["ac"]["N"]
    assert "too few predicates for ac/N" in caplog.text


def test_pi_is_selected_from_the_predicate_templates(select, store, caplog):
    selected = select(corpus="planted", stages="pi", pool="PredDeprel,PredFeats,ArgPOS")
    assert selected.feature_set.templates == store.feature_set("default").templates | {"pi": {"*": ["PredDeprel"]}}
    assert selected.chosen[0].score == 100
    assert "The search of pi cannot use ArgPOS" in caplog.text


@pytest.mark.parametrize("start", ["default", "thesis-de"])
def test_the_reranker_is_selected_from_global_features_and_their_pairs(select, store, start):
    selected = select(stages="reranker", start=start, pool="RepeatedLabels,Voice")
    first = store.feature_set(start).templates_or_default("reranker")["*"]
    assert {step.template for step in selected.steps} == {"RepeatedLabels", "RepeatedLabels+Voice"} - set(first)
    assert all(50 < step.score < 100 for step in selected.steps)
    assert selected.feature_set.union("reranker") == first + [step.template for step in selected.chosen]


@pytest.mark.slow
def test_a_users_template_is_in_the_whole_pool_and_the_printed_set_trains(select, store, cli):
    cli("features", "define", "Agrees", "--sql", "right(arg.deprel, 1) = right(pred.pos, 1)")
    shown = cli("features", "select", "planted", "--name", "s", "--stage", "ac", "--budget", 0, "--jobs", 1).out
    assert "gain" in shown and "--features s" in shown
    cli("features", "select", "planted", "--name", "t", "--stage", "ac", "--start", "s", "--jobs", 1)
    assert set(store.feature_set("t").union("ac")) == {"ArgPOS", "Agrees"}
    assert store.train("planted", features="t", dev="planted", reranker=False, jobs=1).run.scores.arg_f1 == 100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "default"}, "exists, and feature sets cannot be modified"),
        ({"stages": "acc"}, "Did you mean ac"),
        ({"method": "fast"}, "no method 'fast'"),
        ({"folds": 1}, "at least 2 folds"),
        ({"folds": 500}, "too small to select on"),
        ({"budget": -1}, "number of seconds"),
        ({"pos": ["ZZ"]}, "too few predicates for ac/ZZ"),
        ({"pool": "ArgPoss"}, "Did you mean ArgPOS"),
        ({"pool": "ArgPOS", "stages": "pd"}, "pd cannot use any template"),
        ({"pool": "CoreOrder+ArgPOS", "stages": "reranker"}, "joins a feature of the whole proposition"),
        ({"start": "tosik-1", "stages": "reranker"}, "has no reranker"),
    ],
)
def test_a_faulty_request_is_refused_and_stores_nothing(select, store, options, message):
    with pytest.raises(SrldbError, match=message):
        select(**options)
    assert "s" not in store.feature_sets()
    assert not store.sql("FROM selection_steps")
