"""The supported formats, and detection of a file's format from its content."""

import copyreg
import re
from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode
from typing import Literal, get_args

from .._util.errors import FormatError, UnknownNameError
from .._util.files import PathLike
from .._util.plurals import count_of
from ..corpus.rules import NO_SEMANTICS
from .blocks import Block, column_blocks, display_name, read_lines
from .bracket_rows import is_conll2012
from .brat.reader import BRAT, blocks_of_folder, is_brat
from .conll05 import CONLL05, PROPS, lemma_column
from .conll09 import CONLL09
from .conll2012 import ONTONOTES, PROPBANK, is_ontonotes
from .conllu import CONLLU, shows_fipb
from .conllu_plus import CONLLU_PLUS
from .declarations import COLUMNS
from .fipb import FIPB
from .jsonl import JSONL, blocks_of_lines
from .layout import Layout
from .up1 import UP1_ENGLISH, UP1_OTHER
from .up2 import UP2_MERGED, UP2_STAND_OFF

_BRACKETED = (PROPBANK, ONTONOTES, CONLL05, PROPS)
_WITH_HEADS = (CONLL09, UP1_ENGLISH, UP1_OTHER, UP2_MERGED, UP2_STAND_OFF, FIPB, CONLLU, CONLLU_PLUS)
LAYOUTS = {layout.name: layout for layout in (*_WITH_HEADS, *_BRACKETED, JSONL, BRAT)}
Format = Literal["conll09", "up1", "up2", "fipb", "conllu", "conll2012", "conll05", "jsonl", "brat"]
OutputFormat = Literal[
    "conll09",
    "up1",
    "up2",
    "up2-merged",
    "fipb",
    "conllu",
    "conll2012",
    "conll2012-ontonotes",
    "conll05",
    "conll05-props",
    "jsonl",
    "parquet",
    "readable",
]
ExportFormat = Literal[OutputFormat, "brat"]
FORMATS: tuple[str, ...] = get_args(Format)
# The layouts whose columns are defined only by `# global.columns`.
DECLARED = (UP2_MERGED, UP2_STAND_OFF, CONLLU_PLUS)

# Sentences with no predicate look like plain CoNLL-U, so detection looks at up to this many sentences.
LOOKAHEAD = 2_000

_ROLESET = re.compile(r"[^=]+\.\w+")  # excludes =, to tell a sense from a MISC value in the same column
_UP2_SPANS = re.compile(r"[^|:]+:\d+-\d+(\|.*)?")
_UNDECLARED = (
    "up2 must begin with a line that names its columns, "
    "such as '# global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS'."
)
_JSON_OBJECT = re.compile(r"""[\s\ufeff]*\{\s*("[^"]*"|'\w+')\s*:""")
_EMPTY = "the file is empty: it holds no sentence."
_SUPPORTED_FORMATS = f"srldb reads {', '.join(FORMATS)}."


def _layout_named(name: str) -> Layout:
    return LAYOUTS[name]


# A layout goes to another process by its name, because layouts are compared by identity.
copyreg.pickle(Layout, lambda layout: (_layout_named, (layout.name,)))


def layouts_of(format: str) -> list[Layout]:
    """Return a format's layouts, with the default one first."""
    if format not in FORMATS:
        raise UnknownNameError.among("format", format, FORMATS)
    return [layout for layout in LAYOUTS.values() if layout.format == format]


def read_file(path: PathLike, format: str | None, encoding: str, *, lenient: bool) -> tuple[Layout, Iterator[Block]]:
    """Detect the layout of a file, a brat folder, or standard input for `-`. Return it with the blocks."""
    file = display_name(path)
    if format:
        layouts_of(format)
    if is_brat(path):
        found, blocks = BRAT, blocks_of_folder(path, encoding)
    else:
        first, lines = _first_line(read_lines(path, encoding))
        if format == "brat":
            raise FormatError(file, None, "brat is read from a folder, or from an .ann file.")
        if not (_JSON_OBJECT.match(first) or format == "jsonl"):
            return detect(column_blocks(lines, file, encoding, lenient=lenient), file, format)
        found, blocks = JSONL, blocks_of_lines(lines, file, encoding)
    if format not in (None, found.format):
        raise FormatError(file, None, f"this is {found.format}, not {format}. Leave the format out.")
    if not (block := next(blocks, None)):
        raise FormatError(file, None, _EMPTY)
    return found, chain([block], blocks)


