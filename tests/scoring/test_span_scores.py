from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from span_corpora import GOLD, SYSTEM, proposition, sentences, up2

import srldb
from srldb.corpus.heads import headed
from srldb.corpus.sentence import Layer
from srldb.scoring.scores import Counts
from srldb.scoring.sentences import score_pairs
from srldb.scoring.spans import align_spans, phrases_of


def counts(gold, system):
    return srldb.score(sentences(gold), sentences(system)).spans


@pytest.mark.parametrize(
    ("gold", "system", "expected"),
    [
        pytest.param("A0:1-3", "A0:1-3", (1, 1, 1), id="label and span are right"),
        pytest.param("A0:1-3", "A1:1-3", (1, 1, 0), id="the label is wrong"),
        pytest.param("A0:1-3", "A0:2-3", (1, 1, 0), id="the span is wrong"),
        pytest.param("A1:1-3 C-A1:6-8", "C-A1:6-8 A1:1-3", (1, 1, 1), id="pieces are one argument"),
        pytest.param("A1:1-3 C-A1:6-8", "A1:1-3", (1, 1, 0), id="a piece is missing"),
        pytest.param("A1:1-3 C-A1:6-8", "A1:1-3 C-A1:7-8", (1, 1, 0), id="a piece is wrong"),
        pytest.param("A1:1-3 C-A1:6-8", "A1:1-3 A1:6-8", (1, 2, 0), id="a repeated label continues nothing"),
        pytest.param("A1:1-3", "A1:1-1 C-A1:2-3", (1, 1, 0), id="adjacent pieces are not merged"),
        pytest.param("A1:1-1 A1:3-3 C-A1:6-8", "A1:3-3 C-A1:6-8", (2, 1, 1), id="C-X continues the latest X"),
        pytest.param("A1:6-8", "C-A1:6-8", (1, 1, 1), id="C-X alone is X"),
        pytest.param("A1:1-3 A1:6-8", "C-A1:1-3 A1:6-8", (2, 2, 2), id="C-X does not continue a later X"),
        pytest.param("A1:1-3 C-A1:6-8", "C-A1:1-3 C-A1:6-8", (1, 1, 1), id="C-X continues a C-X that is an X"),
        pytest.param("A0:1-3 R-A0:5-5", "A0:1-3 A0:5-5", (2, 2, 1), id="R-X is an ordinary label"),
        pytest.param("A0:1-3 C-V:5-5", "A0:1-3 C-V:9-9", (1, 1, 1), id="C-V does not count"),
    ],
)
def test_each_rule_of_the_scorer(gold, system, expected):
    assert counts(gold, system) == Counts(*expected)


def test_v_does_not_count():
    assert phrases_of(proposition("V:4-5 C-V:9-9")) == []


@pytest.mark.parametrize("sense", ["give.07", None])
def test_senses_do_not_count(sense):
    assert counts(GOLD, [proposition(GOLD, sense=sense)]).f1 == 100


def test_the_arguments_of_a_predicate_that_gold_lacks_count_against_precision():
    assert counts(GOLD, [proposition(GOLD), proposition("A1:7-7", 8)]) == Counts(4, 5, 4)


def test_the_arguments_of_a_missed_predicate_count_against_recall():
    assert counts(GOLD, []) == Counts(4, 0, 0)


def test_the_scores_are_percentages_with_their_counts():
    scores = srldb.score(sentences(GOLD), sentences(SYSTEM))
    assert (scores.span_precision, scores.span_recall, scores.span_f1) == pytest.approx((100 / 3, 25, 200 / 7))
    assert [scores.as_dict()[f"span_{name}"] for name in ("gold", "predicted", "correct")] == [4, 3, 1]
    assert scores.span_labels["A0"] == Counts(1, 1, 0)


def test_a_system_without_spans_gets_those_of_the_rule():
    assert counts(GOLD, "A0:3 A2:5 A1:8 AM-TMP:9").f1 == 100


