"""Reading and writing conll2012 and conll05."""

import gzip
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import pytest
from bracket_corpora import (
    BRACKETS,
    CONLL05,
    HEADS,
    MASKED,
    ONTONOTES,
    PHRASES,
    PREDICATES,
    PROPBANK,
    PROPS,
    TREES,
    phrases,
    spaced,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import ENTRY_TEXTS, ODD_WORDS, TEXTS, read_text, saved, written

import srldb
from srldb import Argument, Predicate
from srldb.corpus.sentence import Layer
from srldb.formats.labels import respelt, spelt
from srldb.formats.reader import Reader, reread


def rewritten(sentences):
    """The sentences as if edited, so that they are written from their fields and not from their lines."""
    return [each.with_predicates(each.predicates) for each in sentences]


@pytest.mark.parametrize("layout", BRACKETS)
def test_each_layout_gives_the_same_phrases_and_is_written_back(layout, caplog):
    first, second = sentences = read_text(BRACKETS[layout])
    assert (first.layout, phrases(first), phrases(second)) == (layout, PHRASES, [])
    assert [each.head for each in first.predicates[0].arguments] == [1, 3, 5]
    assert first.has_gold_spans and second.has_gold_spans and not first.gold.has_tree
    is_props = layout == "conll05-props"
    assert [each.sense for each in first.predicates] == (["say", "give_up"] if is_props else ["say.01", "give_up.07"])
    assert (second.forms, second.gold.pos) == ((["_", "_"], [None, None]) if is_props else (["#", "2"], ["SYM", "CD"]))
    assert written(sentences) == written(rewritten(sentences)) == BRACKETS[layout]
    assert not caplog.records


@pytest.mark.parametrize("layout", BRACKETS)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("   ", "\t"),
        lambda text: text.replace("   ", " \t ").replace("\n", " \n"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n\n", "\n \n\t\n").rstrip(),
        lambda text: "# A comment\n\n" + text,
    ],
)
def test_how_the_file_was_saved_does_not_matter(layout, change):
    found, expected = read_text(change(BRACKETS[layout])), read_text(BRACKETS[layout])
    assert [(each.forms, phrases(each)) for each in found] == [(each.forms, phrases(each)) for each in expected]


@pytest.mark.parametrize("text", [PROPBANK, CONLL05])
def test_between_tabs_a_word_may_have_a_space(text, caplog):
    text = text.replace("   ", "\t").replace("Ann", "Ann Lee")
    sentences = read_text(text)
    assert (sentences[0].forms[2], phrases(sentences[0])) == ("Ann Lee", PHRASES)
    assert written(sentences) == text and not caplog.records
    assert "Ann_Lee" in written(rewritten(sentences)) and "spaces within words" in caplog.text


def test_token_numbers_separate_sentences_that_no_blank_line_does():
    assert read_text(PROPBANK.replace("\n\n", "\n")) == read_text(PROPBANK)


@pytest.mark.parametrize("layout", ["conll2012", "conll05", "conll05-props"])
def test_a_first_sentence_without_predicates_shows_the_layout(layout):
    first, second, _ = BRACKETS[layout].split("\n\n")
    assert [(each.layout, phrases(each)) for each in read_text(f"{second}\n\n{first}")] == [
        (layout, []),
        (layout, PHRASES),
    ]


def test_gzip_is_read_and_written():
    srldb.write(srldb.read(saved(gzip.compress(ONTONOTES.encode()), "in.gz")), "out.gz")
    with gzip.open("out.gz", "rt") as file:
        assert file.read() == ONTONOTES


def test_a_closing_bracket_may_repeat_its_label():
    (sentence,) = read_text(spaced("- (A0*", "- *A0)", "nap (V*V)"))
    assert phrases(sentence) == [(3, (3, 3), [("A0", (1, 2))])]


def test_a_v_may_miss_its_predicate_and_a_second_one_is_a_continuation():
    missing, split = read_text(spaced("nap *", "- (V*)") + spaced("give (V*)", "- (A1*)", "- (V*)"))
    assert phrases(missing) == [(1, (2, 2), [])]
    assert phrases(split) == [(1, (1, 1), [("A1", (2, 2)), ("C-V", (3, 3))])]


def test_unknown_tags_are_not_taken_for_sense_numbers():
    (sentence,) = read_text(spaced("Cats XX - (A0*)", "nap XX nap (V*)"))
    assert (sentence.gold.pos, sentence.predicates[0].sense) == (["XX", "XX"], "nap")


