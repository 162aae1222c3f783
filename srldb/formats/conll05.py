"""The props of the CoNLL-2005 shared task: alone, or after columns of words, tags and syntax."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..corpus.rules import NO_SEMANTICS
from ..corpus.sentence import Sentence
from .blocks import Block
from .bracket_rows import BRACKET, is_conll2012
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

_SENSE_NUMBER = re.compile(r"-|[0-9]+|XX")


def lemma_column(rows: Sequence[Sequence[str]]) -> int:
    """Return the index of the column of predicates' lemmas, which is the last one that has no brackets."""
    at = min(map(len, rows)) - 1
    while at and any(BRACKET.fullmatch(row[at]) for row in rows):
        at -= 1
    return at


def _has_numbers(before: Sequence[Column]) -> bool:
    """Return whether the columns before the lemmas end with sense numbers, as the shared task's full files do."""
    if len(before) < 2 or not all(map(_SENSE_NUMBER.fullmatch, before[-1])):
        return False
    return len(before) > 2 or any(map(str.isdecimal, before[-1]))  # otherwise it is a column of unknown tags


def _tags(before: Sequence[Column]) -> Column | None:
    has_tags = len(before) - _has_numbers(before) > 1 and not all(map(BRACKET.fullmatch, before[1]))
    return before[1] if has_tags else None


def _read(block: Block, marks_only: bool, *, has_words: bool) -> Sentence:
    columns, at = columns_of(block, 1), lemma_column(block.rows)
    if is_conll2012(block.rows[0]):
        raise block.fault(0, "this row is conll2012, in a file that is read as conll05. Keep the files apart.")
    if bool(at) != has_words:
        began = "with a column of words" if has_words else "as props alone"
        raise block.fault(0, f"the file began {began}, but this sentence has its lemmas in column {at + 1}.")
    before, senses = columns[:at], columns[at]
    if _has_numbers(before):
        both = zip(senses, before[-1], strict=True)
        senses = [lemma if {lemma, number} & NO_SEMANTICS else f"{lemma}.{number}" for lemma, number in both]
    words = before[0] if before else ["_"] * len(senses)
    return read_sentence(block, words, _tags(before), senses, columns[at + 1 :], marks_only=marks_only)


def _original(sentence: Sentence, layout: str) -> list[Column]:
    """Return the columns that the sentence was read with, up to and including the lemmas."""
    columns = original_columns(sentence, layout)
    return columns[: lemma_column(list(zip(*columns, strict=True))) + 1] if columns else []


def holds_sense_numbers(sentence: Sentence, layout: str) -> bool:
    return _has_numbers(_original(sentence, layout)[:-1])


def _props(sentence: Sentence, original: list[Column]) -> list[Column]:
    lemmas = {}
    for token, sense, _, probability in sentence.predicates:
        given = original[-1][token - 1] if original else "-"
        # srl-eval.pl skips a predicate whose lemma differs from the gold one, so a model's output keeps the input's.
        is_kept = given not in NO_SEMANTICS and (probability is not None or given == sense)
        lemmas[token] = given if is_kept else split_sense(sense or "Y")[0]
    return [filled(lemmas, len(sentence)), *bracket_columns(sentence)]


def _write(sentence: Sentence) -> list[Column]:
    original = _original(sentence, CONLL05.name)
    before = original[:-1] or words_and_tags(sentence, None, None)
    if original:
        tags = _tags(before)
        count = 2 if tags else 1
        before[:count] = words_and_tags(sentence, before[0], tags or before[0])[:count]
        if _has_numbers(before):
            numbers = {each.token: split_sense(each.sense or "")[1] for each in sentence.predicates}
            cells = {token: each if _SENSE_NUMBER.fullmatch(each or "-") else "XX" for token, each in numbers.items()}
            before[-1] = [cell or "-" for cell in filled(cells, len(sentence))]
    return [*before, *_props(sentence, original)]


def _write_alone(sentence: Sentence) -> list[Column]:
    return _props(sentence, _original(sentence, PROPS.name))


def _blank(row: Row, _: Sequence[str]) -> Row:
    at = max((at for at, cell in enumerate(row) if set(cell).isdisjoint("(*)")), default=0)
    return [*row[:at], "-", *["*"] * len(row[at + 1 :])]


def _words(block: Block) -> list[str]:
    return [row[0] for row in block.rows]


CONLL05 = Layout("conll05", "conll05", partial(_read, has_words=True), _write, _blank, 0, spell=spell, words=_words)
PROPS = replace(
    CONLL05,
    name="conll05-props",
    read=partial(_read, has_words=False),
    write=_write_alone,
    words=lambda block: ["_"] * len(block.rows),
)
