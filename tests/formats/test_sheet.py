from contextlib import suppress
from itertools import compress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import TEXTS, corpora, damaged, saved

import srldb
from srldb.corpus.columns import Semantics, Syntax
from srldb.formats.detection import LAYOUTS
from srldb.formats.lines import lines_of, with_semantics
from srldb.formats.oddities import Oddities
from srldb.formats.reader import Blocks, Reader
from srldb.formats.sheet import Sheet
from srldb.formats.writer import Target
from srldb.sample import SAMPLE


def plain_sentences(path, layer="gold"):
    """Check that the sheet of a file reads and writes its sentences as their layout does, and return which it has."""
    layout, blocks = Reader(skip_invalid=True).blocks(path)
    blocks, target = (
        Blocks(list(blocks), layout, lenient=True, marks_only=True, layer=layer),
        Target(with_semantics(layout).name),
    )
    if not (sheet := Sheet.suits(blocks, target.name, find=True) and Sheet.of(blocks)):
        return [False] * len(blocks.blocks)
    sentences, oddities = list(compress(blocks, sheet.is_plain)), Oddities()
    for each in sentences:
        oddities.add(each)
        assert not each.fault and (each.annotated or layout.name == "conllu")
    assert oddities == Oddities()
    syntax = Syntax.of(sentences, layer)
    assert sheet.syntax.words.equals(syntax.words) and sheet.syntax.lengths.tolist() == syntax.lengths.tolist()
    semantics = Semantics.of([each.predicates for each in sentences], syntax)
    assert sheet.marked.tolist() == semantics.predicate.tolist()
    for kept in (semantics.predicate >= 0, semantics.predicate % 2 == 0):
        some = semantics.of_predicates(kept)
        expected = target.render([*map(srldb.Sentence.with_predicates, sentences, some.by_sentence(syntax))])
        assert sheet.texts(some) == expected.content and not expected.losses._lost
    return sheet.is_plain.tolist()


@pytest.mark.parametrize("layout", TEXTS)
def test_a_clean_file_is_plain(layout):
    assert plain_sentences(saved(TEXTS[layout] * 2)) == [True, True]


def test_the_sample_and_a_predicted_layer_are_plain():
    assert all(plain_sentences(SAMPLE))
    assert plain_sentences(saved(TEXTS["conll09"]), "predicted") == [True]


@pytest.mark.parametrize("layout", TEXTS)
@settings(max_examples=10)
@given(drawn=st.data())
def test_any_corpus_is_read_and_written_as_its_layout_does(layout, drawn):
    plain_sentences(saved("\n\n".join(lines_of(each, LAYOUTS[layout]) for each in drawn.draw(corpora(layout)))))


@pytest.mark.parametrize("layout", TEXTS)
@settings(max_examples=100)
@given(drawn=st.data())
def test_a_damaged_sentence_is_read_alike_or_left_to_its_layout(layout, drawn):
    text = drawn.draw(damaged(layout))
    with suppress(srldb.FormatError):
        plain_sentences(saved(f"{TEXTS[layout]}{text}\n\n{TEXTS[layout]}"))


def test_parse_keeps_the_order_of_plain_unusual_and_faulty_sentences(trained, caplog):
    texts = [each.source for each in trained.sentences("sample-dev")][:6]
    texts[1], texts[3] = texts[1].replace("\tPUNCT\t", "\tPUNCT \t"), texts[3].replace("\t0\troot", "\t99\troot")
    path = saved("\n\n".join(texts))
    assert plain_sentences(path) == [True, False, True, False, True, True]
    parsed = trained.parse(path, "m", "out.txt", skip_invalid=True, jobs=1)
    assert "Sentence 4 is not labelled" in caplog.text
    whole = trained.parse(path, "m", "whole.txt", skip_invalid=True, save_as="c", jobs=1)
    assert Path("out.txt").read_text() == Path("whole.txt").read_text() and parsed == whole
