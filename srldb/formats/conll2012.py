"""The CoNLL-2012 format, in the layouts of PropBank and of OntoNotes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..corpus.rules import NO_SEMANTICS, NO_SENSE
from ..corpus.sentence import Sentence
from .blocks import Block, cell_of
from .bracket_rows import BRACKET
from .brackets import (
    bracket_columns,
    columns_of,
    filled,
    original_columns,
    read_sentence,
    spell,
    split_sense,
    words_and_tags,
)
from .layout import Column, Layout, Row

_TOKEN, _WORD, _TAG, _PARSE, _LEMMA, _SENSE, _WORD_SENSE, _SPEAKER, _NAMES = range(2, 11)
_EWT_DOCUMENT = re.compile(r"(?:.*/)?ewt/([^/]+)/\d+/(.+)\.xml")
_NUMBERED_ID = re.compile(r"(.+)-(?!0000)([0-9]{4})")


def is_ontonotes(row: Sequence[str]) -> bool:
    """Return whether a row has a word sense and a speaker where PropBank's layout has brackets."""
    return len(row) > _NAMES + 1 and "*" not in row[_WORD_SENSE] + row[_SPEAKER] and row[_NAMES] != ""


def sent_id_of(row: Sequence[str]) -> str | None:
    """Return the sent_id that a row's document and sentence number imply, in the form that UD English-EWT uses."""
    if len(row) < 2 or row[0] == "-" or not (row[1].isdecimal() and len(row[1]) < 10):
        return None
    ewt = _EWT_DOCUMENT.fullmatch(row[0])
    return f"{'-'.join(ewt.groups()) if ewt else row[0]}-{int(row[1]) + 1:04}"


def _columns(block: Block, required: int) -> list[Column]:
    columns = columns_of(block, required)
    for row, cell in enumerate(columns[_TOKEN]):
        if cell != str(row):
            raise block.fault(row, f"token numbers are out of order: found {cell[:40]} where {row} should be.")
    return columns


def _read_propbank(block: Block, marks_only: bool) -> Sentence:
    columns = _columns(block, _SENSE + 1)
    sentence = read_sentence(
        block, columns[_WORD], columns[_TAG], columns[_SENSE], columns[_SENSE + 1 :], marks_only=marks_only
    )
    if sentence.sent_id or not (sent_id := sent_id_of(block.rows[0])):
        return sentence
    return replace(sentence, comments=[*sentence.comments, f"# sent_id = {sent_id}"])


def _read_ontonotes(block: Block, marks_only: bool) -> Sentence:
    columns = _columns(block, _NAMES + 2)
    for row, cells in enumerate(block.rows):
        if BRACKET.fullmatch(cells[_WORD_SENSE]) or BRACKET.fullmatch(cells[-1]):
            cause = "the file is in OntoNotes' layout, but this row has a bracket for its word sense or coreference."
            raise block.fault(row, cause)
    # A lemma without a frame number belongs to a word sense, and marks no predicate.
    senses = [
        number if number in NO_SENSE or lemma in NO_SEMANTICS else f"{lemma}.{number}"
        for lemma, number in zip(columns[_LEMMA], columns[_SENSE], strict=True)
    ]
    return read_sentence(block, columns[_WORD], columns[_TAG], senses, columns[_NAMES + 1 : -1], marks_only=marks_only)


def _syntax_columns(sentence: Sentence, original: list[Column]) -> list[Column]:
    """Return the columns before the lemma."""
    if original:
        return [*original[:_WORD], *words_and_tags(sentence, original[_WORD], original[_TAG]), original[_PARSE]]
    length, numbered = len(sentence), _NUMBERED_ID.fullmatch(sentence.sent_id or "")
    document, number = (numbered[1], int(numbered[2]) - 1) if numbered else (sentence.sent_id or "-", 0)
    place = [[document.lstrip("#") or "-"] * length, [str(number)] * length, list(map(str, range(length)))]
    return [*place, *words_and_tags(sentence, None, None), ["*"] * length]


def _write_propbank(sentence: Sentence) -> list[Column]:
    original = original_columns(sentence, PROPBANK.name)
    named = zip(original[_LEMMA], original[_SENSE], strict=True) if original else ()
    frames = {token: frame for token, (frame, sense) in enumerate(named, 1) if sense in NO_SEMANTICS}
    senses = {}
    for token, sense, _, _ in sentence.predicates:
        senses[token] = sense or "Y"
        # The frame is the name of a frame file, which need not be the sense's lemma.
        is_unchanged = original and original[_SENSE][token - 1] == senses[token]
        frames[token] = original[_LEMMA][token - 1] if is_unchanged else split_sense(sense or "-")[0]
    semantics = filled(frames, len(sentence)), filled(senses, len(sentence))
    return [*_syntax_columns(sentence, original), *semantics, *bracket_columns(sentence)]


def _write_ontonotes(sentence: Sentence) -> list[Column]:
    original, length = original_columns(sentence, ONTONOTES.name), len(sentence)
    lemmas, numbers = dict(enumerate(original[_LEMMA], 1)) if original else {}, {}
    for token, sense, _, _ in sentence.predicates:
        lemma, number = split_sense(sense or "")
        lemmas[token], numbers[token] = (lemma, number) if number else ("-", sense or "Y")
    nothing = ["-"] * length
    others = original[_WORD_SENSE : _NAMES + 1] or [nothing, nothing, ["*"] * length]
    semantics = filled(lemmas, length), filled(numbers, length)
    coreference = original[-1] if original else nothing
    return [*_syntax_columns(sentence, original), *semantics, *others, *bracket_columns(sentence), coreference]


def _blank_propbank(row: Row, _: Sequence[str]) -> Row:
    return [cell if at < _LEMMA else "-" if at <= _SENSE else "*" for at, cell in enumerate(row)]


def _blank_ontonotes(row: Row, _: Sequence[str]) -> Row:
    return ["-" if at == _SENSE else "*" if _NAMES < at < len(row) - 1 else cell for at, cell in enumerate(row)]


def _words(block: Block) -> list[str]:
    return [cell_of(row, _WORD) or "_" for row in block.rows]


PROPBANK = Layout(
    "conll2012", "conll2012", _read_propbank, _write_propbank, _blank_propbank, 0, spell=spell, words=_words
)
ONTONOTES = replace(
    PROPBANK, name="conll2012-ontonotes", read=_read_ontonotes, write=_write_ontonotes, blank=_blank_ontonotes
)
