"""Recognising the rows of a bracket file. They have no token ID, so they are grouped into sentences by other rules."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from .declarations import declared_columns

BRACKET = re.compile(r"((?:\([^\s()*]+)*)\*((?:[^\s()*]*\))*)")  # the groups are what opens and what closes
END_OF_DOCUMENT = "#end document"
GAP = "   "  # written between cells

_CELL = re.compile(r"[^ \t\n\ufeff][^ \t\n]*")
_KEYED_COMMENT = re.compile(r"#\s*[\w. -]+=\s")
_ID = re.compile(r"\d+([-.]\d+)?")
_ROWS_TO_EXAMINE = 100


def cells_in(line: str) -> list[str]:
    return _CELL.findall(line)


def rows_in(lines: Sequence[str]) -> list[list[str]]:
    """Split a sentence's rows at spaces and tabs or, if only that makes them equally long, at tabs alone."""
    rows = [cells_in(line) or ["_"] for line in lines]
    if len(set(map(len, rows))) == 1:
        return rows
    by_tabs = [[cell.strip(" ") for cell in line.rstrip(" \t").split("\t")] for line in lines]
    is_even = len(set(map(len, by_tabs))) == 1 and len(by_tabs[0]) == min(map(len, rows))
    return by_tabs if is_even and all(map(all, by_tabs)) else rows


def is_conll2012(cells: Sequence[str]) -> bool:
    """Return whether a row starts with a document and two numbers, and has a parse bit in its sixth cell."""
    if len(cells) < 8 or not (cells[1][:1].isdecimal() and cells[2][:1].isdecimal()):
        return False
    return bool(BRACKET.fullmatch(cells[5])) or (cells[5] in ("-", "_") and not _ID.fullmatch(cells[0]))


def _ends_as_props(cells: Sequence[str]) -> bool:
    return cells[-1] == "-" or bool(BRACKET.fullmatch(cells[-1]))


def is_comment(line: str) -> bool:
    """Return whether a line is a comment. In conll05, a row starts with its word, which may be # or a hashtag."""
    return line[0] == "#" and (bool(_KEYED_COMMENT.match(line)) or not _ends_as_props(cells_in(line)))


def starts_sentence(cells: Sequence[str]) -> bool:
    return is_conll2012(cells) and cells[2] == "0"


def shows_brackets(lines: Iterable[str]) -> tuple[bool, Iterator[str]]:
    """Return whether the first sentence is that of a bracket file, and an iterator over all the lines."""
    remaining, seen, rows = iter(lines), list[str](), list[list[str]]()
    for raw in remaining:
        seen.append(raw)
        line = raw.strip().lstrip("\ufeff")
        if declared_columns(line) or (rows and not line) or len(rows) == _ROWS_TO_EXAMINE:
            break
        if line and not is_comment(line):
            rows.append(cells_in(line))
    props = sum(_ends_as_props(row) and ("(" in row[-1] or not _ID.fullmatch(row[0])) for row in rows)
    is_numbered = 2 * sum(bool(_ID.fullmatch(row[0])) for row in rows) > len(rows)
    has_verb = any(row[-1].startswith("(V*") for row in rows)
    is_bracketed = any(map(is_conll2012, rows)) or has_verb or (2 * props >= len(rows) > 0 and not is_numbered)
    return is_bracketed, chain(seen, remaining)
