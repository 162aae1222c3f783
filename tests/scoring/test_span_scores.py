import re
from collections import Counter
from dataclasses import replace
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from span_corpora import GOLD, SYSTEM, bracketed, proposition, sentences, up2

import srldb
from srldb.scoring.scores import Counts
from srldb.scoring.sentences import score_pairs
from srldb.scoring.spans import align_spans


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
        pytest.param("A0:1-3 V:4-5", "A0:1-3", (1, 1, 1), id="V does not count"),
    ],
)
def test_each_rule_of_the_scorer(gold, system, expected):
    assert srldb.score(bracketed("gold.txt", gold), bracketed("system.txt", system)).spans == Counts(*expected)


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


@pytest.mark.parametrize("order", [1, -1])
def test_brackets_without_a_tree_are_comparable_with_a_file_that_has_heads(order):
    scores = srldb.score(*[bracketed("brackets.txt", GOLD), up2("heads.conllup", GOLD)][::order])
    assert (scores.arg_f1, scores.span_f1) == (100, 100)


@pytest.mark.parametrize(
    ("gold", "system"), [("props", "props"), ("props", "conll05"), ("conll2012", "props"), ("conll2012", "conll2012")]
)
def test_bracket_files_are_scored_with_or_without_their_words(gold, system):
    scores = srldb.score(
        bracketed("gold.txt", GOLD, [], layout=gold), bracketed("system.txt", SYSTEM, [], layout=system)
    )
    assert (scores.spans, scores.las) == (Counts(4, 3, 1), None)


def test_masked_words_line_up_with_any_but_other_words_do_not():
    gold, system = (bracketed(name, GOLD, layout="conll2012") for name in ("gold.txt", "system.txt"))
    text = gold.read_text()
    gold.write_text(re.sub(r"\w+ X", "[WORD] X", text))
    assert srldb.score(gold, system).span_f1 == 100
    gold.write_text(text.replace("key", "cup"))
    with pytest.raises(srldb.SrldbError, match="token 8: 'cup'"):
        srldb.score(gold, system)


def test_props_of_another_length_are_refused():
    gold, system = (bracketed(name, "A0:1-3", layout="props") for name in ("gold.txt", "system.txt"))
    system.write_text(system.read_text() + "- *\n")
    with pytest.raises(srldb.SrldbError, match="token 10: nothing"):
        srldb.score(gold, system)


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


LABELS = ["A0", "A1", "C-A0", "C-A1", "R-A0", "C-R-A0", "C-V", None]
# A predicate's column: consecutive stretches of one or two words, each with a label or none.
COLUMNS = st.lists(st.tuples(st.sampled_from(LABELS), st.integers(1, 2)), max_size=4)
SIDES = st.dictionaries(st.sampled_from([4, 9]), COLUMNS)


def pieces_in(column):
    ends = accumulate(width for _, width in column)
    return [(label, end - width + 1, end) for (label, width), end in zip(column, ends, strict=True) if label]


def arguments_in(column):
    """The rules again, read from right to left: a C-X waits for the next X, and those still waiting are one X."""
    waiting, found = {}, []
    for label, first, last in reversed(pieces_in(column)):
        role = label.removeprefix("C-")
        waiting[role] = ((first, last), *waiting.get(role, ()))
        if role == label:
            found.append((role, waiting.pop(role)))
    return {each for each in [*found, *waiting.items()] if each[0] != "V"}


@given(st.lists(st.tuples(SIDES, SIDES), max_size=4))
def test_the_counts_follow_the_rules_and_the_errors_add_up_to_them(pairs):
    sides = [[{4: [("A0", 1)]}, *(pair[side] for pair in pairs)] for side in (0, 1)]
    wanted, found = (
        {
            (at, token, each)
            for at, columns in enumerate(side)
            for token in columns
            for each in arguments_in(columns[token])
        }
        for side in sides
    )

    def predicates(columns):
        return [
            proposition(" ".join("{}:{}-{}".format(*each) for each in pieces_in(columns[token])), token)
            for token in sorted(columns)
        ]

    gold, system = (sentences(*map(predicates, side)) for side in sides)
    scores, outcomes = score_pairs(zip(gold, system, strict=True))
    assert scores.spans == Counts(len(wanted), len(found), len(wanted & found))
    kinds = Counter(each.kind for each in outcomes)
    assert kinds["label"] + kinds["boundary"] + kinds["missed"] == len(wanted - found)
    assert kinds["label"] + kinds["boundary"] + kinds["spurious"] == len(found - wanted)
    assert srldb.score(gold, gold).span_f1 == 100


def test_score_prints_span_scores_only_if_gold_has_spans(cli):
    gold, system = up2("gold.conllup", GOLD), up2("system.conllup", SYSTEM)
    assert "SpanF1 28.57" in cli("score", gold, system).out
    assert "span" not in cli("score", up2("heads.conllup", "A0:3"), system).out.lower()


def test_score_says_that_head_scores_mean_little_without_trees(cli):
    finished = cli("score", bracketed("gold.txt", GOLD), bracketed("system.txt", SYSTEM), "--json")
    assert (finished.json["span_recall"], "Use SpanF1" in finished.err) == (25, True)
