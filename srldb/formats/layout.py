"""What a column layout provides, and the pieces that layouts write with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..corpus.sentence import Predicate, Sentence
from .blocks import Block
from .table import IDS

Column = Sequence[str]
Row = list[str]


@dataclass(frozen=True)
class Layout:
    name: str
    format: str  # the name that users know; one format may have several layouts
    read: Callable[[Block, bool], Sentence]  # the flag says that senses only mark predicates
    write: Callable[[Sentence], list[Column]]
    blank: Callable[[Row, Sequence[str]], Row]  # a faulty row without its semantics, given the declared columns
    node_cells: int = 10  # how many of the CoNLL-U cells of a range or an empty node it keeps
    columns: Sequence[str] = ()  # the names of what `write` gives, if `# global.columns` can declare them
    spell: Callable[[Predicate], Predicate] | None = None  # the nearest that it holds, if not every sense and label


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
