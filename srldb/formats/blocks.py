"""Splitting a file into blocks of cells, one block per sentence."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby, islice
from operator import itemgetter
from typing import TextIO

from .._util.errors import FormatError, SrldbError
from .._util.files import PathLike, is_gzip
from ..corpus.rules import MAX_TOKENS, TOO_LONG
from ..corpus.sentence import Reading, Remark, Sentence
from .bracket_rows import END_OF_DOCUMENT, cells_in, is_comment, rows_in, shows_brackets, starts_sentence
from .declarations import declared_columns, usual_names

MAX_LINE = 1_000_000
_COMMENT_JOINED_TO_ROW = "a comment runs on from this row, as when files are joined. Break the line."

_BEFORE_FIRST_TOKEN = re.compile(r"1-\d+|0\.\d+")
_ANY_ID = re.compile(r"\d+([-.]\d+)?")
# Comments that do not end in a tab, and then rows with tabs, whose IDs start at 1 only once.
_ORDINARY = re.compile(
    r"(?P<comments>(?:#.*(?<!\t)\n)*+)(?:1-[0-9]+\t.*\n)?1\t.*\n(?:(?:[2-9]|1[0-9.])[-.0-9]*\t.*\n)*+"
)
_RUN_LINES = 200  # lines that are held at once, each of which may take MAX_LINE bytes
# Patterns for the start of a row which show that the real cause of a fault is how the file was saved.
_SAVING_MISTAKES = {
    re.compile(
        r'"?\d+(-\d+)?"?([,;][^,;]*){3}'
    ): "the columns are separated by commas or semicolons. Save the file with tabs.",
    re.compile("\x1b"): "the line has a terminal's colour codes. Save the file without them.",
    re.compile(r'"(#|\d+"$)'): "the cells are in quotes, as a spreadsheet saves them. Save the file without quoting.",
}
UNDECODED = re.compile("[\udc80-\udcff\x00]")


@dataclass
class Block:
    """The lines of one sentence."""

    file: str
    lines: list[str] = field(default_factory=list)  # comments and rows, in the file's order
    comments: list[str] = field(default_factory=list)
    row_lines: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)  # the line number of each row
    spaced: bool = False  # whether any row has spaces between its cells instead of tabs
    declaration: str = ""  # the `# global.columns` line that applies, which is not included in `lines`
    syntax: "Block | None" = None  # for a stand-off or bracket sentence, the matching sentence of the UD file
    bracketed: bool = False  # whether it is from a bracket file, whose rows have no ID
    error: FormatError | None = None  # a fault found while splitting the file
    short_rows: int = 0  # the number of rows that lack label cells, set by the layout
    remarks: list[Remark] = field(default_factory=list)
    reading: Reading = "usual"
    uses_stars: bool = False  # whether the file writes * for "none", so that _ means "not annotated"
    allows_cycles: bool = False  # true for a system's output that is only being scored
    sentence: Sentence | None = None  # for jsonl and brat, which have no rows: the sentence, already read

    @cached_property
    def rows(self) -> list[list[str]]:
        """The cells of each row.

        They take many times the memory of the lines, so they are split lazily, by the process that reads them.
        """
        if self.bracketed:
            return rows_in(self.row_lines)
        return [line.rstrip(" ").split("\t") for line in self.row_lines]

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the declared columns.

        In a block joined to a treebank, project-specific columns such as STANZA:HEAD are not used as syntax.
        """
        declared = declared_columns(self.declaration)
        return declared if self.syntax and "ID" in declared else usual_names(declared)

    @property
    def source(self) -> str:
        """The sentence's lines, with the column declaration and any joined syntax, so that it can be read alone."""
        text = "\n".join([self.declaration, *self.lines] if self.declaration else self.lines)
        return f"{text}\n\n{self.syntax.source}" if self.syntax else text

    def size(self) -> int:
        return len(self.numbers)

    def fault(self, row: int, cause: str) -> FormatError:
        first = "" if self.sentence else self.rows[row][0]
        cause = next((message for pattern, message in _SAVING_MISTAKES.items() if pattern.match(first)), cause)
        return FormatError(self.file, self.numbers[row], cause)

    def remark(self, row: int, kind: str, detail: str = "") -> None:
        self.remarks.append(Remark(kind, self.numbers[row], detail))

    def add_comments(self, comments: list[str]) -> None:
        self.comments += comments
        self.lines += comments
        comments.clear()


