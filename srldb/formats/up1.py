"""Universal Proposition Banks 1.0, in its two layouts."""

from ..corpus.sentence import Sentence
from .blocks import Block
from .conllu import GRID, SYNTAX_CELLS, read_syntax, refuse_fipb, syntax_columns
from .layout import Column, Grid, Layout, blank_from, fillpred_column, semantic_columns
from .table import Table

_OTHER_GRID = Grid(GRID.layers, SYNTAX_CELLS, has_fillpred=True)  # with no DEPS or MISC


def _read_english(block: Block, marks_only: bool) -> Sentence:
    table = Table(block, SYNTAX_CELLS)
    refuse_fipb(table)
    predicates = table.predicates(GRID.sense, has_fillpred=False, marks_only=marks_only)
    if predicates:
        table.require(GRID.sense + 1, "its sense column")
    return read_syntax(table, predicates, unannotated=table.is_blank(GRID.width))


def _write_english(sentence: Sentence) -> list[Column]:
    if not sentence.annotated:  # as in the published files
        return [*syntax_columns(sentence), [""] * len(sentence)]
    # With no FILLPRED column, only a filled sense cell can mark a predicate.
    return [*syntax_columns(sentence), *semantic_columns(sentence, predicate_cell="V", no_sense="Y")]


def _read_other(block: Block, marks_only: bool) -> Sentence:
    table = Table(block, SYNTAX_CELLS)
    refuse_fipb(table)
    predicates = table.predicates(_OTHER_GRID.sense, has_fillpred=True, marks_only=marks_only)
    if any(predicate.sense for predicate in predicates):
        table.require(_OTHER_GRID.sense + 1, "its sense column")
    return read_syntax(table, predicates, _OTHER_GRID, unannotated=table.is_blank(_OTHER_GRID.width))


def _write_other(sentence: Sentence) -> list[Column]:
    return [*syntax_columns(sentence)[: _OTHER_GRID.width], fillpred_column(sentence), *semantic_columns(sentence)]


UP1_ENGLISH = Layout("up1-english", "up1", _read_english, _write_english, blank_from(GRID.sense), grid=GRID)
UP1_OTHER = Layout(
    "up1-other",
    "up1",
    _read_other,
    _write_other,
    blank_from(_OTHER_GRID.sense),
    node_cells=_OTHER_GRID.width,
    grid=_OTHER_GRID,
)
