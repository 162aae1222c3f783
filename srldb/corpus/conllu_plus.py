"""CoNLL-U Plus: columns in any order, named by a `# global.columns` line."""

from collections.abc import Sequence
from dataclasses import replace

from .blocks import Block, cell_of, declared_columns, split_blocks
from .conllu import COLUMNS, SYNTAX_CELLS, read_syntax, refuse_fipb, syntax_columns
from .layout import Column, Layout, Row
from .sentence import Declared, Sentence
from .table import NO_SEMANTICS, NODE_ID, Table


def arranged(row: Sequence[str], own: Sequence[str], wanted: Sequence[str]) -> Row:
    cells = dict(zip(own, row, strict=False))
    return [cells.get(name, "_") for name in wanted]


def table_of(block: Block, wanted: Sequence[str], needed: Sequence[str]) -> Table:
    """The block with its columns in the wanted order. Those that it lacks are empty, unless they are needed."""
    own = block.columns
    if missing := [name for name in needed if name not in own]:
        raise block.fault(0, f"'# global.columns' does not name {', '.join(missing)}.")
    if unknown := [name for name in own if name not in wanted and (name.startswith("UP:") or ":" not in name)]:
        cause = f"'# global.columns' names {unknown[0][:40]}, which is not one of {' '.join(wanted)}."
        raise block.fault(0, f"{cause} A project's own column has a prefix, as in MY:NOTE.")
    if len(set(own)) < len(own):
        raise block.fault(0, "'# global.columns' names a column twice.")
    required = 1 + max(at for at, name in enumerate(own) if name in COLUMNS[:SYNTAX_CELLS])
    for at, row in enumerate(block.rows):
        if len(row) == len(own) or NODE_ID.fullmatch(cell_of(row, own.index("ID"))):
            continue
        count = f"it has {len(row)} columns, and '# global.columns' names {len(own)}."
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


def declared_rows(declared: Declared, written: dict[str, Column]) -> list[str]:
    """The rows as they were read, with the written columns in place of their own."""
    rows, token = [], 0
    for row in declared.rows:
        cells = arranged(row, declared.columns, declared.columns)
        if not NODE_ID.fullmatch(cells[declared.columns.index("ID")]):
            named = zip(declared.columns, cells, strict=True)
            cells = [written[name][token] if name in written else cell for name, cell in named]
            token += 1
        rows.append("\t".join(cells))
    return rows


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
    return read_syntax(table, ())


CONLLU_PLUS = Layout("conllu-plus", "conllu", _read, syntax_columns, lambda row, _: row, columns=COLUMNS)
