from functools import partial
from itertools import combinations

import numpy as np
import pytest

from srldb.api.features import StoredFeatures
from srldb.features.templates import built_in_templates
from srldb.systems.linear.options import Options, default_cost
from srldb.systems.linear.pipeline import argument_classification
from srldb.systems.linear.selection import backward
from srldb.systems.linear.selection.candidates import candidates, pool_names
from srldb.systems.linear.training import folds
from srldb.systems.linear.training.training_set import TrainingSet
from srldb.systems.training import TrainingData

POOL = ["ArgDeprel", "ArgPOS", "Position", "PredLemma"]


def reference_search(store, count):
    """Algorithm 1 of the thesis for ac, as (round, template, score, chosen) of each trial."""
    corpus = store.corpus("sample-train")
    instances, _ = StoredFeatures(store._workspace, corpus, "gold").read_or_extract([*POOL, "PredPOS"])
    data = TrainingSet.combining(TrainingData.of(*store._workspace.columns(corpus, "gold"), 0), instances)
    examples = argument_classification.examples(data)

    def score(templates):
        right = []
        for training, held_out in folds.split(data, count or 5)[: count or 1]:
            options = Options(c_ac=default_cost("svm", "ac", len(templates)))
            (stage,) = examples.fits({"*": templates}, [(training, options)]).run()
            labels = np.array(stage.labels)[stage.scores(instances, held_out.arguments).argmax(axis=1)]
            right += list(labels == held_out.gold.label)
        return round(100 * np.mean(right), 6)

    chosen, trials, step = [], [], 0
    for phase in (POOL, ["+".join(pair) for pair in combinations(POOL, 2)]):
        while left := sorted(set(phase) - set(chosen)):
            step += 1
            scores = {name: score([*chosen, name]) for name in left}
            best = max(left, key=scores.get)
            helps = scores[best] > score(chosen) + 0.01
            trials += [(step, name, scores[name], helps and name == best) for name in left]
            if not helps:
                break
            chosen.append(best)
    return chosen, trials


@pytest.mark.parametrize("count", [None, 2])
def test_exact_equals_a_plain_search(select, store, count):
    selected = select(method="exact", pool=POOL, folds=count)
    chosen, trials = reference_search(store, count)
    assert len(chosen) > 1
    assert selected.feature_set.templates["ac"] == {"*": chosen}
    stored = store.sql("SELECT step, template, score, chosen FROM selection_steps ORDER BY ALL")
    assert [*map(tuple, stored)] == trials


def test_both_methods_find_the_planted_single_and_pair_and_no_noise(select):
    pool = "ArgPOS,ArgDeprel,PredPOS,ArgWord,ArgLemma,PredWord"
    exact, screened = (select(method, "planted", method=method, pool=pool) for method in ("exact", "screened"))
    for selected in (exact, screened):
        assert selected.feature_set.templates["ac"] == {"*": ["ArgPOS", "ArgDeprel+PredPOS"]}
        assert selected.chosen[-1].score == 100
    assert len(screened.steps) < len(exact.steps)
    assert {(s.step, s.template, s.score) for s in screened.steps} < {
        (s.step, s.template, s.score) for s in exact.steps
    }


@pytest.mark.slow
def test_the_result_does_not_depend_on_the_number_of_jobs(select):
    assert select("one", jobs=1).steps == select("two", jobs=2).steps


def offered(stage, pool):
    return candidates(stage, pool_names(pool, built_in_templates()), built_in_templates())


def test_the_thesis_pool_has_all_pairs_but_those_of_two_feats_templates():
    pool = offered("ac", "thesis")
    feats = [name for name in pool["singles"] if name.endswith("Feats")]
    assert len(pool["singles"]) == 32
    assert len(pool["pairs"]) == 32 * 31 // 2 - len(feats) * (len(feats) - 1) // 2


