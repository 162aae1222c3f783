"""From the bytes of a file to blocks of cells, one block per sentence."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TextIO

from ..exceptions import FormatError, SrldbError
from ..files import PathLike

MAX_TOKENS = 2_000
MAX_LINE = 1_000_000
TOO_LONG = f"the sentence has more than {MAX_TOKENS:,} tokens, which is the limit. Split it."

_FIRST_ID = re.compile(r"1|1-\d+|0\.1")
_BEFORE_FIRST_TOKEN = re.compile(r"1-\d+|0\.\d+")
_UNDECODED = re.compile("[\udc80-\udcff\x00]")


@dataclass(slots=True)
class Block:
    """The lines of one sentence."""

    file: str
    lines: list[str] = field(default_factory=list)  # comments and rows, in the file's order
    comments: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)  # the line number of each row
    spaced: bool = False  # whether spaces separate the cells of some row

    def fault(self, row: int, cause: str) -> FormatError:
        return FormatError(self.file, self.numbers[row], cause)

    def add_comments(self, comments: list[str]) -> None:
        self.comments += comments
        self.lines += comments
        comments.clear()


def display_name(path: PathLike) -> str:
    return "standard input" if path == "-" else str(path)


def read_lines(path: PathLike, encoding: str) -> Iterator[str]:
    """The lines of a file, of a .gz file, or of standard input for `-`."""
    name = display_name(path)
    try:
        with _open(path, encoding) as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE // 4 and len(line.encode(errors="replace")) > MAX_LINE:
                    raise FormatError(name, number, "the line is longer than 1 MB, which is the limit.")
                if ("\x00" in line or not line.isascii()) and _UNDECODED.search(line):
                    raise FormatError(name, number, _not_in(encoding))
                yield line
    except UnicodeError as error:
        raise FormatError(name, None, _not_in(encoding)) from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise FormatError(name, None, f"cannot be read: {cause}.") from error


def _not_in(encoding: str) -> str:
    return (
        f"these bytes are not {encoding} text. "
        "Name the file's encoding with --encoding, such as latin-1, cp1252 or utf-16."
    )


@contextmanager
def _open(path: PathLike, encoding: str) -> Iterator[TextIO]:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise SrldbError(f"There is no encoding '{encoding}'. Try utf-8, latin-1 or utf-16.") from None
    # Bad bytes pass as surrogates, so that their line can be named.
    if path == "-":
        stream = io.TextIOWrapper(sys.stdin.buffer, encoding, "surrogateescape")
        try:
            yield stream
        finally:
            stream.detach()
    elif Path(path).suffix == ".gz":
        with gzip.open(path, "rt", encoding=encoding, errors="surrogateescape") as unpacked:
            yield unpacked
    else:
        with Path(path).open(encoding=encoding, errors="surrogateescape") as plain:
            yield plain


def split_blocks(lines: Iterable[str], file: str) -> Iterator[Block]:
    """Group lines by sentence. Comments go with the sentence that follows them, if there is one."""
    block, comments, ended = Block(file), list[str](), False
    for number, raw in enumerate(lines, 1):
        line = raw.rstrip("\n").lstrip("\ufeff")
        if not line or line.isspace():
            ended = True
            continue
        if line[0] == "#":
            comments.append(line.rstrip("\t"))  # spreadsheets pad comments like any other row
            continue
        cells = line.split("\t")
        spaced = len(cells) == 1
        if spaced:
            cells = [cell for cell in line.split(" ") if cell]
            line = "\t".join(cells)
        cells[-1] = cells[-1].rstrip(" ")
        if block.rows and (ended or (cells[0][:1] in "01" and _restarts(cells[0], block.rows[-1][0]))):
            if not ended and "# " in block.rows[-1][-1]:
                raise block.fault(-1, "a comment runs on from this row, as when files are joined. Break the line.")
            yield block
            block = Block(file)
        ended = False
        if comments:
            block.add_comments(comments)
        block.spaced |= spaced
        block.lines.append(line)
        block.rows.append(cells)
        block.numbers.append(number)
        if len(block.rows) > 3 * MAX_TOKENS:  # ranges and empty nodes are rows too
            raise block.fault(0, TOO_LONG)
    if block.rows:
        block.add_comments(comments)
        yield block


def _restarts(identifier: str, previous: str) -> bool:
    """Whether a sentence begins with no blank line before it, as in files joined by `cat`."""
    return bool(_FIRST_ID.fullmatch(identifier)) and not _BEFORE_FIRST_TOKEN.fullmatch(previous)
