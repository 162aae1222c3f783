import pytest
from small_corpora import SLEEPS, conll09

from srldb import SrldbError


def test_differences_are_b_minus_a(saved):
    found = saved.compare(1, 2, resamples=200, limit=10)
    assert (found.arg_f1[:3], found.sem_f1[:3]) == ((40, 100, 60), (50, 100, 50))
    assert found.pred_f1.delta == pytest.approx(100 / 3)
    assert {each["label"]: each["delta"] for each in found.labels} == pytest.approx({"A0": 20, "A1": 100, "A2": 100})
    assert (found.fixed, found.broken, len(found.fixed_examples), found.templates) == (6, 0, 6, None)
    back = saved.compare(2, 1, resamples=200, limit=10)
    assert (back.arg_f1.delta, back.fixed, back.broken_examples) == (-60, 0, found.fixed_examples)


def test_another_wrong_answer_is_neither_fixed_nor_broken(store):
    gold = conll09("gold.txt", SLEEPS)
    for label in ("A1", "_"):
        store.save_score(gold, conll09("system.txt", SLEEPS.replace("A0", label)))
    found = store.compare(1, 2, resamples=10)
    assert (found.fixed, found.broken) == (0, 0)


def test_what_differs_between_two_models_is_listed(trained):
    trained.train(
        "sample-train", name="m", dev="sample-dev", add=["ac:ArgWord+PredPOS"], reranker=False, seed=3, jobs=1
    )
    found = trained.compare(1, 2, resamples=200)
    assert (found.options["seed"], found.options["reranker"]) == ([0, 3], [True, False])
    assert "system" not in found.options
    assert [(each["stage"], each["template"]) for each in found.templates["added"]] == [("ac", "ArgWord+PredPOS")]
    assert found.fixed - found.broken == trained.errors(1).errors - trained.errors(2).errors
    assert found == trained.compare(1, 2, resamples=200)


def test_runs_on_different_corpora_are_refused(saved):
    saved.save_score(conll09("other.txt", SLEEPS), "other.txt")
    for ask in (lambda: saved.compare(1, 3), lambda: saved.report(1, 3, output="report.html")):
        with pytest.raises(SrldbError, match="Run 1 is on 'gold' and run 3 on 'other', which are different corpora"):
            ask()


def test_one_corpus_under_two_names_is_the_same_corpus(trained):
    trained.add_corpus(trained.sentences("sample-dev"), "copy")
    assert trained.compare(1, trained.evaluate("m", "copy").id, resamples=10).arg_f1.delta == 0
