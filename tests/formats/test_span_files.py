"""Joining the spans of bracket files to head labels."""

import io
import sys
from pathlib import Path

import pytest
from bracket_corpora import BRACKETS, HEADS, MASKED, PHRASES, PREDICATES, PROPBANK, PROPS, TREES, phrases
from span_corpora import proposition
from strategies import TEXTS, read_text, saved, tabbed, written

import srldb
from srldb.formats.pairing import Key, paired
from srldb.formats.reader import Reader
from srldb.formats.span_files import with_spans
from srldb.formats.span_matching import matched


def joined(heads, *brackets, **options):
    paths = [saved(text, f"spans{at}.txt") if isinstance(text, str) else text for at, text in enumerate(brackets)]
    return list(with_spans(read_text(heads), paths, Reader(**options)))


@pytest.mark.parametrize("brackets", [*BRACKETS.values(), MASKED, PROPBANK.replace("ARG", "A")])
def test_head_labels_gain_their_spans_and_predicates_their_extents(brackets, caplog):
    first, second = joined(HEADS, brackets)
    assert (first.predicates, first.extents) == (PREDICATES, {5: (5, 6)})
    assert first.has_gold_spans and second.has_gold_spans and not caplog.records
    assert written([first, second]) == HEADS
    assert "argument spans; the extents of predicates" in caplog.text
    assert phrases(read_text(written([first], "conll2012"))[0]) == PHRASES


@pytest.mark.parametrize(
    ("heads", "brackets", "spans", "unused", "relabelled"),
    [
        ("A1:2 A1:3", "A1:1-3", [(1, 3), (1, 3)], 0, 0),
        ("A1:7 A1:2", "A1:1-3 A1:6-8", [(6, 8), (1, 3)], 0, 0),
        ("A1:1 A1:5", "A1:6-8", [None, (6, 8)], 0, 0),
        ("A1:5 A1:2", "A1:1-3 A1:6-8", [(6, 8), (1, 3)], 0, 0),
        ("A2:2", "A1:1-3", [(1, 3)], 0, 1),
        ("A2:2 A1:3", "A1:1-3", [None, (1, 3)], 0, 0),
        ("A0:2", "A1:6-8", [None], 1, 0),
    ],
)
def test_brackets_are_matched_by_label_and_place(heads, brackets, spans, unused, relabelled):
    given = proposition(heads).arguments
    expected = [each._replace(span=span) for each, span in zip(given, spans, strict=True)]
    assert matched(given, proposition(brackets).arguments) == (expected, unused, relabelled)


def test_heads_that_share_a_bracket_are_one_phrase():
    sentences = joined(HEADS.replace("det\t_\t_\t_\t_\t_", "det\t_\t_\t_\t_\tARG0"), PROPBANK)
    assert len(sentences[0].predicates[1].arguments) == 3
    assert srldb.score(sentences, read_text(PROPBANK)).span_f1 == 100
    assert phrases(read_text(written(sentences, "conll05"))[0]) == PHRASES
    assert written(sentences, "readable").count("[ARG0: The cat]") == 1


def test_a_head_label_without_a_bracket_is_not_a_phrase(caplog):
    brackets = PROPBANK.replace("(ARGM-TMP*)", "*")
    sentences = joined(HEADS, brackets)
    assert caplog.messages[0].startswith("corpus.txt, line 2: spans0.txt has no bracket for 1 argument.")
    assert sentences[0].has_gold_spans
    assert srldb.score(sentences, read_text(brackets)).span_f1 == 100
    assert phrases(read_text(written(sentences, "conll2012"))[0]) == phrases(read_text(brackets)[0])
    assert "the head labels that have no gold span" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("ARGM-TMP", "_", "no head label matches 1 bracket"),
        ("ARGM-TMP", "ARGM-LOC", "the label differs from the head's in 1 bracket"),
        ("compound:prt\t_\t_\t_\t_\t_", "compound:prt\t_\t_\t_\t_\tC-V", ""),
    ],
)
def test_other_differences_are_counted_and_change_no_head_label(old, new, warning, caplog):
    heads = HEADS.replace(old, new)
    sentence = joined(heads, PROPBANK)[0]
    assert [warning in each for each in caplog.messages] == [True] * bool(warning)
    assert sentence.has_gold_spans
    assert [p.labels_by_head() for p in sentence.predicates] == [
        p.labels_by_head() for p in read_text(heads)[0].predicates
    ]


