import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_corpora import with_cells
from strategies import corpora, predicates

import srldb
from srldb.analysis.errors import mark
from srldb.analysis.units import HEAD


def assert_adds_up(store, run):
    summary, arguments, senses = store.errors(run.id, limit=10_000), run.scores.arguments, run.scores.predicates
    kinds = Counter({each["kind"]: each["errors"] for each in summary.kinds})
    assert kinds["label"] + kinds["missed"] == arguments.gold - arguments.correct
    assert kinds["label"] + kinds["spurious"] == arguments.predicted - arguments.correct
    assert kinds["sense"] + kinds["missed_predicate"] == senses.gold - senses.correct
    assert kinds["sense"] + kinds["spurious_predicate"] == senses.predicted - senses.correct
    for parts in (summary.confusions, summary.fixes):
        assert sum(each["errors"] for each in parts) == summary.errors == len(summary.examples)
    if run.settings.sha256:
        assert sum(each["errors"] for each in summary.losses) == kinds["label"] + kinds["missed"] + kinds["spurious"]

    first, last = summary.fixes[0], summary.fixes[-1]
    assert (first["arg_f1"], first["sem_f1"]) == pytest.approx((run.scores.arg_f1, run.scores.sem_f1))
    assert (last["arg_f1"], last["sem_f1"]) == (100 if arguments.gold else 0, 100)
    assert all(each["arg_gain"] >= 0 and each["sem_gain"] >= 0 for each in summary.fixes[1:])

    groups = store.sql("FROM breakdowns WHERE run = ?", [run.id])
    for dimension in HEAD.dimensions:
        of_dimension = [row for row in groups if row.dimension == dimension]
        sums = [sum(row[name] for row in of_dimension) for name in ("gold", "predicted", "correct")]
        assert sums == [arguments.gold, arguments.predicted, arguments.correct], dimension
    labels = {row.value: row[1:] for row in store.breakdown(run.id, "label")}
    assert labels == {
        label: pytest.approx((*counts.as_dict().values(),)) for label, counts in run.scores.labels.items()
    }


@settings(max_examples=15)
@given(corpora("conll09"), st.data())
@pytest.mark.slow
def test_the_errors_and_breakdowns_of_any_output_add_up_to_its_scores(gold, data):
    def relabelled(sentence):
        by_token = {each.token: each for each in (*sentence.predicates, *data.draw(predicates(len(sentence))))}
        return sentence.with_predicates(
            [by_token[token] for token in sorted(by_token) if data.draw(st.integers(0, 5)) < 5]
        )

    srldb.write(gold, "gold.txt")
    srldb.write(map(relabelled, gold), "system.txt")
    store = srldb.open(Path(tempfile.mkdtemp(dir="."), "srl.duckdb"))
    assert_adds_up(store, store.save_score("gold.txt", "system.txt"))


@pytest.mark.parametrize("options", [{}, {"reranker": False}, {"predicates": "find"}, {"oracle": True}], ids=str)
def test_the_errors_and_breakdowns_of_a_model_add_up_to_its_scores(trained, options):
    assert_adds_up(trained, trained.evaluate("m", "sample-dev", **options))


def test_each_fix_is_worth_what_it_corrects(saved):
    fixes = saved.errors(1).fixes
    assert [(each["fix"], each["errors"]) for each in fixes[1:]] == [
        ("labels", 1), ("neighbours", 2), ("spurious arguments", 1), ("missed arguments", 1), ("senses", 1)
    ]  # fmt: skip
    assert [each["arg_f1"] for each in fixes] == pytest.approx([40, 60, 80, 800 / 9, 100, 100])
    assert fixes[-1]["sem_gain"] == pytest.approx(100 / 8)


