"""The plain sentences of a file as input to a labeller, and their lines with its labels, all in columns."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._util.arrays import Ints, Mask, offsets_of, ranks_within
from .._util.strings import joined
from ..corpus.columns import WORD_SCHEMA, Semantics, Syntax
from .cells import CellTable, plain_cells
from .conllu import CONLLU
from .lines import with_semantics
from .reader import Blocks

_MARKS = ("_", "Y", "V")  # a cell holds the first unless it is given another value


@dataclass(frozen=True)
class Sheet:
    """The plain sentences among some blocks."""

    is_plain: Mask  # for each of those blocks
    syntax: Syntax
    marked: Ints  # the words that are marked as predicates
    _cells: CellTable
    _comments: list[list[str]]

    @staticmethod
    def suits(blocks: Blocks, target: str, *, find: bool) -> bool:
        """Return whether these blocks can be labelled in columns, with output in the layout `target`."""
        if blocks.layout is CONLLU and not find:  # its sentences would stay unannotated
            return False
        return bool(blocks.layout.grid and blocks.layer) and target == with_semantics(blocks.layout).name

    @classmethod
    def of(cls, blocks: Blocks) -> "Sheet | None":
        """Return None if no sentence is plain."""
        if not (blocks.layer and (plain := plain_cells(blocks))):
            return None
        is_plain, cells = plain
        syntax = Syntax(cells.words(blocks.layer).select(WORD_SCHEMA.names), cells.lengths)
        comments = [each.comments for each in compress(blocks.blocks, is_plain)]
        return cls(is_plain, syntax, np.flatnonzero(cells.is_marked), cells, comments)

    def texts(self, semantics: Semantics) -> list[str]:
        """Return the lines of each sentence, with these semantics in place of any that it had."""
        cells = self._cells
        sentence, fillpred = self.syntax.sentence[semantics.predicate], int(cells.grid.has_fillpred)
        columns = fillpred + 1 + np.bincount(sentence, minlength=len(cells.counts))
        offsets = offsets_of(columns.repeat(cells.counts))
        first_cell, column = offsets[:-1][cells.is_token], fillpred + 1 + ranks_within(sentence)
        senses = [each or ("_" if fillpred else "Y") for each in semantics.sense]
        values = pa.array([*_MARKS, *senses, *semantics.label], pa.string())
        codes, predicate_cell = np.zeros(offsets[-1], dtype=np.int32), first_cell[semantics.predicate]
        if fillpred:
            codes[predicate_cell] = _MARKS.index("Y")
        else:
            codes[predicate_cell + column] = _MARKS.index("V")
        first_label = len(_MARKS) + len(senses)
        codes[predicate_cell + fillpred] = np.arange(len(_MARKS), first_label)
        codes[first_cell[semantics.argument] + column[semantics.owner]] = np.arange(first_label, len(values))
        syntax = pc.binary_join(pc.list_slice(cells.rows, 0, cells.grid.width), "\t")
        lines = pc.binary_join_element_wise(syntax, joined(values.take(codes), np.diff(offsets), "\t"), "\t")
        bodies = joined(lines, cells.counts, "\n").to_pylist()
        return ["\n".join([*comments, body]) for comments, body in zip(self._comments, bodies, strict=True)]
