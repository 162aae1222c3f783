"""Staging plain sentences straight from their cells. The rows are those that staging.py makes of `Sentence`s."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._util.arrays import Ints, offsets_of, ranks_within
from .._util.strings import json_lists, json_rows, json_values
from ..corpus.columns import Syntax
from ..corpus.provenance import CHECKED, UNLABELLED
from ..corpus.sentence import Layer, document_in, sent_id_in, start_in, text_in
from ..corpus.spans import Tree
from ..corpus.surface import Surface
from ..formats.cells import CellTable
from ..formats.conllu import CONLLU
from ..formats.reader import Blocks
from .members import ENTRY_PARTS
from .staging import ARGUMENTS, CONTENTS, PREDICATES, SENTENCES, digest_of, token_table


def tables_of(blocks: Blocks, cells: CellTable) -> dict[str, pa.Table]:
    """Return the rows of each of ENTRY_PARTS. All the blocks must be plain."""
    plain, size = _Plain(blocks, cells), len(blocks.blocks)
    numbers, sources = np.arange(1, size + 1), [each.source for each in blocks.blocks]
    documents, annotated = list(map(document_in, plain.comments)), blocks.layout is not CONLLU
    sentences = _table(
        SENTENCES,
        sentence=numbers,
        sent_id=list(map(sent_id_in, plain.comments)),
        text=plain.texts,
        length=cells.lengths,
        predicates=cells.count(cells.is_marked),
        source=sources,
        document=documents,
        start_char=[start if document else None for document, start in zip(documents, plain.starts, strict=True)],
        annotated=[annotated] * size,
        reading=["usual"] * size,
        provenance=[CHECKED if annotated else UNLABELLED] * size,
    )
    contents, beside = plain.contents(), [blocks.layout.name, None, (annotated, "usual", None), False]
    digests = [digest_of(beside, *each) for each in zip(contents.to_pylist(), sources, strict=True)]
    tables = (
        sentences,
        token_table(Syntax(plain.gold, cells.lengths), plain.predicted),
        plain.predicate_table(),
        plain.argument_table(),
        _table(CONTENTS, sentence=numbers, digest=digests, content=contents),
    )
    return dict(zip(ENTRY_PARTS, tables, strict=True))


def _table(schema: pa.Schema, **columns: Sequence[object] | Ints | pa.Array) -> pa.Table:
    """Build a table in which the columns that are not given are null."""
    size = len(columns["sentence"])
    return pa.table([columns.get(each.name, pa.nulls(size, each.type)) for each in schema], schema=schema)


class _Plain:
    """What several of the tables need of the sentences."""

    def __init__(self, blocks: Blocks, cells: CellTable) -> None:
        self._cells, self._nodes, self._arguments = cells, cells.nodes(), cells.arguments()
        self._predicates = np.flatnonzero(cells.is_marked)
        self._argument_counts = np.bincount(self._arguments.owner, minlength=len(self._predicates))
        self.gold, self.predicted = cells.words("gold"), cells.words("predicted")
        self._forms = self._by_sentence(self.gold["form"])
        self.comments = [each.comments for each in blocks.blocks]
        self.texts, self.starts = list(map(text_in, self.comments, self._forms)), list(map(start_in, self.comments))

    def _by_sentence(self, column: pa.ChunkedArray) -> list[list[Any]]:
        values = column.to_numpy().tolist()
        return [values[start:end] for start, end in pairwise(offsets_of(self._cells.lengths).tolist())]

    def predicate_table(self) -> pa.Table:
        cells, words = self._cells, self._predicates
        senses = cells.senses.take(words)
        return _table(PREDICATES, sentence=cells.sentence[words] + 1, predicate=cells.token[words], sense=senses)

    def argument_table(self) -> pa.Table:
        cells, (owner, word, label) = self._cells, self._arguments
        names = "span_first", "span_last", "text", "start_char", "end_char"
        return _table(
            ARGUMENTS,
            sentence=cells.sentence[word] + 1,
            predicate=cells.token[self._predicates[owner]],
            place=ranks_within(owner),
            argument=cells.token[word],
            label=label,
            span_source=pa.repeat("rule", len(word)),
            **dict(zip(names, zip(*self._phrases(), strict=True), strict=False)),
        )

    def _phrases(self) -> Iterator[tuple[int, int, str, int, int]]:
        """Yield the span, text and offsets of each argument, from the predicted tree if its sentence has one."""
        cells, is_predicted = self._cells, self.predicted["head"].is_valid()
        heads, deprels, upos = (
            self._by_sentence(pc.if_else(is_predicted, self.predicted[name], self.gold[name]))
            for name in ("head", "deprel", "upos")
        )
        arguments, current = cells.token[self._arguments.word].tolist(), None
        words = self._predicates[self._argument_counts > 0]
        bounds = pairwise(offsets_of(self._argument_counts[self._argument_counts > 0]).tolist())
        for at, predicate, (start, end) in zip(
            cells.sentence[words].tolist(), cells.token[words].tolist(), bounds, strict=True
        ):
            if at != current:
                current, tree = at, Tree(self._forms[at], heads[at], deprels[at], upos[at])
                surface = Surface.of_words(self._forms[at], self._nodes.get(at, ()), self.texts[at], self.starts[at])
            spans = tree.spans_of(predicate, arguments[start:end])
            for head in arguments[start:end]:
                yield spans[head] + surface.phrase(*spans[head])

    def contents(self) -> pa.Array:
        """Return what `staging.content_of` gives for each sentence."""
        cells, (_, word, label) = self._cells, self._arguments
        deps_and_misc = cells.values(cells.grid.deps), cells.values(cells.grid.misc)
        predicted = (self.predicted["pos" if name == "xpos" else name] for name in Layer._fields)
        columns = self.gold["form"], *(self.gold[name] for name in Layer._fields), *predicted, *deps_and_misc
        arguments = json_rows(json_values(pa.array(cells.token[word])), json_values(label))
        predicates = json_rows(
            json_values(pa.array(cells.token[self._predicates])),
            json_values(cells.senses.take(self._predicates)),
            json_lists(arguments, self._argument_counts),
        )
        nodes = [json.dumps(self._nodes[at]) if at in self._nodes else "[]" for at in range(len(self.comments))]
        comments = json_values(pa.array([line.rstrip() for each in self.comments for line in each], pa.string()))
        return json_rows(
            json_rows(*map(self._json_column, columns)),
            json_lists(predicates, cells.count(cells.is_marked)),
            pa.array(nodes),
            json_lists(comments, np.array([len(each) for each in self.comments])),
        )

    def _json_column(self, column: pa.Array | pa.ChunkedArray) -> pa.Array | str:
        """Return a JSON list for each sentence, or null for one in which the column is empty."""
        if column.null_count == len(column):
            return "null"
        values = column.chunk(0) if isinstance(column, pa.ChunkedArray) else column
        is_filled = self._cells.count(values.is_valid().to_numpy(zero_copy_only=False)) > 0
        return pc.if_else(is_filled, json_lists(json_values(values), self._cells.lengths), "null")