def _first_line(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Return the first line that is not blank, and an iterator over all the lines."""
    seen = []
    for line in lines:
        seen.append(line)
        if line.lstrip("\ufeff").strip():
            return line, chain(seen, lines)
    return "", iter(seen)


def detect(blocks: Iterator[Block], file: str, format: str | None) -> tuple[Layout, Iterator[Block]]:
    """Detect the layout of columns. Return it with an iterator over all the blocks, including those examined."""
    allowed = layouts_of(format) if format else list(LAYOUTS.values())
    seen: list[Block] = []
    found = None
    # Only a predicate distinguishes the two up1 layouts, so the search for one has no limit.
    for block in islice(blocks, None if format == "up1" else LOOKAHEAD):
        seen.append(block)
        if found := declared_layout(block) or _layout_shown_by(block):
            break
    if not seen:
        raise FormatError(file, None, _EMPTY)
    if found and found not in allowed:
        raise seen[-1].fault(0, f"this is {found.format}, not {format}. Leave the format out.")
    if not found and format == "up2":
        raise seen[0].error or seen[0].fault(0, _UNDECLARED)
    found = found or _layout_without_predicates(seen)
    if not found and not format:
        raise seen[0].error or seen[0].fault(0, _describe_unknown(seen))
    if found is CONLLU and format == "up1" and all(row[8:] == ["_", "_"] for row in seen[0].rows):
        found = UP1_OTHER
    return found if found and found in allowed else allowed[0], chain(seen, blocks)


def declared_layout(block: Block) -> Layout | None:
    """Return the layout that `# global.columns` implies, if any. The ten standard columns do not imply one."""
    columns = block.columns
    if any(name.startswith("UP:") for name in columns):
        return UP2_MERGED if "HEAD" in columns else UP2_STAND_OFF
    is_plus = columns and columns != COLUMNS and all(name in COLUMNS or ":" in name for name in columns)
    return CONLLU_PLUS if is_plus else None


def _token_rows(block: Block) -> list[list[str]]:
    return [row for row in block.rows if row[0].isdecimal()]


def _holds_heads(rows: list[list[str]], column: int) -> bool:
    return 2 * sum(len(row) > column and row[column].isdecimal() for row in rows) > len(rows)


def _values(rows: list[list[str]], column: int) -> set[str]:
    return {row[column].strip(" ") for row in rows if len(row) > column} - NO_SEMANTICS


def _layout_shown_by(block: Block) -> Layout | None:
    """Return the layout if this sentence is enough to identify it, or else None."""
    if block.bracketed:
        return _bracket_layout(block.rows)
    rows = _token_rows(block)
    width = max(map(len, rows), default=0)
    # The tenth column is DEPREL in CoNLL-2008, and PHEAD in CoNLL-2009.
    relations = [row for row in rows if len(row) > 10 and row[9] not in NO_SEMANTICS and not row[9].isdecimal()]
    if _holds_heads(rows, 8) and not _holds_heads(rows, 6) and 2 * len(relations) > len(rows):
        raise block.fault(
            0, f"this is the CoNLL-2008 format, with HEAD and DEPREL in columns 9 and 10. {_SUPPORTED_FORMATS}"
        )
    if width >= 12 and (_holds_heads(rows, 8) or _holds_heads(rows, 9) or _is_treeless_conll09(rows)):
        return CONLL09
    is_treeless = not _values(rows, 6) and not _values(rows, 7)
    if not (_holds_heads(rows, 6) or is_treeless):
        return None
    ninth, tenth = _values(rows, 8), _values(rows, 9)
    if shows_fipb([*ninth, *tenth]):
        return FIPB
    if any(_UP2_SPANS.fullmatch(cell) for cell in _values(rows, 12)):
        raise block.fault(0, _UNDECLARED)
    are_senses = bool(tenth) and all(map(_ROLESET.fullmatch, tenth))
    if "Y" in ninth or (are_senses and not ninth and any(any(row[10:]) for row in rows)):
        return UP1_OTHER
    # Without a tree, a value in the eleventh column could also be the DEPREL of CoNLL-2009.
    has_senses = any(map(_ROLESET.fullmatch, _values(rows, 10))) if is_treeless else _values(rows, 10)
    return UP1_ENGLISH if has_senses else None


def _bracket_layout(rows: list[list[str]]) -> Layout:
    """Return the layout that most rows show, so that one faulty row does not decide it."""
    if numbered := list(filter(is_conll2012, rows)):
        return ONTONOTES if 2 * sum(map(is_ontonotes, numbered)) > len(numbered) else PROPBANK
    usual = mode(map(len, rows))
    return CONLL05 if lemma_column([row for row in rows if len(row) == usual]) else PROPS


def _layout_without_predicates(blocks: list[Block]) -> Layout | None:
    rows = [row for block in blocks for row in _token_rows(block)]
    if _holds_heads(rows, 6):
        return UP1_ENGLISH if any(len(row) > 10 and row[10] for row in rows) else CONLLU
    widths = {len(row) for row in rows}
    return CONLLU if widths == {10} and all(map(str.isdecimal, _values(rows, 6))) else None


def _is_treeless_conll09(rows: list[list[str]]) -> bool:
    """Without heads, the format shows only in a predicate's Y in FILLPRED."""
    has_heads = any(_holds_heads(rows, column) for column in (6, 8, 9))
    return not has_heads and _values(rows, 12) == {"Y"}


def _describe_unknown(blocks: list[Block]) -> str:
    block = blocks[0]
    first = block.lines[0].lstrip()
    if any(_UP2_SPANS.fullmatch(row[-1]) for row in block.rows):
        return _UNDECLARED
    if first.startswith(("{", "[")):
        return "this looks like JSON, but jsonl has one whole object on each line. `jq -c '.[]'` converts an array."
    if first.startswith("<"):
        return f"this looks like XML. {_SUPPORTED_FORMATS}"
    if any("(V*" in line for each in blocks for line in each.row_lines):
        return (
            "the file has brackets, but does not begin as conll2012 or conll05. Separate its cells with spaces or "
            "tabs, without quotes, and remove any title and any columns that the format lacks."
        )
    if block.spaced and not (block.rows[0][0] == "1" and any(cell.isdecimal() for cell in block.rows[0][2:])):
        return f"this looks like plain text, which `srldb parse --text` labels. Of corpus formats, {_SUPPORTED_FORMATS}"
    if not block.rows[0][0].isdecimal():
        return f"a row must start with a token ID, not '{block.rows[0][0][:40]}'. {_SUPPORTED_FORMATS}"
    columns = count_of(len(block.rows[0]), "column")
    return f"no format fits a row of {columns} like this one, or it is cut off. {_SUPPORTED_FORMATS}"
