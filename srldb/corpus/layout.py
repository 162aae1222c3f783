"""What a column layout provides, and the pieces that layouts write with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .sentence import Sentence
from .table import Table

Column = Sequence[str]


@dataclass(frozen=True)
class Layout:
    name: str
    format: str  # the name that users know; one format may have several layouts
    required: int  # the cells of a row up to the end of its syntax
    read: Callable[[Table, bool], Sentence]  # the flag says that senses only mark predicates
    write: Callable[[Sentence], list[Column]]
    node_cells: int  # how many of the CoNLL-U cells of a range or an empty node it keeps


def text_column(cells: Sequence[object]) -> Column:
    return ["_" if cell is None else str(cell) for cell in cells]


def id_column(sentence: Sentence) -> Column:
    return text_column(range(1, len(sentence) + 1))


def fillpred_column(sentence: Sentence) -> Column:
    column = ["_"] * len(sentence)
    for predicate in sentence.predicates:
        column[predicate.token - 1] = "Y"
    return column


def semantic_columns(sentence: Sentence, *, own_cell: str = "_", no_sense: str = "_") -> list[Column]:
    """The sense column, and a label column for each predicate."""
    senses = ["_"] * len(sentence)
    columns: list[Column] = [senses]
    for predicate in sentence.predicates:
        senses[predicate.token - 1] = predicate.sense or no_sense
        column = ["_"] * len(sentence)
        column[predicate.token - 1] = own_cell
        for head, labels in predicate.labels_by_head().items():
            column[head - 1] = "|".join(labels)
        columns.append(column)
    return columns
