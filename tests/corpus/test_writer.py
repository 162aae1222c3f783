import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import LABELLED, PREDICATES, TEXTS, corpora, read_text, saved, tabbed

import srldb
from srldb import Argument, Predicate
from srldb.corpus.formats import LAYOUTS
from srldb.corpus.reader import reread
from srldb.corpus.writer import lines_of


def written(sentences, format=None):
    stream = io.StringIO()
    srldb.write(sentences, stream, format)
    return stream.getvalue()


@pytest.mark.parametrize("layout", TEXTS)
@settings(max_examples=30)
@given(drawn=st.data())
def test_writing_then_reading_is_the_identity(layout, drawn):
    sentences = drawn.draw(corpora(layout))
    found = read_text("\n\n".join(lines_of(sentence, LAYOUTS[layout]) for sentence in sentences))
    assert found == sentences
    assert {sentence.layout for sentence in found} == {layout}


PIECES = [b"", b"\t", b"\n", b"\r", b" ", b"_", b"-", b"#", b"0", b"1", b"9", b".", b"Y", b"|", b"\xff", b"\x00"]
PIECES += [each.encode() for each in "\ufeff²٣\u2028"]


@pytest.mark.parametrize("layout", TEXTS)
@settings(max_examples=120)
@given(edits=st.lists(st.tuples(st.integers(0, 350), st.integers(0, 6), st.sampled_from(PIECES)), max_size=4))
def test_a_mutated_file_gives_a_corpus_or_a_located_error(layout, edits):
    content = TEXTS[layout].encode() * 2
    for at, length, piece in edits:
        content = content[:at] + piece + content[at + length :]
    try:
        sentences = read_text(content)
    except srldb.FormatError as error:
        assert error.file == "corpus.txt" and 1 <= error.line <= len(content.splitlines())
    else:
        assert read_text(written(sentences)) == sentences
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


def test_a_gz_name_is_written_packed():
    sentences = read_text(TEXTS["conll09"])
    srldb.write(sentences, "out.gz")
    assert list(srldb.read("out.gz")) == sentences


def test_a_failed_write_leaves_the_old_file():
    saved("old", "out.txt")
    with pytest.raises(srldb.FormatError):
        srldb.write(srldb.read(saved(TEXTS["conllu"] * 3 + "1\tcut")), "out.txt")
    assert Path("out.txt").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["corpus.txt", "out.txt"]
