"""Reading and writing many sentences as columns, without a `Sentence` or a Python string for each cell.

Only plain sentences are read here: those that the layout's own reader would take cell for cell, with no remark. It
still reads all the others, so every message about a file has one source.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._util.arrays import Ints, Mask, offsets_of, owners_of, ranks_within
from ..corpus.columns import WORD_SCHEMA, Semantics, Syntax
from ..corpus.rules import MAX_TOKENS, NO_SEMANTICS, NO_SENSE
from ..corpus.sentence import LayerName
from .blocks import Block
from .conll09 import CONLL09
from .conllu import CONLLU
from .lines import with_semantics
from .reader import Blocks, is_not_in_propbank
from .table import IDS
from .up1 import UP1_ENGLISH, UP1_OTHER

# An empty cell, a space at the edge of a cell, a word that a spreadsheet may have quoted, or Finnish PropBank's labels.
_NOT_PLAIN = r'''^[\t ]|[\t ]\t|\t | $|""""|","|PBSENSE=|:PBArg'''
_MARKS = ("_", "Y", "V")  # a cell holds the first unless it is given another value
_POSITIONS = pa.array(["0", *IDS])


class _Grid(NamedTuple):
    """Where a layout has its cells."""

    layers: Mapping[LayerName, Mapping[str, int]]
    width: int  # of the syntax, which is written as it was read
    has_fillpred: bool


_UD: Mapping[LayerName, Mapping[str, int]] = {
    "gold": {"lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "head": 6, "deprel": 7}
}
_GOLD = {"lemma": 2, "xpos": 4, "feats": 6, "head": 8, "deprel": 10}
_GRIDS = {
    CONLLU.name: _Grid(_UD, 10, False),
    UP1_ENGLISH.name: _Grid(_UD, 10, False),
    UP1_OTHER.name: _Grid(_UD, 8, True),
    CONLL09.name: _Grid({"gold": _GOLD, "predicted": {name: at + 1 for name, at in _GOLD.items()}}, 12, True),
}


@dataclass(frozen=True)
class Sheet:
    """The plain sentences among some blocks."""

    is_plain: Mask  # for each of those blocks
    syntax: Syntax
    marked: Ints  # the words that are marked as predicates
    _grid: _Grid
    _comments: list[list[str]]
    _rows: pa.Array  # the cells of each row, including multiword ranges and empty nodes
    _row_counts: Ints
    _is_token: Mask

    @classmethod
    def of(cls, blocks: Blocks, target: str, *, find: bool) -> "Sheet | None":
        """Return None unless there are plain sentences, and `target` is their own layout with semantics added."""
        grid, layout, layer = _GRIDS.get(blocks.layout.name), blocks.layout, blocks.layer
        if not (grid and layer and layer in grid.layers and target == with_semantics(layout).name):
            return None
        if layout is CONLLU and not find:  # its sentences would stay unannotated
            return None
        is_plain = np.array([_may_be_plain(each) for each in blocks.blocks], dtype=bool)
        if not is_plain.any():
            return None
        every = _Rows(list(compress(blocks.blocks, is_plain)), grid)
        are_plain = every.are_plain(layer, has_nodes=bool(layout.node_cells), is_syntax_only=layout is CONLLU)
        is_plain[is_plain] = are_plain
        if not is_plain.any():
            return None
        rows, words = are_plain[every.sentence], are_plain[every.owner]
        return cls(
            is_plain,
            Syntax(every.words(layer).filter(words), every.lengths[are_plain]),
            np.flatnonzero(every.is_marked[words]),
            grid,
            [each.comments for each in compress(blocks.blocks, is_plain)],
            every.cells.filter(rows),
            every.counts[are_plain],
            every.is_token[rows],
        )

    def texts(self, semantics: Semantics) -> list[str]:
        """Return the lines of each sentence, with these semantics in place of any that it had."""
        sentence, fillpred = self.syntax.sentence[semantics.predicate], int(self._grid.has_fillpred)
        columns = fillpred + 1 + np.bincount(sentence, minlength=len(self._row_counts))
        offsets = offsets_of(columns.repeat(self._row_counts))
        first_cell, column = offsets[:-1][self._is_token], fillpred + 1 + ranks_within(sentence)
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
        syntax = pc.binary_join(pc.list_slice(self._rows, 0, self._grid.width), "\t")
        lines = pc.binary_join_element_wise(syntax, _joined(values.take(codes), offsets, "\t"), "\t")
        bodies = _joined(lines, offsets_of(self._row_counts), "\n").to_pylist()
        return ["\n".join([*comments, body]) for comments, body in zip(self._comments, bodies, strict=True)]


def _may_be_plain(block: Block) -> bool:
    return not (block.error or block.spaced or block.declaration or is_not_in_propbank(block.comments))


def _joined(strings: pa.Array, offsets: Ints, separator: str) -> pa.Array:
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), strings), separator)


def _mask(booleans: pa.Array) -> Mask:
    mask: Mask = booleans.fill_null(False).to_numpy(zero_copy_only=False)
    return mask


def _among(cells: pa.Array, values: frozenset[str] | set[str]) -> Mask:
    return _mask(pc.is_in(cells, pa.array(sorted(values))))