@pytest.mark.parametrize(
    ("chosen", "places"),
    [
        ({"kind": "missed"}, {(1, 5), (2, 1)}),
        ({"label": "A1"}, {(1, 3), (1, 4), (1, 5), (2, 3)}),
        ({"lemma": "run", "label": "run.02"}, {(2, None)}),
        ({"where": "distance > 1 OR arg_form = 'home' -- far", "kind": "spurious"}, {(1, 4), (2, 3)}),
    ],
)
def test_filters_choose_the_errors(saved, chosen, places):
    summary = saved.errors(1, **chosen)
    assert {(each["sentence"], each["argument"]) for each in summary.examples} == places
    assert summary.errors == len(places)


def test_a_breakdown_of_one_label_leaves_out_the_labels_it_is_confused_with(saved):
    assert [row[:4] for row in saved.breakdown(1, "predicate_pos", label="A1")] == [("V", 1, 3, 0)]
    assert [row[:4] for row in saved.breakdown(1, "label", label="A2")] == [("A2", 1, 0, 0)]


def test_the_path_is_judged_by_the_tree_that_the_system_read(saved):
    assert [row[:4] for row in saved.breakdown(1, "path_correct")] == [("yes", 5, 4, 2), ("no", 0, 1, 0)]


def test_lemmas_are_grouped_by_their_count_in_training(trained):
    seen = Counter(
        sentence.gold.lemma[each.token - 1]
        for sentence in trained.sentences("sample-train")
        for each in sentence.predicates
    )
    rows = trained.sql("SELECT pred_lemma, lemma_frequency FROM outcomes WHERE argument IS NOT NULL AND gold NOT NULL")
    assert [count for _, count in rows] == [seen[lemma] for lemma, _ in rows]
    assert trained.breakdown(1, "lemma_frequency")[0][:2] == ("unseen", sum(not count for _, count in rows))


def test_an_error_is_the_rerankers_only_if_its_pool_had_the_right_answer(trained):
    run = trained.evaluate("m", "sample", store_pool=True).id
    pools = trained.sql("FROM pools WHERE run = ?", [run])
    errors = trained.sql("FROM errors WHERE run = ? AND argument IS NOT NULL AND lost_at <> 'pruning'", [run])
    for error in errors:
        pool = [row for row in pools if (row.sentence, row.predicate) == (error.sentence, error.predicate)]
        offered = {dict(zip(row.arguments, row.labels, strict=True)).get(error.argument) for row in pool}
        assert error.lost_at == ("reranker" if error.gold in offered else "beam")
    assert {error.lost_at for error in errors} == {"reranker", "beam"}


def test_the_other_steps_that_lose_answers(trained):
    run = trained.evaluate("m", "sample-dev", reranker=False, predicates="find").id
    steps = dict(trained.sql("SELECT kind, list(DISTINCT lost_at) FROM errors WHERE run = ? GROUP BY kind", [run]))
    assert (steps["sense"], steps["label"], steps["missed_predicate"]) == (["pd"], ["classifier"], ["pi"])


def test_suspects_find_the_slips_in_a_corpus(trained):
    def slip(cells):
        return ["ARG5" if cells[1] == "She" and cell == "ARG0" else cell for cell in cells]

    trained.export_corpus("sample-dev", "dev.conllu")
    trained.import_corpus(with_cells("dev.conllu", "slips.conllu", slip))
    run = trained.evaluate("m", "slips").id
    suspects = trained.errors(run, suspects=True, limit=100)
    sure = [each["probability"] for each in suspects.examples]
    assert sure == sorted(sure, reverse=True) and sure[-1] >= 0.9
    assert ("She", "ARG5") in [(each["arg_form"], each["gold"]) for each in suspects.examples]
    assert len(trained.sql("FROM suspects WHERE run = ?", [run])) == suspects.errors < trained.errors(run).errors
    assert trained.errors(run, suspects=True, min_probability=0.5).errors > suspects.errors


def test_an_example_is_marked_and_cut_to_its_context():
    assert mark(["a", "b"], 2, 2) == "a [*b*]"
    assert mark([*"abcdefghijklmnopqrstuvw"], 12, 11) == "... c d e f g h i j [k] *l* m n o p q r s t ..."
