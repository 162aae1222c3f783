"""Splitting several strings into sentences in one batch, while keeping each string's sentences apart."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from .._util.errors import FormatError, SrldbError
from .._util.lists import is_list
from ..corpus.sentence import Sentence, excerpt_comments
from .documents import Paragraph, paragraphs
from .parser import Pipeline
from .splitter import Splitter
from .tokenized import sentence_of_line

log = logging.getLogger(__name__)

_SURROGATE = re.compile("[\ud800-\udfff]")
UNKNOWN_SCRIPT = "the text is in a script without spaces, which the model has not learnt to split."


def checked_texts(texts: Iterable[object]) -> list[str]:
    if not is_list(texts):
        raise SrldbError(f"Give a list of strings, not {type(texts).__name__}. For one string, use `label_text`.")
    checked = []
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise SrldbError(f"Text {number} must be a string, not {type(text).__name__}.")
        if cause := not_unicode(text):
            raise SrldbError(f"Text {number} {cause}")
        checked.append(str(text))
    return checked


def not_unicode(text: str) -> str | None:
    """Return the end of a message about a string that cannot be encoded, or None if it can be."""
    if bad := _SURROGATE.search(text):
        return f"has the lone surrogate {bad[0]!r} at offset {bad.start()}, which is half a character. Remove it."
    return None


def split_texts(texts: Sequence[str], splitter: Splitter | Pipeline) -> list[list[Sentence]]:
    """Return the sentences of each text, with offsets into that text.

    Messages name a text by its number. Its sentences do not, so that they are the same in any batch.
    """
    split: dict[str, list[Sentence]] = {f"Text {number}": [] for number in range(1, len(texts) + 1)}
    given = [each for name, text in zip(split, texts, strict=True) for each in paragraphs([text], name)]
    for sentence in _sentences(given, splitter) if isinstance(splitter, Splitter) else splitter.sentences(given):
        assert sentence.origin
        sentences = split[sentence.origin.file]
        sentences.append(replace(sentence, comments=excerpt_comments("text", sentence.start, sentence.text)))
        if sentence.fault:
            log.warning("Sentence %d is not labelled: %s", len(sentences), sentence.fault)
    return list(split.values())


def _sentences(given: Iterable[Paragraph], splitter: Splitter) -> Iterator[Sentence]:
    """A paragraph that cannot be split becomes one faulty sentence, so that it does not fail the rest of the batch."""
    for paragraph in given:
        if splitter.words.segmenter.can_split(paragraph.text):
            yield from splitter.sentences([paragraph])
        else:
            margin = len(paragraph.text) - len(paragraph.text.lstrip())
            line = paragraph._replace(start=paragraph.start + margin, text=paragraph.text.strip())
            fault = FormatError(paragraph.document, paragraph.line_at(margin), UNKNOWN_SCRIPT)
            yield replace(sentence_of_line(line, lenient=True), fault=fault)
