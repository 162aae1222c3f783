"""Reading many sentences as columns, without a `Sentence` or a Python string for each cell.

Only plain sentences are read here: those that the layout's own reader would take cell for cell, with no remark. It
still reads all the others, so every message about a file has one source.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._util.arrays import Ints, Mask, offsets_of, owners_of, ranges, ranks_within
from ..corpus.columns import WORD_SCHEMA
from ..corpus.rules import MAX_TOKENS, NO_SEMANTICS, NO_SENSE, roles_in
from ..corpus.sentence import LayerName, Node
from .blocks import Block
from .conllu import CONLLU
from .layout import Grid
from .reader import Blocks, is_not_in_propbank
from .table import IDS, node_of

# An empty cell, a space at the edge of a cell, a word that a spreadsheet may have quoted, or Finnish PropBank's labels.
_NOT_PLAIN = r'''^[\t ]|[\t ]\t|\t | $|""""|","|PBSENSE=|:PBArg'''
_MAX_WIDTH = 200  # cells in a row; wider sentences take less memory in their layout's reader
_POSITIONS = pa.array(["0", *IDS])


class Labels(NamedTuple):
    """Labels in the order of their predicates, and then of their words."""

    owner: Ints  # the index of each label's predicate among the marked words
    word: Ints
    label: pa.Array


class CellTable:
    """The cells of some sentences.

    `rows` includes multiword ranges and empty nodes, and `counts` is the number of rows in each sentence.
    """

    def __init__(self, rows: pa.Array, counts: Ints, grid: Grid) -> None:
        self.rows, self.counts, self.grid = rows, counts, grid
        self.row_sentence, offsets = owners_of(counts), rows.offsets.to_numpy()
        ids = _positions(rows.values.take(offsets[:-1]))
        self.is_token = ids > 0
        self.token, self._starts, self.widths = (each[self.is_token] for each in (ids, offsets[:-1], np.diff(offsets)))
        self.sentence = self.row_sentence[self.is_token]
        self.lengths = np.bincount(self.sentence, minlength=len(counts))
        self.senses = self.column(grid.sense).fill_null("_")
        self.is_marked = ~_among(self.senses, NO_SEMANTICS)
        if grid.has_fillpred:
            self.is_marked |= _among(self.column(grid.width), {"Y"})

    def of_sentences(self, kept: Mask) -> "CellTable":
        return (
            self if kept.all() else CellTable(self.rows.filter(kept[self.row_sentence]), self.counts[kept], self.grid)
        )

    def column(self, at: int) -> pa.Array:
        """Return one cell of each token, which is null if the row is too short."""
        return self.rows.values.take(pa.array(self._starts + at, mask=self.widths <= at))

    def values(self, at: int | None) -> pa.Array:
        """Return a column with null for each empty cell. It is all null if the layout has no such column."""
        if at is None:
            return pa.nulls(len(self.token), pa.string())
        cells = self.column(at)
        return pc.if_else(pc.equal(cells, "_"), None, cells)

    def words(self, layer: LayerName) -> pa.Table:
        """Return the columns of WORD_SCHEMA, followed by `xpos`."""
        at = self.grid.layers.get(layer, {})
        words = {name: self.values(at.get(name)) for name in ("lemma", "upos", "xpos", "feats", "head", "deprel")}
        words |= {"form": self.column(1), "pos": pc.coalesce(words["xpos"], words["upos"])}
        words["head"] = words["head"].cast(pa.int32())
        return pa.table({name: words[name] for name in (*WORD_SCHEMA.names, "xpos")})

    def nodes(self) -> dict[int, list[Node]]:
        """Return the multiword ranges and empty nodes of each sentence that has any."""
        found, at = defaultdict(list), np.flatnonzero(~self.is_token)
        sentences = self.row_sentence[at]
        after = offsets_of(self.is_token.astype(np.int64))[at] - offsets_of(self.lengths)[sentences]
        for sentence, row, tokens in zip(
            sentences.tolist(), self.rows.take(at).to_pylist(), after.tolist(), strict=True
        ):
            found[sentence].append(node_of(row, tokens))
        return dict(found)

    def count(self, tokens: Mask) -> Ints:
        """Return how many of these tokens each sentence has."""
        return np.bincount(self.sentence[tokens], minlength=len(self.lengths))

    def all(self, tokens: Mask) -> Mask:
        return self.count(~tokens) == 0  # type: ignore[no-any-return]

    @cached_property
    def label_columns(self) -> Ints:
        """How many label cells each token has."""
        return np.maximum(self.widths - self.grid.sense - 1, 0)

    def filled_cells(self, first: Ints, sizes: Ints) -> tuple[Ints, Ints]:
        """Return the word and the column of each cell that is not empty, among `sizes` cells from column `first`."""
        word, column = owners_of(sizes), ranges(first, sizes)
        is_filled = _mask(pc.not_equal(self.rows.values.take(self._starts[word] + column), "_"))
        return word[is_filled], column[is_filled]

    @cached_property
    def label_cells(self) -> Labels:
        """The cells of the predicates' label columns that are not empty."""
        predicates, first = self.count(self.is_marked), self.grid.sense + 1
        sizes = np.minimum(self.label_columns, predicates[self.sentence])
        word, column = self.filled_cells(np.full(len(sizes), first), sizes)
        owner, at = offsets_of(predicates)[self.sentence[word]] + column - first, self._starts[word] + column
        order = np.argsort(owner, kind="stable")
        return Labels(owner[order], word[order], self.rows.values.take(at[order]))

    def arguments(self) -> Labels:
        """Return the roles in the label cells. A composite label such as ACT|PAT is two arguments."""
        owner, word, cells = self.label_cells
        coded = cells.dictionary_encode()
        roles = pa.array(map(roles_in, coded.dictionary.to_pylist()), pa.list_(pa.string())).take(coded.indices)
        cell = pc.list_parent_indices(roles).to_numpy()
        return Labels(owner[cell], word[cell], roles.flatten())


