"""CoNLL-U Plus: columns in any order, named by a `# global.columns` line."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from .._util.plurals import count_of
from ..corpus.rules import NO_SEMANTICS, NODE_ID
from ..corpus.sentence import Declared, Sentence
from .blocks import Block, cell_of, split_blocks
from .conllu import CONLLU, SYNTAX_CELLS, read_syntax, refuse_fipb, syntax_columns
from .declarations import COLUMNS, declared_columns
from .layout import Layout, Row
from .table import Table


def arranged(row: Sequence[str], present: Sequence[str], wanted: Sequence[str]) -> Row:
    """Reorder a row from the columns `present` to the columns `wanted`, with _ for those that it lacks."""
    cells = dict(zip(present, row, strict=False))
    return [cells.get(name, "_") for name in wanted]


def _is_misspelt(name: str, absent: Sequence[str]) -> bool:
    return name.startswith("UP:") and bool(get_close_matches(name, absent, cutoff=0.8))


def table_of(block: Block, wanted: Sequence[str], needed: Sequence[str]) -> Table:
    """Return the block as a table with its columns in the `wanted` order.

    A missing column is an error if it is in `needed`, and is otherwise left empty.
    """
    declared = block.columns
    if missing := [name for name in needed if name not in declared]:
        raise block.fault(0, f"'# global.columns' does not name {', '.join(missing)}.")
    absent = [name for name in wanted if name not in declared]
    others = (name for name in declared if name not in wanted)
    if unknown := [name for name in others if ":" not in name or _is_misspelt(name, absent)]:
        cause = f"'# global.columns' names {unknown[0][:40]}, which is not one of {' '.join(wanted)}."
        raise block.fault(0, f"{cause} A project-specific column needs a prefix, as in MY:NOTE.")
    if len(set(declared)) < len(declared):
        raise block.fault(0, "'# global.columns' names a column twice.")
    required = 1 + max(at for at, name in enumerate(declared) if name in COLUMNS[:SYNTAX_CELLS])
    for at, row in enumerate(block.rows):
        if len(row) == len(declared) or NODE_ID.fullmatch(cell_of(row, declared.index("ID"))):
            continue
        count = f"it has {count_of(len(row), 'column')}, and '# global.columns' names {len(declared)}."
        if len(row) < required:
            raise block.fault(at, f"the row is cut off before its syntax ends: {count}")
        if block.spaced:
            raise block.fault(at, f"the row's columns are separated by spaces: {count} Save the file with tabs.")
        if not NO_SEMANTICS.issuperset(cell.strip(" ") for cell in row[len(declared) :]):
            raise block.fault(at, f"the row has a cell beyond the declared columns: {count}")
        block.short_rows += len(row) < len(declared)
    rows = [arranged(row, declared, wanted) + row[len(declared) :] for row in block.rows]
    table = Table(replace(block, row_lines=list(map("\t".join, rows))), len(wanted))
    table.refuse_stray_tab(len(wanted))
    return table


def foreign_cells(declared: Declared, known: Sequence[str], tokens: int) -> dict[str, dict[str, str]]:
    """Return the cells of the project-specific columns, keyed by row ID.

    The result is empty if the sentence no longer has the number of tokens that it was read with.
    """
    rows = [dict(zip(declared.columns, row, strict=False)) for row in declared.rows]
    if sum(not NODE_ID.fullmatch(row["ID"]) for row in rows) != tokens:
        return {}
    return {row["ID"].strip(" "): {name: row[name] for name in row if name not in known} for row in rows}


def declared_rows(declared: Declared, names: Sequence[str], rows: list[Row], tokens: int) -> list[Row]:
    """Rearrange rows whose columns are `names` into the columns that the sentence was read with."""
    foreign = foreign_cells(declared, names, tokens)
    if foreign and "FORM" not in declared.columns:  # a stand-off file need not repeat its treebank's nodes
        rows = [row for row in rows if row[0] in foreign]
    named = (dict(zip(names, row, strict=True)) | foreign.get(row[0], {}) for row in rows)
    return [[cells.get(name, "_") for name in declared.columns] for cells in named]


def rearranged(text: str, wanted: Sequence[str]) -> str:
    """Rearrange a sentence's lines into the `wanted` columns, and drop the declaration that they begin with."""
    lines = text.split("\n")
    (block,) = split_blocks(lines, "", lenient=True)
    for row, number in zip(block.rows, block.numbers, strict=True):
        lines[number - 1] = "\t".join(arranged(row, declared_columns(lines[0]), wanted))
    return "\n".join(lines[1:])


def _read(block: Block, marks_only: bool) -> Sentence:
    table = table_of(block, COLUMNS, ("ID", "FORM", "HEAD"))
    refuse_fipb(table)
    return read_syntax(table, (), unannotated=True)


def read_joined_syntax(block: Block) -> Sentence:
    """Read the UD sentence that a stand-off or bracket sentence is joined to."""
    return (CONLLU if block.columns in ((), COLUMNS) else CONLLU_PLUS).read(block, False)


CONLLU_PLUS = Layout("conllu-plus", "conllu", _read, syntax_columns, lambda row, _: row, columns=COLUMNS)
