import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from strategies import ENTRY_TEXTS, LABELLED, PREDICATES, TEXTS, UD, corpora, read_text, saved, tabbed, written

import srldb
from srldb import Argument, Predicate
from srldb.corpus.rules import LABELS_ONLY, is_bracketed
from srldb.formats.detection import FORMATS, LAYOUTS
from srldb.formats.lines import lines_of
from srldb.formats.reader import Reader, reread


@pytest.mark.parametrize("layout", [*TEXTS, "up2-merged", "fipb"])
@settings(max_examples=30)
@given(drawn=st.data())
def test_writing_then_reading_is_the_identity(layout, drawn):
    sentences = drawn.draw(corpora(layout))
    found = read_text("\n\n".join(lines_of(sentence, LAYOUTS[layout]) for sentence in sentences))
    assert found == sentences
    assert {sentence.layout for sentence in found} == {layout}


@settings(max_examples=30)
@given(sentences=corpora("up2-merged"))
def test_stand_off_semantics_that_are_written_and_joined_again_are_the_same(sentences):
    sentences = [replace(each, comments=[f"# sent_id = {at}"]) for at, each in enumerate(sentences)]
    syntax = saved(written(sentences, "conllu"), "ud.conllu")
    bare = "# global.columns = UP:ARGSPANS ID UP:ARGHEADS UP:PRED\n" + "".join(
        f"{each.comments[0]}\n" + tabbed(*(f"_ {at + 1} _ _" for at in range(len(each)))) for each in sentences
    )
    joined = read_text(bare, syntax=syntax)
    labelled = [own.with_predicates(each.predicates) for own, each in zip(joined, sentences, strict=True)]
    assert read_text(written(labelled), syntax=syntax) == sentences


@pytest.mark.parametrize("layout", [*TEXTS, "up2-merged", "fipb"])
@settings(max_examples=10)
@given(drawn=st.data())
def test_a_conversion_keeps_each_part_or_warns_of_its_loss(layout, drawn, caplog):
    sentences = drawn.draw(corpora(layout))
    parts = {
        "predicates and arguments|senses": lambda s: [each[:2] for each in s.predicates],
        "predicates and arguments|labels": lambda s: [[own[:2] for own in each.arguments] for each in s.predicates],
        "spans": lambda s: [own.span for each in s.predicates for own in each.arguments if own.span],
        "predicted layer": lambda s: s.predicted,
        "DEPS and MISC": lambda s: (s.deps, s.misc),
        "empty nodes": lambda s: list(s.nodes),
        "never lost": lambda s: (s.forms, s.gold.lemma, s.gold.pos, s.gold[3:], s.comments),
    }
    for format in (each for each in FORMATS if not is_bracketed(each) and each not in LABELS_ONLY):
        caplog.clear()
        found = read_text(
            written([replace(each, source=lines_of(each, LAYOUTS[layout])) for each in sentences], format)
        )
        for name, part in parts.items():
            assert list(map(part, found)) == list(map(part, sentences)) or re.search(name, caplog.text), (format, name)


PIECES = [b"", b"\t", b"\n", b"\r", b" ", b"_", b"-", b"#", b"0", b"1", b"9", b".", b"Y", b"|", b"\xff", b"\x00"]
PIECES += [b":"] + [each.encode() for each in "\ufeff²٣\u2028"]


@pytest.mark.parametrize("layout", TEXTS | ENTRY_TEXTS)
@settings(max_examples=120)
@example(edits=[(145, 6, b"\xff")])  # two faults in one line
@given(edits=st.lists(st.tuples(st.integers(0, 450), st.integers(0, 6), st.sampled_from(PIECES)), max_size=4))
def test_a_mutated_file_gives_a_corpus_or_a_located_error(layout, edits):
    content = (TEXTS | ENTRY_TEXTS)[layout].encode() * 2
    options = {"syntax": saved(UD, "ud.conllu")} if layout == "up2-stand-off" else {}
    for at, length, piece in edits:
        content = content[:at] + piece + content[at + length :]
    try:
        sentences = read_text(content, **options)
    except srldb.FormatError as error:
        assert error.file == "corpus.txt" and 1 <= error.line <= len(content.splitlines())
        with suppress(srldb.FormatError):  # the damage may hide the format
            kept = list(Reader(skip_invalid=True, **options).in_place("corpus.txt"))
            assert str(error) in [str(each.fault) for each in kept]
            assert written(kept).count("\n\n") == len(kept)
    else:
        assert read_text(written(sentences), **options) == sentences
        assert [reread(each.source, each.layout) for each in sentences] == sentences


@pytest.mark.parametrize("layout", LABELLED)
def test_new_predicates_change_the_semantic_cells_alone(layout):
    (sentence,) = read_text(TEXTS[layout].replace("A1", "A4").replace("try.01", "try.04"))
    assert written([sentence.with_predicates(PREDICATES)]) == TEXTS[layout]


def test_plain_conllu_comes_back_labelled_in_the_english_layout():
    assert written([read_text(TEXTS["conllu"])[0].with_predicates(PREDICATES)]) == TEXTS["up1-english"]


def test_a_predicate_that_is_its_own_argument_shows_the_label_for_v():
    sentence = read_text(TEXTS["conllu"])[0].with_predicates([Predicate(1, "cat.01", [Argument(1, "A0")])])
    assert written([sentence]).splitlines()[0].endswith("\tcat.01\tA0")


@pytest.mark.parametrize("layout", LABELLED)
@pytest.mark.parametrize("format", ["conll09", "up1"])
def test_conversion_keeps_the_tree_and_the_semantics(layout, format):
    (found,) = read_text(written(read_text(TEXTS[layout]), format), format)
    assert (found.gold.head, found.gold.pos, found.predicates) == ([2, 0, 2], ["NNS", "VBP", "VBG"], PREDICATES)


def test_conversion_gives_a_marked_predicate_no_sense():
    marked = read_text(tabbed("1 Go _ go _ VB _ _ _ 0 _ ROOT Y"))
    assert read_text(written(marked, "up1"))[0].predicates == [Predicate(1, None, [])]


def test_conversion_warns_once_of_what_is_lost(caplog):
    assert written(read_text(TEXTS["conll09"] * 2), "conllu").count("\n") == 8
    (warning,) = caplog.messages
    assert "predicates and arguments" in warning and "the predicted layer" in warning


def test_a_gz_name_is_written_compressed():
    sentences = read_text(TEXTS["conll09"])
    srldb.write(sentences, "out.gz")
    assert list(srldb.read("out.gz")) == sentences


def test_a_failed_write_leaves_the_old_file():
    saved("old", "out.txt")
    with pytest.raises(srldb.FormatError):
        srldb.write(srldb.read(saved(TEXTS["conllu"] * 3 + "1\tcut")), "out.txt")
    assert Path("out.txt").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["corpus.txt", "out.txt"]