class Plain(NamedTuple):
    is_plain: Mask  # for each block
    cells: CellTable  # of the plain ones


def plain_cells(blocks: Blocks) -> Plain | None:
    """Return which blocks are plain, with the cells of those, or None if there are none.

    A plain sentence has a tree in `blocks.layer`, or in either layer if that is None.
    """
    layout, grid = blocks.layout, blocks.layout.grid
    is_plain = np.array([grid and _may_be_plain(each) for each in blocks.blocks], dtype=bool)
    if not (grid and is_plain.any()):
        return None
    tried: Sequence[Block] = list(compress(blocks.blocks, is_plain))
    padded = pa.array(list(chain.from_iterable(each.row_lines for each in tried)), pa.string())
    lines = pc.ascii_rtrim(padded, "\t")
    cells = CellTable(pc.split_pattern(lines, "\t"), np.array([each.size() for each in tried]), grid)
    passed = _have_plain_rows(cells, lines, has_nodes=bool(layout.node_cells)) & _have_trees(cells, blocks.layer)
    # Published files end the rows of a sentence without predicates in a tab. Elsewhere it may have shifted a cell.
    passed &= (np.bincount(cells.row_sentence, _mask(pc.ends_with(padded, "\t"))) == 0) | cells.all(~cells.is_marked)
    if layout is CONLLU:
        passed &= cells.all((cells.widths == grid.width) & ~_among(cells.column(8), {"Y"}))
    else:
        passed &= _have_whole_marks(cells) if blocks.marks_only else _have_whole_marks(cells) & _have_labels(cells)
    is_plain[is_plain] = passed
    return Plain(is_plain, cells.of_sentences(passed)) if passed.any() else None


def _may_be_plain(block: Block) -> bool:
    if block.error or block.spaced or block.declaration or is_not_in_propbank(block.comments):
        return False
    return block.row_lines[0].count("\t") < _MAX_WIDTH