def display_name(path: PathLike) -> str:
    return "standard input" if path == "-" else str(path)


def read_blocks(path: PathLike, encoding: str, *, lenient: bool = False) -> Iterator[Block]:
    """Read the blocks of a file of columns, which may be a .gz file, or standard input for `-`."""
    return column_blocks(read_lines(path, encoding), display_name(path), encoding, lenient=lenient)


def column_blocks(lines: Iterator[str], file: str, encoding: str, *, lenient: bool) -> Iterator[Block]:
    bracketed, all_lines = shows_brackets(lines)
    yield from split_blocks(all_lines, file, encoding=encoding, lenient=lenient, bracketed=bracketed)


def is_bracket_file(path: PathLike, encoding: str) -> bool:
    return shows_brackets(read_lines(path, encoding))[0]


def stored_block(source: str, file: str = "a stored sentence", *, bracketed: bool = False) -> Block:
    """Rebuild a block from its `source`."""
    text, _, syntax = source.partition("\n\n")
    (block,) = split_blocks(text.split("\n"), file, bracketed=bracketed)
    block.syntax = stored_block(syntax, file) if syntax else None
    return block


def read_lines(path: PathLike, encoding: str) -> Iterator[str]:
    with open_text(path, encoding) as stream:
        for number, line in enumerate(iter(partial(stream.readline, MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE // 4 and len(line.encode(errors="replace")) > MAX_LINE:
                raise FormatError(display_name(path), number, "the line is longer than 1 MB, which is the limit.")
            yield line


def not_in(encoding: str, text: str = "") -> str:
    """Return the error message for `text`, which has bytes that could not be decoded with `encoding`."""
    if text.startswith("\x1f"):
        return "this is gzip data. Give the file a name that ends in .gz, or pipe it through `gunzip`."
    if "\x00" in text and encoding == "utf-8":
        return "this line has a NUL character. If the file is UTF-16, give --encoding utf-16; else remove it."
    return (
        f"these bytes are not {encoding} text. "
        "Name the file's encoding with --encoding, such as latin-1, cp1252 or utf-16."
    )


@contextmanager
def open_text(path: PathLike, encoding: str, newline: str | None = None) -> Iterator[TextIO]:
    """Open a file, a .gz file, or standard input for `-`, as text.

    Undecodable bytes become surrogates, so that an error message can name their line.
    """
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise SrldbError(f"There is no encoding '{encoding}'. Try utf-8, latin-1 or utf-16.") from None
    try:
        if path == "-":
            stream = io.TextIOWrapper(sys.stdin.buffer, encoding, "surrogateescape", newline)
            try:
                yield stream
            finally:
                stream.detach()
        else:
            opener = gzip.open if is_gzip(path) else open
            with opener(path, "rt", encoding=encoding, errors="surrogateescape", newline=newline) as file:
                yield file
    except UnicodeError as error:
        raise FormatError(display_name(path), None, not_in(encoding)) from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise FormatError(display_name(path), None, f"cannot be read: {cause}.") from error


def split_blocks(
    lines: Iterable[str], file: str, *, encoding: str = "utf-8", lenient: bool = False, bracketed: bool = False
) -> Iterator[Block]:
    """Group lines by sentence. Comments go with the sentence that follows them, if there is one.

    If `lenient` is true, a fault is stored in its block's `error` instead of being raised, and reading continues.
    """

    def raise_unless_lenient(number: int, cause: str) -> FormatError:
        if not lenient:
            raise FormatError(file, number, cause)
        return FormatError(file, number, cause)

    block, comments, ended = Block(file), list[str](), False
    declaration, id_column, previous, error = "", 0, "", None
    for first, run in _runs(lines):
        is_between_sentences = (ended or not block.numbers) and not (comments or error)
        if is_between_sentences and not (bracketed or declaration) and (ordinary := _ordinary_block(run, first, file)):
            if block.numbers:
                yield block
            block, ended, previous = ordinary, False, ordinary.row_lines[-1].partition("\t")[0]
            continue
        for number, raw in enumerate(run, first):
            line = raw.rstrip("\n").lstrip("\ufeff")
            if not line or line.isspace():
                ended = True
                continue
            if ("\x00" in line or not line.isascii()) and UNDECODED.search(line):
                error = error or raise_unless_lenient(number, not_in(encoding, line))
            if line[0] == "#" and _is_comment(line, id_column, bracketed):
                line = line.rstrip("\t")  # spreadsheets pad comments like any other row
                if columns := usual_names(declared_columns(line)):
                    declaration, id_column = line, columns.index("ID") if "ID" in columns else 0
                elif bracketed and block.numbers and line.startswith(END_OF_DOCUMENT):
                    block.add_comments([line])
                else:
                    comments.append(line)
                continue
            spaced = "\t" not in line
            if bracketed:
                identifier, restarts = "", starts_sentence(cells_in(line))
            else:
                line = "\t".join(cell for cell in line.split(" ") if cell) if spaced else line
                identifier = cell_of(line.rstrip(" ").split("\t"), id_column) if id_column else line.partition("\t")[0]
                restarts = identifier[:1] in "01" and _restarts(identifier, previous)
            if block.numbers and (ended or restarts):
                if not (ended or bracketed) and "# " in block.row_lines[-1].rstrip(" ").rpartition("\t")[2]:
                    block.error = block.error or raise_unless_lenient(block.numbers[-1], _COMMENT_JOINED_TO_ROW)
                yield block
                block = Block(file)
            if not block.numbers:
                block.declaration, block.bracketed = declaration, bracketed
            ended, previous = False, identifier
            if comments:
                block.add_comments(comments)
            block.spaced |= spaced
            block.lines.append(line)
            block.row_lines.append(line)
            block.numbers.append(number)
            if len(block.numbers) == 3 * MAX_TOKENS:  # ranges and empty nodes are rows too
                error = error or raise_unless_lenient(block.numbers[0], TOO_LONG)
            if error:
                block.error, error = block.error or error, None
    if block.numbers:
        block.add_comments(comments)
        block.error = block.error or error
        yield block
    elif error:
        raise error


def _runs(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each run of blank or of other lines with the number of its first line. A long run comes in pieces."""
    number, run = 1, list[str]()
    try:
        for group in map(itemgetter(1), groupby(lines, str.isspace)):
            while True:
                run += islice(group, _RUN_LINES)
                if not run:
                    break
                yield number, run
                number, run = number + len(run), []
    except FormatError:
        yield number, run  # these lines may hold an earlier fault
        raise


def _ordinary_block(lines: list[str], first: int, file: str) -> Block | None:
    """Return the block of these lines if they are one sentence that needs none of the care of `split_blocks`."""
    text = "".join(lines)
    if not (match := _ORDINARY.fullmatch(text)) or "global.columns" in match["comments"]:
        return None
    if "\x00" in text or (not text.isascii() and UNDECODED.search(text)):
        return None
    stripped, count = text[:-1].split("\n"), match["comments"].count("\n")
    return Block(file, stripped, stripped[:count], stripped[count:], list(range(first + count, first + len(stripped))))


def cell_of(row: Sequence[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _is_comment(line: str, id_column: int, bracketed: bool) -> bool:
    """Return whether a line that begins with # is a comment. Unless an ID comes first, its word may be #."""
    if bracketed:
        return is_comment(line)
    return not (id_column and _ANY_ID.fullmatch(cell_of(line.split("\t"), id_column)))


def _restarts(identifier: str, previous: str) -> bool:
    """Return whether this ID starts a new sentence without a blank line before it, as in files joined by `cat`."""
    return (identifier in ("1", "0.1") or (identifier[:2] == "1-" and identifier[2:].isdecimal())) and (
        not _BEFORE_FIRST_TOKEN.fullmatch(previous)
    )