def test_a_conjunction_is_offered_once_and_has_no_part_twice():
    assert offered("ac", "Position + ArgPOS, ArgPOS+Position, ArgPOS, Voice") == {
        "singles": ["ArgPOS", "ArgPOS+Position", "Voice"],
        "pairs": ["ArgPOS+Voice", "ArgPOS+Position+Voice"],
    }
    assert offered("reranker", "CoreOrder+Voice,Voice,ArgPOS") == {"singles": ["CoreOrder+Voice"], "pairs": []}


def test_pd_is_offered_neither_argument_templates_nor_the_sense():
    assert offered("pd", "ArgPOS,Sense,PredPOS,CoreOrder") == {"singles": ["PredPOS"], "pairs": []}


PLANTED = ["ArgWord", "ArgPOS", "PredWord", "ArgDeprel+PredPOS", "ArgDeprel+PredPOS+Position"]


@pytest.fixture
def eliminate(select, store, monkeypatch):
    monkeypatch.setattr(folds, "ENOUGH_PREDICATES", 100)
    default = store.feature_set("default").union("ac")
    store.derive_feature_set(
        "default", "wide", add=[f"ac:{each}" for each in PLANTED], drop=[f"ac:{each}" for each in default]
    )
    return partial(select, corpus="planted", start="wide", pool="all", backward=True, template_cost=0.5)


def test_going_backward_drops_noise_and_one_of_two_templates_that_say_the_same(eliminate, store):
    exact, screened = (eliminate(method, method=method) for method in ("exact", "screened"))
    for selected in (exact, screened):
        assert selected.feature_set.union("ac") in (["ArgPOS", each] for each in PLANTED[3:])
        assert selected.feature_set.union("ai") == store.feature_set("default").union("ai")
        assert all(step.gain < 0.5 for step in selected.chosen)
    assert len(screened.steps) < len(exact.steps) == 5 + 4 + 3 + 2
    assert [*map(tuple, store.sql("SELECT DISTINCT phase FROM selection_steps"))] == [("removal",)]


def test_the_last_template_stays_at_any_cost(eliminate):
    assert len(eliminate(template_cost=100).feature_set.union("ac")) == 1


def test_a_template_that_one_of_several_corpora_needs_stays(eliminate):
    alone, both = eliminate("alone"), eliminate("both", corpus=["planted", "sample-train"])
    assert "ArgWord" in set(both.feature_set.union("ac")) - set(alone.feature_set.union("ac"))


@pytest.mark.slow
def test_a_backward_search_resumes_with_the_same_trials(eliminate):
    def stop(task, *_):
        if "round 3" in task:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        eliminate("stopped", progress=stop)
    assert eliminate("stopped").steps == eliminate("whole").steps


@pytest.mark.parametrize("stage", ["pi", "pd", "ai", "reranker"])
@pytest.mark.slow
def test_every_stage_can_go_backward(select, store, stage, monkeypatch):
    monkeypatch.setattr(folds, "ENOUGH_PREDICATES", 1)
    names = store.feature_set("default").union(stage)
    store.derive_feature_set("default", "three", drop=[f"{stage}:{each}" for each in names[3:]])
    selected = select(stages=stage, start="three", pool="all", backward=True, template_cost=100)
    assert len(selected.feature_set.union(stage)) == 1
    assert all(50 < step.score < 100 for step in selected.steps)


def test_a_backward_search_without_time_finishes_its_first_round(eliminate, monkeypatch):
    monkeypatch.setattr(backward, "TRIALS_PER_BATCH", 2)
    selected = eliminate(budget=0)
    assert len(selected.steps) == len(PLANTED)
    assert len(selected.feature_set.union("ac")) == len(PLANTED) - 1


def test_a_selection_may_be_called_lean(eliminate, store):
    assert eliminate("lean").feature_set == store.feature_set("lean")
    assert set(store.feature_set("lean").union("ac")) < set(PLANTED)
