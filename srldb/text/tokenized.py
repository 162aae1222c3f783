"""Sentences whose words and boundaries the user gives: the lines of a file, or lists of words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from numbers import Integral

from .._util.errors import FormatError, SrldbError
from .._util.files import PathLike
from .._util.lists import is_list
from .._util.plurals import count_of
from ..corpus.rules import MAX_TOKENS, TOO_LONG
from ..corpus.sentence import Layer, Origin, Predicate, Sentence, excerpt_comments
from .documents import Paragraph, check_decoded, numbered_lines

# A byte-order mark starts a later line where files were joined.
_MARGIN = re.compile(r"[\s\ufeff]*")
_NOT_IN_A_WORD = re.compile(r"[\t\r\n\x00\ud800-\udfff]")
_EXAMPLE = '[["Dogs", "chase", "cats"]]'


def read_lines(path: PathLike, encoding: str, document: str) -> Iterator[Paragraph]:
    """Read each line that is not blank as a paragraph, without the white space around it.

    Offsets count as in `read_paragraphs`: they include line endings, but not the file's byte-order mark.
    """
    start = 0
    for number, line in numbered_lines(path, encoding):
        check_decoded(Paragraph(document, start, number, line), path, encoding)
        if text := _MARGIN.sub("", line, count=1):
            yield Paragraph(document, start + len(line) - len(text), number, text.rstrip())
        start += len(line)


def sentence_of_line(line: Paragraph, *, lenient: bool) -> Sentence:
    """Split a line at white space. Too many words are an error or, if `lenient` is true, the sentence's `fault`."""
    words = line.text.split()
    fault = FormatError(line.document, line.line, TOO_LONG) if len(words) > MAX_TOKENS else None
    if fault and not lenient:
        raise fault
    comments = excerpt_comments(line.document, line.start, line.text)
    return replace(_unparsed(words), comments=comments, origin=Origin(line.document, line.line), fault=fault)


def sentences_of_words(
    sentences: Iterable[Sequence[str]], predicates: Iterable[Sequence[int] | None] | None
) -> list[Sentence]:
    """Validate lists of words and the positions of their predicates, and return a sentence for each.

    A sentence whose positions are None is not `annotated`.
    """
    if not is_list(sentences):
        raise SrldbError(
            f"Give a list of sentences, each a list of words, such as {_EXAMPLE}. For a string, use `label_text`."
        )
    if not (predicates is None or is_list(predicates)):
        raise SrldbError("`predicates` must have a list of positions, or None, for each sentence, such as [[2], None].")
    given = list(sentences)
    positions = [None] * len(given) if predicates is None else list(predicates)
    if len(positions) != len(given):
        raise SrldbError(
            f"`predicates` has {count_of(len(positions), 'item')} for {count_of(len(given), 'sentence')}. "
            "Give a list of positions, or None, for each sentence."
        )
    both = enumerate(zip(given, positions, strict=True), 1)
    return [_sentence_of_words(words, tokens, f"Sentence {number}") for number, (words, tokens) in both]


def _sentence_of_words(given: Sequence[str], positions: Sequence[int] | None, place: str) -> Sentence:
    words = _checked_words(given, place)
    tokens = [] if positions is None else _checked_positions(positions, len(words), place)
    if not words:
        return placeholder(FormatError(place, None, "it has no words."))
    return replace(_unparsed(words), predicates=[Predicate(at, None) for at in tokens], unannotated=positions is None)


def placeholder(fault: FormatError) -> Sentence:
    """Return a sentence with no words, which keeps the place of an input. Like any faulty one, it is not labelled."""
    return replace(_unparsed([]), fault=fault)


def _checked_positions(given: Sequence[object], length: int, place: str) -> list[int]:
    if not is_list(given):
        raise SrldbError(f"{place}: its predicates must be a list of positions or None, not {type(given).__name__}.")
    positions = set()
    for position in given:
        if isinstance(position, bool) or not isinstance(position, Integral):
            raise SrldbError(f"{place}: a predicate's position must be an integer, not {type(position).__name__}.")
        if not 1 <= int(position) <= length:
            raise SrldbError(
                f"{place}: a predicate's position is outside its {count_of(length, 'word')}. Positions count from 1."
            )
        positions.add(int(position))
    return sorted(positions)


def _checked_words(given: Sequence[object], place: str) -> list[str]:
    if not is_list(given):
        shown = f"{given!r:.40}" if isinstance(given, str) else type(given).__name__
        raise SrldbError(f"{place} must be a list of words, not {shown}. A single sentence is like {_EXAMPLE}.")
    words = []
    for number, word in enumerate(given, 1):
        if not isinstance(word, str):
            raise SrldbError(f"{place}: word {number} must be a string, not {type(word).__name__}.")
        if not word.strip():
            raise SrldbError(f"{place}: word {number} is empty or only white space.")
        if bad := _NOT_IN_A_WORD.search(word):
            raise SrldbError(f"{place}: word {number} contains {bad[0]!r}, which a word may not.")
        words.append(str(word))
    if len(words) > MAX_TOKENS:
        raise SrldbError(f"{place}: {TOO_LONG}")
    return words


def _unparsed(words: list[str]) -> Sentence:
    length = len(words)
    return Sentence(words, Layer.empty(length), Layer.empty(length), (), deps=[None] * length, misc=[None] * length)
