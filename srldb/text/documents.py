"""Splitting a document into paragraphs. A sentence never crosses a paragraph boundary."""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from .._util.errors import FormatError
from .._util.files import PathLike
from .._util.plurals import count_of
from ..formats.blocks import MAX_LINE, UNDECODED, display_name, not_in, open_text

log = logging.getLogger(__name__)

# In characters. The limit bounds the parser's memory use, but is large enough for the longest sentence.
MAX_PARAGRAPH = 16_000

_BREAK = r"(?:\r\n|\r(?!\n)|\n)"
_BLANK_LINE = re.compile(rf"{_BREAK}[^\S\r\n]*{_BREAK}|\u2029")
# Where to cut a longer paragraph, in order of preference. Each pattern matches up to the last such place.
_CUTS = [re.compile(f"(?s).*{end}") for end in (r"[.!?]\r?\n", r"(?:\w{3}[.!?]\s|[。！？])", r"\n", r"\s", "")]


class Paragraph(NamedTuple):
    document: str
    start: int  # in characters
    line: int
    text: str

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)


def read_paragraphs(path: PathLike, encoding: str, document: str) -> Iterator[Paragraph]:
    """Read a file's paragraphs. Line endings are kept so that offsets stay valid; a byte-order mark is dropped."""
    with open_text(path, encoding, newline="") as stream:
        first = stream.read(1).removeprefix("\ufeff")
        for paragraph in paragraphs(iter(partial(stream.read, MAX_PARAGRAPH), ""), document, first):
            check_decoded(paragraph, path, encoding)
            yield paragraph


def numbered_lines(path: PathLike, encoding: str) -> Iterator[tuple[int, str]]:
    """Yield a file's lines with their numbers. Line endings are kept; the file's byte-order mark is dropped."""
    with open_text(path, encoding, newline="") as stream:
        for number, line in enumerate(iter(partial(stream.readline, MAX_LINE + 1), ""), 1):
            if len(line.encode(errors="replace")) > MAX_LINE:
                raise FormatError(display_name(path), number, "the line is longer than 1 MB, which is the limit.")
            if line := line.removeprefix("\ufeff") if number == 1 else line:
                yield number, line


def check_decoded(paragraph: Paragraph, path: PathLike, encoding: str) -> None:
    if bad := UNDECODED.search(paragraph.text):
        raise FormatError(display_name(path), paragraph.line_at(bad.start()), not_in(encoding, paragraph.text))


def paragraphs(pieces: Iterable[str], document: str, text: str = "") -> Iterator[Paragraph]:
    """Yield the paragraphs of a document that consists of `text` followed by `pieces`.

    The result does not depend on how the document is divided into pieces.
    """
    pieces, at, start, line, ended = iter(pieces), 0, 0, 1, False
    cuts: list[tuple[int, int]] = []  # the line and the offset of each cut
    while at < len(text) or not ended:
        if len(text) - at <= MAX_PARAGRAPH and not ended:
            piece = next(pieces, None)
            text, at, ended = text[at:] + (piece or ""), 0, piece is None
            continue
        limit = at + MAX_PARAGRAPH
        if blank := _BLANK_LINE.search(text, at, limit):
            end = blank.end()
        elif len(text) <= limit:
            end = len(text)
        else:
            end = next(cut.end() for pattern in _CUTS if (cut := pattern.match(text, at + MAX_PARAGRAPH // 2, limit)))
            if not text[at:end].isspace():
                cuts.append((line + text.count("\n", at, end), start + end - at))
        if not (paragraph := text[at:end]).isspace():
            yield Paragraph(document, start, line, paragraph)
        at, start, line = end, start + len(paragraph), line + paragraph.count("\n")
    if cuts:
        log.warning(
            "%s, line %d: a paragraph of over %s characters was cut at character %d (%s in all), which may split a "
            "sentence. Put blank lines between paragraphs to choose the places.",
            document,
            cuts[0][0],
            f"{MAX_PARAGRAPH:,}",
            cuts[0][1],
            count_of(len(cuts), "cut"),
        )