def _have_plain_rows(cells: CellTable, lines: pa.Array, *, has_nodes: bool) -> Mask:
    is_plain = ~_mask(pc.match_substring_regex(lines, _NOT_PLAIN))
    node = rf"^[0-9]+[-.][0-9]+(\t[^\t]+){{{cells.grid.width - 1}}}(\t_)*$"
    is_plain[~cells.is_token] &= _mask(pc.match_substring_regex(lines.filter(~cells.is_token), node)) & has_nodes
    first_width = cells.widths[offsets_of(cells.lengths)[cells.sentence]]
    plain: Mask = (np.bincount(cells.row_sentence, ~is_plain) == 0) & (cells.lengths > 0)
    return plain & cells.all((cells.token == ranks_within(cells.sentence) + 1) & (cells.widths == first_width))


def _have_trees(cells: CellTable, wanted: LayerName | None) -> Mask:
    """Return whether each sentence has a tree in the wanted layer, and either a tree or no heads in any other."""
    are_valid, has_wanted = np.ones(len(cells.lengths), dtype=bool), np.zeros(len(cells.lengths), dtype=bool)
    for name, columns in cells.grid.layers.items():
        heads = cells.column(columns["head"])
        are_trees = _are_trees(cells, _positions(heads))
        are_valid &= are_trees | cells.all(_among(heads, {"_"}))
        has_wanted |= are_trees & (wanted in (name, None))
    return are_valid & has_wanted


def _are_trees(cells: CellTable, heads: Ints) -> Mask:
    root, is_inside = len(heads), (heads >= 0) & (heads <= cells.lengths[cells.sentence])
    first_word = offsets_of(cells.lengths)[cells.sentence]
    ancestor = np.append(np.where(is_inside & (heads > 0), first_word + heads - 1, root), root)
    for _ in range(MAX_TOKENS.bit_length()):  # each step doubles the distance
        ancestor = ancestor[ancestor]
    return cells.all(is_inside & (ancestor[:-1] == root))


def _have_whole_marks(cells: CellTable) -> Mask:
    """Return whether each sentence has its marks, a label column for each predicate or none, and no other labels."""
    grid, predicates, columns = cells.grid, cells.count(cells.is_marked), cells.label_columns
    needed = predicates[cells.sentence]
    is_whole = (cells.widths > grid.width) & ((columns == 0) | (columns >= needed))
    is_whole[cells.filled_cells(grid.sense + 1 + needed, np.maximum(columns - needed, 0))[0]] = False
    whole = cells.all(is_whole)
    if grid.has_fillpred:
        senses = cells.count(~_among(cells.senses, NO_SENSE))
        whole &= cells.all(_among(cells.column(grid.width), {"Y", "_"})) & ((senses == 0) | (senses == predicates))
    return whole


def _have_labels(cells: CellTable) -> Mask:
    """Return whether every predicate has a sense and a label column, and none has a V only on other words."""
    predicates, labels = np.flatnonzero(cells.is_marked), cells.label_cells
    is_v = _among(labels.label, {"V"})
    is_wrong = np.zeros(len(cells.token), dtype=bool)
    is_wrong[predicates[labels.owner[is_v]]] = True
    is_wrong[labels.word[is_v & (labels.word == predicates[labels.owner])]] = False
    is_wrong |= cells.is_marked & (_among(cells.senses, NO_SENSE) | (cells.label_columns == 0))
    return cells.all(~is_wrong)


def _mask(booleans: pa.Array) -> Mask:
    mask: Mask = booleans.fill_null(False).to_numpy(zero_copy_only=False)
    return mask


def _among(cells: pa.Array, values: frozenset[str] | set[str]) -> Mask:
    return _mask(pc.is_in(cells, pa.array(sorted(values))))


def _positions(cells: pa.Array) -> Ints:
    """Return the number in each cell, or -1 if it is neither 0 nor a possible token's."""
    numbers: Ints = pc.index_in(cells, _POSITIONS).fill_null(-1).to_numpy()
    return numbers