def test_a_sentence_with_a_predicate_that_the_brackets_lack_is_not_scored(caplog):
    first, second = joined(HEADS.replace("SYM\t_\t0\troot\t_\t_\t_", "SYM\t_\t0\troot\t_\t_\tnumber.01\tV"), PROPBANK)
    assert first.has_gold_spans and not second.has_gold_spans
    assert "lacks a predicate of 1 sentence" in caplog.text


def test_sentences_without_a_partner_are_counted_in_one_warning(caplog):
    no_predicate = tabbed("1 Hi hi INTJ UH _ 0 root _ _ _")
    sentences = joined(TEXTS["up1-english"] + HEADS + no_predicate, PROPBANK + PROPBANK.replace("cat", "dog"))
    assert [each.has_gold_spans for each in sentences] == [False, True, True, False]
    (warning,) = caplog.messages
    assert warning.startswith("corpus.txt, line 1: left 2 sentences without spans")


def test_a_masked_sentence_of_another_length_is_not_joined(caplog):
    sentences = joined(HEADS.replace("2\t2\t2\tNUM\tCD\t_\t1\tnummod\t_\t_\t_\n", ""), MASKED)
    assert [each.has_gold_spans for each in sentences] == [True, False]
    assert "left 1 sentence without spans" in caplog.text


def test_props_alone_are_joined_only_if_every_sentence_lines_up():
    assert not any(each.has_gold_spans for each in joined(HEADS + TEXTS["up1-english"], PROPS))


@pytest.mark.parametrize(
    ("brackets", "trees", "pairs"),
    [
        ("a x b x", "x a x b x", {0: 1, 1: 2, 2: 3, 3: 4}),
        ("a b x c", "a x b x c", {0: 0, 1: 2, 2: 3, 3: 4}),
        ("c d a b e", "a b c d", {0: 2, 1: 3, 2: 0, 3: 1}),
        ("-LRB-", "(", {0: 0}),
    ],
)
def test_sentences_are_paired_by_their_words_in_order_where_possible(brackets, trees, pairs):
    assert paired(*([Key.of_words(None, [word]) for word in side.split()] for side in (brackets, trees))) == pairs


def test_spans_come_from_several_files_or_the_bracket_files_of_a_folder():
    first, second, _ = MASKED.split("\n\n")
    assert [each.has_gold_spans for each in joined(HEADS, second, first)] == [True, True]
    Path("release/.old").mkdir(parents=True)
    saved("About these files\n", "release/README")
    with pytest.raises(srldb.SrldbError, match="holds no conll2012 or conll05 file"):
        joined(HEADS, Path("release"))
    Path("release/email").mkdir()
    saved(MASKED, "release/email/x.gold_skel")
    saved(MASKED.replace("(V*)", "(V*"), "release/.old/x.gold_skel")
    assert phrases(joined(HEADS, Path("release"))[0]) == PHRASES


def test_a_faulty_bracket_sentence_is_refused_or_skipped(caplog):
    faulty = PROPBANK.replace("(ARGM-TMP*)", "(ARGM-TMP*")
    with pytest.raises(srldb.FormatError, match=r"spans0\.txt, line 7"):
        joined(HEADS, faulty)
    assert [each.has_gold_spans for each in joined(HEADS, faulty, skip_invalid=True)] == [False, True]
    assert "spans0.txt, line 7" in caplog.text


@pytest.mark.parametrize(
    ("heads", "brackets", "cause"),
    [(HEADS, HEADS, "--spans takes a conll2012"), (TREES, PROPBANK, "--syntax"), (PROPBANK, PROPBANK, "--syntax")],
)
def test_files_of_the_wrong_kind_are_refused(heads, brackets, cause):
    with pytest.raises(srldb.SrldbError, match=cause):
        joined(heads, brackets)


def test_only_one_of_the_files_can_be_standard_input(store, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PROPBANK.encode())))
    with pytest.raises(srldb.SrldbError, match="Only one"):
        store.import_corpus("-", "c", spans="-")