def _positions(cells: pa.Array) -> Ints:
    """Return the number in each cell, or -1 if it is neither 0 nor a possible token's."""
    numbers: Ints = pc.index_in(cells, _POSITIONS).fill_null(-1).to_numpy()
    return numbers


class _Rows:
    """The rows of some blocks, split into cells. `sentence` has the block of each row, and `owner` of each token."""

    def __init__(self, blocks: Sequence[Block], grid: _Grid) -> None:
        self._grid, self.counts = grid, np.array([len(each.row_lines) for each in blocks])
        lines = pa.array(list(chain.from_iterable(each.row_lines for each in blocks)), pa.string())
        self._lines, self._is_padded = pc.ascii_rtrim(lines, "\t"), _mask(pc.ends_with(lines, "\t"))
        self.cells, self.sentence = pc.split_pattern(self._lines, "\t"), owners_of(self.counts)
        offsets = self.cells.offsets.to_numpy()
        ids = _positions(self.cells.values.take(offsets[:-1]))
        self.is_token = ids > 0
        self._ids, self._starts, self._widths = (each[self.is_token] for each in (ids, offsets[:-1], np.diff(offsets)))
        self.owner = self.sentence[self.is_token]
        self.lengths = np.bincount(self.owner, minlength=len(blocks))
        self._first_token = offsets_of(self.lengths)[self.owner]
        self._senses = self._column(grid.width + grid.has_fillpred).fill_null("_")
        self.is_marked = ~_among(self._senses, NO_SEMANTICS)
        if grid.has_fillpred:
            self.is_marked |= _among(self._column(grid.width), {"Y"})

    def _column(self, at: int) -> pa.Array:
        """Return one cell of each token, which is null if the row is too short."""
        return self.cells.values.take(pa.array(self._starts + at, mask=self._widths <= at))

    def words(self, layer: LayerName) -> pa.Table:
        columns = {name: self._column(at) for name, at in self._grid.layers[layer].items()}
        words = {name: pc.if_else(pc.equal(cells, "_"), None, cells) for name, cells in columns.items()}
        upos = words.setdefault("upos", pa.nulls(len(self.owner), pa.string()))
        words |= {"form": self._column(1), "pos": pc.coalesce(words["xpos"], upos), "head": _positions(columns["head"])}
        return pa.table([words[name] for name in WORD_SCHEMA.names], schema=WORD_SCHEMA)

    def are_plain(self, layer: LayerName, *, has_nodes: bool, is_syntax_only: bool) -> Mask:
        """Return whether each sentence is plain."""
        is_plain_row = ~_mask(pc.match_substring_regex(self._lines, _NOT_PLAIN))
        node = rf"^[0-9]+[-.][0-9]+(\t[^\t]+){{{self._grid.width - 1}}}(\t_)*$"
        is_plain_row[~self.is_token] &= (
            _mask(pc.match_substring_regex(self._lines.filter(~self.is_token), node)) & has_nodes
        )
        plain: Mask = (np.bincount(self.sentence, ~is_plain_row) == 0) & (self.lengths > 0)
        plain &= self._all(
            (self._ids == ranks_within(self.owner) + 1) & (self._widths == self._widths[self._first_token])
        )
        # Published files end the rows of a sentence without predicates in a tab. Elsewhere it may have shifted a cell.
        plain &= (np.bincount(self.sentence, self._is_padded) == 0) | self._all(~self.is_marked)
        for name, places in self._grid.layers.items():
            heads = self._column(places["head"])
            plain &= self._are_trees(_positions(heads)) | (self._all(_among(heads, {"_"})) & (name != layer))
        if is_syntax_only:
            return plain & self._all((self._widths == self._grid.width) & ~_among(self._column(8), {"Y"}))
        return plain & self._have_whole_semantics()

    def _all(self, tokens: Mask) -> Mask:
        return self._count(~tokens) == 0  # type: ignore[no-any-return]

    def _count(self, tokens: Mask) -> Ints:
        return np.bincount(self.owner[tokens], minlength=len(self.lengths))

    def _are_trees(self, heads: Ints) -> Mask:
        root, is_inside = len(heads), (heads >= 0) & (heads <= self.lengths[self.owner])
        ancestor = np.append(np.where(is_inside & (heads > 0), self._first_token + heads - 1, root), root)
        for _ in range(MAX_TOKENS.bit_length()):  # each step doubles the distance
            ancestor = ancestor[ancestor]
        return self._all(is_inside & (ancestor[:-1] == root))

    def _have_whole_semantics(self) -> Mask:
        """Return whether each sentence has its marks, and either a label column for each predicate or none."""
        grid, predicates = self._grid, self._count(self.is_marked)
        label_columns = self._widths - (grid.width + grid.has_fillpred + 1)
        whole = self._all(
            (self._widths > grid.width) & ((label_columns <= 0) | (label_columns == predicates[self.owner]))
        )
        if grid.has_fillpred:
            senses = self._count(~_among(self._senses, NO_SENSE))
            whole &= self._all(_among(self._column(grid.width), {"Y", "_"})) & ((senses == 0) | (senses == predicates))
        return whole
