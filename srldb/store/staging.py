"""Sentences made ready for the corpus tables, before any lock is taken."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ..corpus.blocks import cell_of
from ..corpus.columns import WORD_SCHEMA, Syntax, in_batches, layer_columns
from ..corpus.formats import DECLARED, LAYOUTS
from ..corpus.layout import Layout
from ..corpus.losses import Losses
from ..corpus.reader import reread
from ..corpus.sentence import Argument, Predicate, Sentence
from ..corpus.writer import lines_of, own_layout
from ..exceptions import SrldbError

_TEXT, _INT, _FLOAT = pa.string(), pa.int32(), pa.float64()
_SENTENCES = pa.schema(
    {"sentence": _INT, "sent_id": _TEXT, "text": _TEXT, "length": _INT, "predicates": _INT, "source": _TEXT}
)
_PREDICATES = pa.schema({"sentence": _INT, "predicate": _INT, "sense": _TEXT, "probability": _FLOAT})
_ARGUMENTS = pa.schema(
    {"sentence": _INT, "predicate": _INT, "place": _INT, "argument": _INT, "label": _TEXT, "probability": _FLOAT}
    | {"span_first": _INT, "span_last": _INT}
)


@dataclass(frozen=True)
class Staged:
    layout: Layout
    fingerprint: str
    sentences: pa.Table
    tokens: pa.Table
    predicates: pa.Table
    arguments: pa.Table

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "Staged":
        layout, digest, parts, first = None, hashlib.sha256(), [], 1
        losses = Losses()
        for given in in_batches(sentences):
            layout = layout or own_layout(given[0])
            batch = [losses.fitted(sentence, layout) for sentence in given]
            for sentence in batch:
                if own_layout(sentence) is not layout:
                    raise SrldbError(
                        f"{sentence.place}: this is {own_layout(sentence).name}, and the corpus is {layout.name}. "
                        "One corpus has one format: import them apart, or convert one with `srldb export --format`."
                    )
                digest.update(_content(sentence))
            parts.append(_tables(batch, first, layout))
            first += len(batch)
        if not layout:
            raise SrldbError("The corpus would have no sentence, so it was not stored.")
        losses.warn(layout)
        return cls(layout, digest.hexdigest(), *map(pa.concat_tables, zip(*parts, strict=True)))

    def reread(self) -> Iterator[Sentence]:
        return restored(self.sentences["source"], self.layout.name, self.predicates, self.arguments)


def restored(sources: pa.ChunkedArray, layout: str, predicates: pa.Table, arguments: pa.Table) -> Iterator[Sentence]:
    """Sentences from their sources. The ordered rows of a model's output add what no file holds: probabilities."""
    found: dict[int, list[Predicate]] = {}
    if predicates["probability"].null_count < len(predicates) or arguments["probability"].null_count < len(arguments):
        own: dict[tuple[int, int], list[Argument]] = {}
        for number, token, _, head, label, probability, first, last in _rows(arguments, _ARGUMENTS):
            own.setdefault((number, token), []).append(Argument(head, label, probability, first and (first, last)))
        for number, token, sense, probability in _rows(predicates, _PREDICATES):
            found.setdefault(number, []).append(Predicate(token, sense, own.get((number, token), []), probability))
    for number, source in enumerate(sources, 1):
        sentence = reread(source.as_py(), layout)
        yield replace(sentence, predicates=found[number]) if number in found else sentence


def _rows(table: pa.Table, schema: pa.Schema) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[name].to_pylist() for name in schema.names), strict=True)


def _content(sentence: Sentence) -> bytes:
    """What the fingerprint covers. Changing this would part stored corpora from their files and models."""
    semantics = [
        (each.token, each.sense, [(*argument[:2], *(argument.span or ())) for argument in each.arguments])
        for each in sentence.predicates
    ]
    columns = [sentence.forms, *sentence.gold, *sentence.predicted, sentence.deps, sentence.misc]
    if (declared := sentence.declared) and LAYOUTS[sentence.layout] in DECLARED:
        known = LAYOUTS[sentence.layout].columns
        foreign = [at for at, name in enumerate(declared.columns) if name not in known]
        columns += [[cell_of(row, at) for row in declared.rows] for at in foreign]
    filled = [column if any(column) or column[0] == 0 else None for column in columns]
    comments = [comment.rstrip() for comment in sentence.comments]
    return json.dumps([filled, semantics, sentence.nodes, comments], check_circular=False).encode()


def _tables(batch: Sequence[Sentence], first: int, layout: Layout) -> tuple[pa.Table, ...]:
    sentences, predicates, arguments = [], [], []
    for number, sentence in enumerate(batch, first):
        source = lines_of(sentence, layout)
        sentences.append((number, sentence.sent_id, sentence.text, len(sentence), len(sentence.predicates), source))
        for each in sentence.predicates:
            predicates.append((number, each.token, each.sense, each.probability))
            for place, (head, label, probability, span) in enumerate(each.arguments):
                arguments.append((number, each.token, place, head, label, probability, *(span or (None, None))))
    gold = Syntax(layer_columns(batch, "gold"), np.array([len(sentence) for sentence in batch]))
    predicted = layer_columns(batch, "predicted").drop_columns("form")
    tokens = pa.table(
        [gold.sentence + first, gold.token, *gold.words.columns, *predicted.columns],
        ["sentence", "token", *WORD_SCHEMA.names, *(f"p{name}" for name in predicted.column_names)],
    )
    return (
        _from_rows(sentences, _SENTENCES),
        tokens,
        _from_rows(predicates, _PREDICATES),
        _from_rows(arguments, _ARGUMENTS),
    )


def _from_rows(rows: Sequence[tuple[object, ...]], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))
