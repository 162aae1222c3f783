"""The `Layout` interface of the column formats, and helpers for writing their columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..corpus.rules import NODE_ID
from ..corpus.sentence import LayerName, Predicate, Sentence
from .blocks import Block, cell_of
from .table import IDS

Column = Sequence[str]
Row = list[str]


class Grid(NamedTuple):
    """The columns of a layout that has its syntax first, then any senses, and then a label column per predicate."""

    layers: Mapping[LayerName, Mapping[str, int]]  # the column of each attribute of a layer
    width: int  # of the syntax
    has_fillpred: bool = False
    deps: int | None = None
    misc: int | None = None

    @property
    def sense(self) -> int:
        return self.width + self.has_fillpred


@dataclass(frozen=True, eq=False)
class Layout:
    name: str
    format: str  # the name that users know; one format may have several layouts
    read: Callable[[Block, bool], Sentence]  # the flag is `marks_only`: senses only mark the predicates
    write: Callable[[Sentence], list[Column]]
    blank: Callable[[Row, Sequence[str]], Row]  # clears the semantics of a faulty row, given the declared columns
    node_cells: int = 10  # how many CoNLL-U cells of a multiword range or an empty node are kept
    columns: Sequence[str] = ()  # the names of the columns that `write` returns, if `# global.columns` can declare them
    # For a layout that cannot hold every sense and label: converts a predicate to the closest form that it can hold.
    spell: Callable[[Predicate], Predicate] | None = None
    words: Callable[[Block], list[str]] | None = None  # for a layout whose rows do not start with ID and FORM
    grid: Grid | None = None  # for a layout that can also be read in columns, by cells.py


def words_of(block: Block, layout: Layout) -> list[str]:
    """Return the words of a block, which may be faulty."""
    if layout.words and not block.syntax:
        return layout.words(block)
    with_forms = block.syntax or block
    columns = with_forms.columns or ("ID", "FORM")
    identifier, form = (columns.index(name) if name in columns else len(columns) for name in ("ID", "FORM"))
    return [cell_of(row, form) or "_" for row in with_forms.rows if not NODE_ID.fullmatch(cell_of(row, identifier))]


def blank_from(column: int) -> Callable[[Row, Sequence[str]], Row]:
    return lambda row, _: row[:column] + ["_"] * len(row[column:])


def text_column(cells: Sequence[object]) -> Column:
    return ["_" if cell is None else f"{cell}" for cell in cells]


def id_column(sentence: Sentence) -> Column:
    return IDS[: len(sentence)] if len(sentence) <= len(IDS) else text_column(range(1, len(sentence) + 1))


def fillpred_column(sentence: Sentence) -> Column:
    column = ["_"] * len(sentence)
    for predicate in sentence.predicates:
        column[predicate.token - 1] = "Y"
    return column


def semantic_columns(sentence: Sentence, *, predicate_cell: str = "_", no_sense: str = "_") -> list[Column]:
    """Return the sense column, followed by a label column for each predicate.

    `predicate_cell` is written in a predicate's label column on the row of the predicate itself.
    """
    senses = ["_"] * len(sentence)
    columns: list[Column] = [senses]
    for predicate in sentence.predicates:
        senses[predicate.token - 1] = predicate.sense or no_sense
        column = ["_"] * len(sentence)
        column[predicate.token - 1] = predicate_cell
        for head, labels in predicate.labels_by_head().items():
            column[head - 1] = "|".join(labels)
        columns.append(column)
    return columns
