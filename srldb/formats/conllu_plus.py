"""CoNLL-U Plus: columns in any order, named by a `# global.columns` line."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from .._util.plurals import count_of
from ..corpus.rules import NO_SEMANTICS, NODE_ID
from ..corpus.sentence import Declared, Sentence
from .blocks import Block, cell_of, split_blocks
from .conllu import SYNTAX_CELLS, read_syntax, refuse_fipb, syntax_columns
from .declarations import COLUMNS, declared_columns
from .layout import Layout, Row
from .table import Table


def arranged(row: Sequence[str], own: Sequence[str], wanted: Sequence[str]) -> Row:
    cells = dict(zip(own, row, strict=False))
    return [cells.get(name, "_") for name in wanted]


def _is_misspelt(name: str, absent: Sequence[str]) -> bool:
    return name.startswith("UP:") and bool(get_close_matches(name, absent, cutoff=0.8))


def table_of(block: Block, wanted: Sequence[str], needed: Sequence[str]) -> Table:
    """The block with its columns in the wanted order. Those that it lacks are empty, unless they are needed."""
    own = block.columns
    if missing := [name for name in needed if name not in own]:
        raise block.fault(0, f"'# global.columns' does not name {', '.join(missing)}.")
    absent = [name for name in wanted if name not in own]
    others = (name for name in own if name not in wanted)
    if unknown := [name for name in others if ":" not in name or _is_misspelt(name, absent)]:
        cause = f"'# global.columns' names {unknown[0][:40]}, which is not one of {' '.join(wanted)}."
        raise block.fault(0, f"{cause} A project's own column has a prefix, as in MY:NOTE.")
    if len(set(own)) < len(own):
        raise block.fault(0, "'# global.columns' names a column twice.")
    required = 1 + max(at for at, name in enumerate(own) if name in COLUMNS[:SYNTAX_CELLS])
    for at, row in enumerate(block.rows):
        if len(row) == len(own) or NODE_ID.fullmatch(cell_of(row, own.index("ID"))):
            continue
        count = f"it has {count_of(len(row), 'column')}, and '# global.columns' names {len(own)}."
        if len(row) < required:
            raise block.fault(at, f"the row is cut off before its syntax ends: {count}")
        if block.spaced:
            raise block.fault(at, f"the row's columns are separated by spaces: {count} Save the file with tabs.")
        if not NO_SEMANTICS.issuperset(cell.strip(" ") for cell in row[len(own) :]):
            raise block.fault(at, f"the row has a cell that no column owns: {count}")
        block.short_rows += len(row) < len(own)
    rows = [arranged(row, own, wanted) + row[len(own) :] for row in block.rows]
    table = Table(replace(block, row_lines=list(map("\t".join, rows))), len(wanted))
    table.refuse_stray_tab(len(wanted))
    return table


def foreign_cells(declared: Declared, known: Sequence[str], tokens: int) -> dict[str, dict[str, str]]:
    """The cells of a project's own columns, by the ID of their row. They fit no other number of tokens."""
    rows = [dict(zip(declared.columns, row, strict=False)) for row in declared.rows]
    if sum(not NODE_ID.fullmatch(row["ID"]) for row in rows) != tokens:
        return {}
    return {row["ID"].strip(" "): {name: row[name] for name in row if name not in known} for row in rows}


def declared_rows(declared: Declared, names: Sequence[str], rows: list[Row], tokens: int) -> list[Row]:
    """Rows whose cells have these names, in the columns that the sentence was read in."""
    foreign = foreign_cells(declared, names, tokens)
    if foreign and "FORM" not in declared.columns:  # a stand-off file need not repeat its treebank's nodes
        rows = [row for row in rows if row[0] in foreign]
    named = (dict(zip(names, row, strict=True)) | foreign.get(row[0], {}) for row in rows)
    return [[cells.get(name, "_") for name in declared.columns] for cells in named]


def rearranged(text: str, wanted: Sequence[str]) -> str:
    """A sentence's lines, which begin with their declaration, in other columns and without it."""
    lines = text.split("\n")
    (block,) = split_blocks(lines, "", lenient=True)
    for row, number in zip(block.rows, block.numbers, strict=True):
        lines[number - 1] = "\t".join(arranged(row, declared_columns(lines[0]), wanted))
    return "\n".join(lines[1:])


def _read(block: Block, marks_only: bool) -> Sentence:
    table = table_of(block, COLUMNS, ("ID", "FORM", "HEAD"))
    refuse_fipb(table)
    return read_syntax(table, (), unannotated=True)


CONLLU_PLUS = Layout("conllu-plus", "conllu", _read, syntax_columns, lambda row, _: row, columns=COLUMNS)