@pytest.mark.parametrize("layout", BRACKETS)
@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("(ARGM-TMP*)", "(ARGM-TMP*", 7, r"'\(ARGM-TMP' in bracket column 2 does not close"),
        ("(ARGM-TMP*)", "*)", 7, "closes a bracket that is not open in bracket column 2"),
        ("(ARG0*)", "(ARG0*", 4, r"'\(V' opens in bracket column 1 before '\(ARG0' of line . closes.*overlap"),
        ("(ARG0*)", "(ARG2(ARG0*))", 3, "cannot overlap"),
        ("(ARG0*)", "(ARG0*ARG1)", 3, "not open"),
        ("(ARG0*)", "ARG0", 3, "must be like"),
        ("   (ARGM-TMP*)", "", 7, "where another has"),
    ],
)
def test_a_faulty_bracket_is_refused_with_its_line(layout, old, new, line, cause):
    text = BRACKETS[layout].replace(old, new)
    with pytest.raises(srldb.FormatError, match=cause) as caught:
        read_text(text)
    assert (caught.value.file, caught.value.line) == ("corpus.txt", line + text.startswith("#begin"))
    assert list(map(len, read_text(text, skip_invalid=True))) == [2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PROPBANK.replace("give_up.07", "-"), "line 1: 'ARG0' is in bracket column 2, which has no predicate"),
        (spaced("try (V*)", "nap (A1*)"), r"line 2: .*fewer bracket columns \(1\) than predicates \(2\)"),
        (PROPBANK.replace("0   5   up", "0   6   up"), "line 6: token numbers are out of order"),
        (PROPS + CONLL05, "line 12: the file began as props alone"),
        (CONLL05 + PROPBANK, "line 12: this row is conll2012"),
        (PROPBANK.replace("   0   ", "   0.0   "), "line 9: token numbers are out of order: found 0.0"),
        (PROPBANK.replace("   ", ";"), "line 1: the file has brackets.*spaces or tabs"),
        ("A title\n\n" + CONLL05, "line 1: the file has brackets.*title"),
        (CONLL05.replace("Ann", "Ann Lee"), "line 3: .*a space unless tabs separate"),
        (ONTONOTES + PROPBANK, "line 14: the row is cut off"),
    ],
)
def test_columns_that_do_not_fit_are_refused(text, cause):
    with pytest.raises(srldb.FormatError, match=cause):
        read_text(text)


@pytest.mark.parametrize("layout", BRACKETS)
@pytest.mark.parametrize("trees", [TREES, HEADS])
def test_syntax_gives_trees_and_words_and_heads_follow_from_spans(layout, trees):
    sentences = read_text(BRACKETS[layout], syntax=saved(trees, "ud.conllu"))
    assert [each.arguments for each in sentences[0].predicates] == [each.arguments for each in PREDICATES]
    assert [(each.sent_id, each.forms[0]) for each in sentences] == [("email-x-0001", "The"), ("email-x-0002", "#")]
    assert written(sentences) == written(rewritten(sentences)) == BRACKETS[layout]
    assert written(sentences, "conllu") == TREES


def test_masked_words_are_warned_of_unless_the_syntax_gives_them(caplog):
    first, second, _ = TREES.split("\n\n")
    sentences = read_text(MASKED, syntax=saved(f"{second}\n\n{first}\n", "ud.conllu"))
    assert [each.forms[0] for each in sentences] == ["The", "#"] and not caplog.records
    assert written(sentences) == MASKED
    read_text(MASKED)
    assert "the words are masked as [WORD] in 2 sentences" in caplog.text


def test_a_sentence_that_the_syntax_lacks_is_skipped_with_a_warning(caplog):
    assert list(map(len, read_text(PROPBANK, syntax=saved(TREES.replace("cat", "dog"), "ud.conllu")))) == [2]
    (warning,) = caplog.messages
    assert "line 1: skipped 1 of 2 sentences" in warning


@pytest.mark.parametrize("source", BRACKETS)
@pytest.mark.parametrize("format", BRACKETS)
def test_conversion_between_bracket_layouts_keeps_the_phrases(source, format):
    assert list(map(phrases, read_text(written(read_text(BRACKETS[source]), format)))) == [PHRASES, []]


@pytest.mark.parametrize(
    ("format", "lost"),
    [
        ("conll05", "any parse bits, names and coreference; comments; the numbers of senses"),
        ("up2", "any parse bits, names and coreference; the extents of predicates"),
        ("up1", "any parse bits, names and coreference; argument spans; the extents of predicates"),
    ],
)
def test_conversion_from_brackets_warns_of_what_is_lost(format, lost, caplog):
    written(read_text(PROPBANK), format)
    assert caplog.messages == [f"Left out because {format} cannot hold them: {lost}."]


def test_head_labels_are_written_with_the_rules_spans(caplog):
    (found,) = read_text(written(read_text(TEXTS["up1-english"]), "conll2012"))
    assert phrases(found) == [(2, (2, 2), [("A0", (1, 1)), ("A1", (3, 3))]), (3, (3, 3), [("A0", (1, 1))])]
    assert "dependency trees" in caplog.text


def test_overlapping_spans_are_cut_with_a_warning(caplog):
    (found,) = read_text(written(read_text(ENTRY_TEXTS["up2-merged"].replace("A0:1-1", "A0:1-3")), "conll05"))
    assert phrases(found)[0] == (2, (2, 2), [("A0", (1, 1)), ("A1", (3, 3))])
    assert "the overlapping parts of spans" in caplog.text