def test_a_system_whose_heads_form_a_cycle_gets_spans_of_one_word():
    (system,) = sentences("A0:3 A2:5")
    cyclic = replace(system, gold=system.gold._replace(head=[3, 3, 4, 3, 4, 8, 8, 4, 4]))
    assert srldb.score(sentences(GOLD), [cyclic]).spans == Counts(4, 2, 1)


def test_sentences_without_gold_spans_take_no_part():
    assert srldb.score(sentences(GOLD, "A0:3"), sentences(GOLD, SYSTEM)).spans == Counts(4, 4, 4)


def test_gold_without_spans_gives_no_span_scores():
    scores = srldb.score(sentences("A0:3", ""), sentences(GOLD, GOLD))
    assert (scores.spans, scores.span_f1, scores.as_dict()["span_f1"]) == (None, None, None)


@pytest.mark.parametrize("side", [0, 1])
def test_brackets_without_a_tree_are_comparable_with_a_file_that_has_heads(side):
    both, empty = sentences(GOLD, GOLD), Layer.empty(9)
    both[side] = replace(both[side], gold=empty, layout="conll05", predicates=headed(both[side].predicates, empty))
    scores = srldb.score(both[:1], both[1:])
    assert (scores.arg_f1, scores.span_f1) == (100, 100)


@pytest.mark.parametrize(
    ("gold", "system", "kinds"),
    [
        (GOLD, SYSTEM, ["boundary", "correct", "label", "missed"]),
        ("A0:1-3", "A1:2-3", ["missed", "spurious"]),
        ("A0:1-3", "A0:6-8", ["missed", "spurious"]),
        ("A0:1-3", "A0:1-1 A0:2-3", ["boundary", "spurious"]),
        ("A1:1-3 C-A1:6-8", "A1:6-8", ["boundary"]),
    ],
)
def test_kinds_of_outcome(gold, system, kinds):
    assert sorted(each.kind for each in align_spans([(1, [proposition(gold)], [proposition(system)])])) == kinds


def test_a_boundary_error_pairs_the_phrases_that_overlap_most():
    outcomes = align_spans([(1, [proposition("A0:1-3")], [proposition("A0:1-1 A0:2-3")])])
    assert [each.predicted_span for each in outcomes if each.kind == "boundary"] == [((2, 3),)]


ARGUMENT = st.builds(
    lambda label, a, b: f"{label}:{min(a, b)}-{max(a, b)}",
    st.sampled_from(["A0", "A1", "C-A0", "C-A1", "R-A0", "C-V"]),
    *[st.integers(1, 9)] * 2,
)
PREDICATES = st.dictionaries(st.sampled_from([3, 4, 8]), st.lists(ARGUMENT, max_size=5).map(" ".join)).map(
    lambda found: [proposition(spans, token) for token, spans in sorted(found.items())]
)


@given(st.lists(st.tuples(PREDICATES, PREDICATES), max_size=4))
def test_errors_add_up_to_the_scores_and_gold_scores_100_against_itself(pairs):
    gold, system = (sentences(GOLD, *(pair[side] for pair in pairs)) for side in (0, 1))
    scores, outcomes = score_pairs(zip(gold, system, strict=True))
    wanted, found = (
        [(at, p.token, *each[:2]) for at, s in enumerate(side) for p in s.predicates for each in phrases_of(p)]
        for side in (gold, system)
    )
    correct = sum(min(wanted.count(each), found.count(each)) for each in set(wanted))
    assert scores.spans == Counts(len(wanted), len(found), correct)
    kinds = [each.kind for each in outcomes]
    paired = kinds.count("label") + kinds.count("boundary")
    assert (paired + kinds.count("missed"), paired + kinds.count("spurious")) == (
        len(wanted) - correct,
        len(found) - correct,
    )
    assert score_pairs(zip(gold, gold, strict=True)).scores.span_f1 == 100


def test_score_prints_span_scores_only_if_gold_has_spans(cli):
    gold, system = up2("gold.conllup", GOLD), up2("system.conllup", SYSTEM)
    assert "SpanF1 28.57" in cli("score", gold, system).out
    assert "span" not in cli("score", up2("heads.conllup", "A0:3"), system).out.lower()
