import math

import pytest

from srldb import SrldbError


def checked(store, run, row):
    """The stages that explain an outcome of a run, once their figures are checked."""
    found = store.explain(run, row.sentence, row.predicate, row.argument)
    assert (found.gold, found.predicted) == (row.gold, row.predicted)
    for decision in found.decisions:
        for answer in decision.answers:
            assert sum(term.weight for term in answer.contributions) == pytest.approx(answer.score, abs=1e-4)
        if decision.answers:
            assert sum(answer.probability for answer in decision.answers) == pytest.approx(1, abs=1e-3)
    return found.decisions


def some_outcomes(store, run):
    sql = """FROM outcomes WHERE run = ? AND (kind <> 'sense' OR lemma_frequency > 0)
        QUALIFY row_number() OVER (PARTITION BY kind, argument IS NULL ORDER BY sentence, predicate, argument) = 1"""
    return store.sql(sql, [run])


@pytest.mark.parametrize(
    ("options", "stages"),
    [
        ({}, {"pd", "ai", "ac", "reranker"}),
        ({"reranker": False}, {"pd", "ai", "ac"}),
        ({"reranker": False, "predicates": "find"}, {"pi", "pd", "ai", "ac"}),
    ],
    ids=["reranker", "local", "found"],
)
def test_contributions_add_up_to_the_scores_behind_a_runs_answers(trained, options, stages):
    run = trained.evaluate("m", "sample-dev", **options).id
    decisions = [each for row in some_outcomes(trained, run) for each in checked(trained, run, row)]
    assert {each.stage for each in decisions} == stages
    for each in decisions:
        if each.stage in ("pd", "ac") and each.answers:
            assert each.answers[0].score == max(answer.score for answer in each.answers)


def test_the_pool_is_the_one_that_the_run_chose_from(trained):
    run = trained.evaluate("m", "sample-dev", store_pool=True).id
    row = trained.sql("FROM errors WHERE run = ? AND kind = 'label' ORDER BY sentence", [run])[0]
    stored = trained.sql(
        "FROM pools WHERE run = ? AND sentence = ? AND predicate = ?", [run, row.sentence, row.predicate]
    )
    answers = checked(trained, run, row)[-1].answers
    assert [each.probability for each in answers] == pytest.approx(
        sorted((each.p_final for each in stored), reverse=True), abs=1e-5
    )
    assert [each.probability for each in answers if each.chosen] == pytest.approx(
        [each.p_final for each in stored if each.chosen], abs=1e-5
    )


def test_a_crf_explains_its_best_path(trained):
    run = trained.train("sample-train", dev="sample-dev", system="crf", iterations=20, jobs=1).run.id
    decisions = [each for row in some_outcomes(trained, run) for each in checked(trained, run, row)]
    assert {each.stage for each in decisions} == {"pd", "crf"}
    for each in decisions:
        if each.stage == "crf":
            (chosen,) = (answer for answer in each.answers if answer.chosen)
            assert math.isclose(chosen.score, max(answer.score for answer in each.answers))


def test_a_run_of_an_exported_model_needs_its_file(trained):
    trained.export_model("m", "m.srlmodel")
    run, place = trained.evaluate("./m.srlmodel", "sample-dev").id, some_outcomes(trained, 1)[0][4:7]
    with pytest.raises(SrldbError, match="Name its file with --model"):
        trained.explain(run, *place)
    assert trained.explain(run, *place, model="./m.srlmodel") == trained.explain(1, *place)