def test_an_extent_is_in_the_record_the_tags_and_the_readable_output():
    sentence = read_text(PROPBANK)[0]
    record = sentence.to_dict()["predicates"][1]
    assert (record["index"], record["span"]) == (5, [5, 6])
    assert record["tags"] == ["B-ARG0", "I-ARG0", "O", "O", "B-V", "I-V", "B-ARGM-TMP"]
    assert "[ARG0: The cat] [V: gave up] [ARGM-TMP: today]" in written([sentence], "readable")


def test_edits_to_extents_and_predicates_are_written():
    sentence = read_text(ONTONOTES)[0]
    assert read_text(written([replace(sentence, extents={})]))[0].extents == {}
    (found,) = read_text(written([replace(sentence, predicates=sentence.predicates[:1])]))
    assert (phrases(found), found.extents) == (PHRASES[:1], {})
    assert "(PERSON)" in found.source
    with pytest.raises(srldb.SrldbError, match="outside the sentence"):
        written([replace(sentence, extents={5: (5, 8)})])


@pytest.mark.parametrize(
    ("short", "long"),
    [("A0", "ARG0"), ("AM-TMP", "ARGM-TMP"), ("R-AA", "R-ARGA"), ("C-A1-DSP", "C-ARG1-DSP"), ("ACT", "ACT")],
)
def test_labels_have_two_spellings(short, long):
    assert {spelt(short, "short"), spelt(long, "short")} == {short}
    assert {spelt(short, "long"), spelt(long, "long")} == {long}


@pytest.mark.parametrize("text", [ONTONOTES, HEADS])
def test_respelling_changes_the_labels_alone(text):
    assert written(respelt(read_text(text), "short")) == text.replace("ARG", "A")


@st.composite
def bracketed(draw, layout):
    """A sentence without a tree, whose predicates have extents and spans that do not overlap."""
    length = draw(st.integers(1, 6))
    predicates, extents = [], {}
    for token in sorted(draw(st.sets(st.integers(1, length), max_size=4))):
        arguments = []
        for first, end in pairwise(sorted({1, length + 1, *draw(st.sets(st.integers(1, length)))})):
            if first <= token < end:
                extents |= {token: (first, end - 1)} if end - first > 1 else {}
            elif label := draw(st.sampled_from([None, "A0", "A1", "C-A1", "R-A0", "C-V", "AM-TMP"])):
                arguments.append(Argument(first, label, span=(first, end - 1)))
        senses = ["run", "go_on"] if layout.startswith("conll05") else ["run.01", "go_on.LV", None]
        predicates.append(Predicate(token, draw(st.sampled_from(senses)), arguments))
    nothing = [None] * length
    words = st.sampled_from([*(each for each in ODD_WORDS if " " not in each), "*", "(", "_", "#tag", "0"])
    forms, tags = (
        draw(st.lists(cells, min_size=length, max_size=length)) for cells in (words, st.sampled_from(["NN", "#", None]))
    )
    if layout == "conll05-props":
        forms, tags = ["_"] * length, nothing
    gold = Layer.empty(length)._replace(xpos=tags)
    return srldb.Sentence(
        forms, gold, Layer.empty(length), predicates, nothing, nothing, (), [], layout, extents=extents
    )


@pytest.mark.parametrize("layout", BRACKETS)
@settings(max_examples=40)
@given(drawn=st.data())
def test_writing_then_reading_is_the_identity(layout, drawn):
    sentences = drawn.draw(st.lists(bracketed(layout), min_size=1, max_size=2))
    text = written(sentences)
    found = read_text(text)
    assert found == sentences
    assert {each.layout for each in found} == {layout}
    assert written(rewritten(found)) == text


PIECES = [b"", b"\t", b"\n", b" ", b"-", b"#", b"0", b"(", b")", b"*", b"(V*", b"\xff", "\ufeff".encode()]


@pytest.mark.parametrize("layout", BRACKETS)
@settings(max_examples=60)
@given(edits=st.lists(st.tuples(st.integers(0, 700), st.integers(0, 6), st.sampled_from(PIECES)), max_size=3))
def test_a_mutated_file_gives_a_corpus_or_a_located_error(layout, edits):
    content = BRACKETS[layout].encode()
    for at, length, piece in edits:
        content = content[: at % len(content)] + piece + content[at % len(content) + length :]
    try:
        sentences = read_text(content)
    except srldb.FormatError as error:
        assert error.file == "corpus.txt" and 1 <= error.line <= len(content.splitlines())
        with suppress(srldb.FormatError):  # the damage may hide the format
            kept = list(Reader(skip_invalid=True).in_place("corpus.txt"))
            assert written(kept).count("\n\n") == len(kept)
    else:
        assert read_text(written(sentences)) == sentences
        assert [reread(each.source, each.layout) for each in sentences] == sentences
        assert [each.forms for each in read_text(written(rewritten(sentences)))] == [each.forms for each in sentences]
