"""Plain CoNLL-U: syntax and no semantics."""

from collections.abc import Sequence

from ..corpus.rules import NO_SEMANTICS
from ..corpus.sentence import Layer, Predicate, Sentence
from .blocks import Block
from .declarations import COLUMNS
from .layout import Column, Grid, Layout, blank_from, id_column, text_column
from .table import Table

GRID = Grid(
    {"gold": {"lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "head": 6, "deprel": 7}}, len(COLUMNS), deps=8, misc=9
)
SYNTAX_CELLS = 8  # a row with fewer cells than this is truncated
_NAME_THE_FORMAT = "Name the file's format, or keep files of different formats apart."


def read_syntax(
    table: Table, predicates: Sequence[Predicate], grid: Grid = GRID, *, unannotated: bool = False
) -> Sentence:
    layer = table.layer(grid.layers["gold"], "HEAD")
    deps, misc = ([None] * table.length if at is None else table.cells(at) for at in (grid.deps, grid.misc))
    predicted, comments = Layer.empty(table.length), list(table.block.comments)
    return Sentence(
        table.forms(), layer, predicted, predicates, deps, misc, table.nodes, comments, unannotated=unannotated
    )


def syntax_columns(sentence: Sentence) -> list[Column]:
    """Return the sentence's ten CoNLL-U columns."""
    layer = sentence.written_layer
    return [id_column(sentence), sentence.forms, *map(text_column, (*layer, sentence.deps, sentence.misc))]


def shows_fipb(cells: Sequence[str]) -> bool:
    """Return whether these DEPS or MISC cells hold Finnish PropBank annotation."""
    text = "|".join(cells)
    return "PBSENSE=" in text or ":PBArg" in text


def refuse_fipb(table: Table) -> None:
    if shows_fipb([*table.raw(8), *table.raw(9)]):
        row = next(at for at, cells in enumerate(table.rows) if shows_fipb(cells[8:10]))
        raise table.fault(row, f"this row is fipb, but the file is read as another format. {_NAME_THE_FORMAT}")


def ten_columns(block: Block, format: str) -> Table:
    table = Table(block, SYNTAX_CELLS)
    for at, row in enumerate(table.rows):
        if (len(row) > 10 and not NO_SEMANTICS.issuperset(row[10:])) or (len(row) > 9 and row[8] == "Y"):
            cause = f"the file is being read as {format}, but this row holds other semantics or surplus columns."
            raise table.fault(at, f"{cause} {_NAME_THE_FORMAT}")
    table.refuse_stray_tab(len(COLUMNS))
    return table


def _read(block: Block, marks_only: bool) -> Sentence:
    table = ten_columns(block, "plain CoNLL-U")
    refuse_fipb(table)
    return read_syntax(table, (), unannotated=True)


CONLLU = Layout("conllu", "conllu", _read, syntax_columns, blank_from(10), columns=COLUMNS, grid=GRID)
