"""Converts sentences to rows of the corpus tables, and back. Rows are prepared before the store is locked."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._util.errors import FormatError, SrldbError
from .._util.spool import Spool
from ..corpus.columns import WORD_SCHEMA, Syntax, in_batches, layer_columns
from ..corpus.edits import checked, with_snapshot
from ..corpus.provenance import provenance_of
from ..corpus.rules import holds_spans, is_bracketed
from ..corpus.sentence import Argument, Layer, Parser, Predicate, Sentence
from ..corpus.spans import with_phrases
from ..formats.blocks import cell_of
from ..formats.detection import DECLARED, LAYOUTS
from ..formats.layout import Layout
from ..formats.lines import common_layout, layout_for, lines_of
from ..formats.losses import Losses
from ..formats.reader import reread
from ..formats.records import from_rows
from .members import ENTRY_PARTS

_TEXT, _INT, _BIG, _FLOAT = pa.string(), pa.int32(), pa.int64(), pa.float64()
SENTENCES = pa.schema(
    {"sentence": _INT, "sent_id": _TEXT, "text": _TEXT, "length": _INT, "predicates": _INT, "source": _TEXT}
    | {"document": _TEXT, "start_char": _BIG, "annotated": pa.bool_(), "reading": _TEXT, "joined_spans": pa.bool_()}
    | {"uid": _TEXT, "provenance": _TEXT}
)
# The columns from which a sentence is rebuilt.
STATE = ("sentence", "source", "reading", "annotated", "joined_spans", "uid", "provenance")
CONTENTS = pa.schema({"sentence": _INT, "digest": _TEXT, "content": _TEXT})
PREDICATES = pa.schema(
    {"sentence": _INT, "predicate": _INT, "sense": _TEXT, "probability": _FLOAT, "span_first": _INT, "span_last": _INT}
)
ARGUMENTS = pa.schema(
    {"sentence": _INT, "predicate": _INT, "place": _INT, "argument": _INT, "label": _TEXT, "probability": _FLOAT}
    | {"span_first": _INT, "span_last": _INT, "text": _TEXT, "start_char": _BIG, "end_char": _BIG}
    | {"span_source": _TEXT}
)
# Columns that cannot be checked against a sentence's source lines: probabilities are not in the lines, and a later
# release may compute spans differently.
NOT_FROM_SOURCE = ["contents.digest", "predicates.probability", *(f"arguments.{name}" for name in ARGUMENTS.names[5:])]


class CorpusFormat(NamedTuple):
    """What all the sentences of a corpus have in common with its first, and the layout that they are stored in."""

    first: Sentence
    layout: Layout

    def check_layout(self, sentences: Sequence[Sentence]) -> None:
        for sentence in sentences:
            if (needed := layout_for(sentence)).name not in (self.layout.name, self.first.layout):
                raise SrldbError(
                    f"{sentence.place}: this is {needed.name}, and the corpus is {self.layout.name}. "
                    "A corpus must have a single format: import them separately, or convert one with `srldb "
                    "export --format`."
                )

    def check_syntax(self, sentences: Sequence[Sentence]) -> None:
        if len(parsers := {each.parser for each in (self.first, *sentences)}) > 1:
            names = " and ".join(sorted(str(each or "a file") for each in parsers))
            raise SrldbError(
                f"A corpus must have a single source of syntax, but this one would mix {names}. "
                "Join the corpora first, and then annotate the result."
            )
        has_trees = self.first.written_layer.has_tree
        for sentence in sentences:
            if sentence.written_layer.has_tree != has_trees and not sentence.fault:
                raise SrldbError(
                    f"{sentence.place}: this sentence has {'no' if has_trees else 'a'} dependency tree, unlike those "
                    "before it. Either all sentences of a corpus have trees or none has, so store them separately."
                )


class StagedBatch(NamedTuple):
    """Consecutive sentences as rows, which any process can make."""

    format: CorpusFormat
    tables: dict[str, pa.Table]  # for each of ENTRY_PARTS; their first column, `sentence`, counts from 1
    losses: Losses

    @classmethod
    def of(cls, sentences: Sequence[Sentence], format: CorpusFormat) -> "StagedBatch":
        """The sentences must have been through `checked`, or come straight from a file."""
        format.check_layout(sentences)
        losses = Losses()
        stored = [_as_stored(each, format.layout, losses) for each in sentences]
        format.check_syntax(sentences)
        tables = _tables(sentences, stored, [content_of(each, format.layout) for each in stored])
        return cls(format, dict(zip(ENTRY_PARTS, tables, strict=True)), losses)


@dataclass(frozen=True)
class Staged:
    """Sentences converted to table rows, ready to be stored. The rows wait in temporary files, not in memory."""

    layout: Layout
    fingerprint: str
    parser: Parser | None
    size: int
    # For each of ENTRY_PARTS, a table per batch of sentences. Its column `sentence` counts from 1.
    parts: Mapping[str, Spool]

    @classmethod
    def of(cls, sentences: Iterable[Sentence], like: Sentence | None = None) -> "Staged":
        """Stage sentences as a corpus of their own, or as a part of the corpus that has the sentence `like`."""
        # A stream is not held in memory, so the corpus's layout is chosen from its first batch alone.
        batches = in_batches(map(checked, sentences))
        seen = list(batches if isinstance(sentences, Sequence) else islice(batches, 1))
        if not seen:
            return cls.joining([])
        first = like or seen[0][0]
        format = CorpusFormat(first, common_layout(chain([first], *seen)))
        return cls.joining(StagedBatch.of(each, format) for each in chain(seen, batches))

    @classmethod
    def joining(cls, batches: Iterable[StagedBatch]) -> "Staged":
        digest, parts, size, losses = hashlib.sha256(), {name: Spool() for name in ENTRY_PARTS}, 0, Losses()
        format = None
        for batch in batches:
            format = format or batch.format
            format.check_layout([batch.format.first])
            format.check_syntax([batch.format.first])
            digest.update("".join(batch.tables["contents"]["content"].to_pylist()).encode())
            for name, table in batch.tables.items():
                parts[name].append(table.set_column(0, "sentence", pc.add(table["sentence"], pa.scalar(size, _INT))))
            size += len(batch.tables["sentences"])
            losses.update(batch.losses)
        if not format:
            raise SrldbError("The corpus would have no sentence, so it was not stored.")
        losses.warn(format.layout)
        return cls(format.layout, digest.hexdigest(), format.first.parser, size, parts)

    def column(self, part: str, name: str) -> list[Any]:
        return [value for table in self.parts[part] for value in table[name].to_pylist()]

    def reread(self) -> Iterator[Sentence]:
        for sentences, tokens, predicates, arguments, _ in zip(*self.parts.values(), strict=True):
            parsed = tokens.filter(tokens["phead"].is_valid())
            yield from restored(sentences, self.layout.name, predicates, arguments, parsed, self.parser)


class _Beside(NamedTuple):
    """What the store keeps beside a sentence's source lines."""

    annotated: bool
    joined_spans: bool | None
    predicates: Sequence[Predicate]  # for probabilities, joined spans, and the heads of brackets in a parser's trees
    extents: Mapping[int, tuple[int, int]]
    learnt_spans: bool
    parser: Parser | None
    predicted: Layer | None


def restored(
    sentences: pa.Table,
    layout: str,
    predicates: pa.Table,
    arguments: pa.Table,
    tokens: pa.Table | None,
    parser: Parser | None,
) -> Iterator[Sentence]:
    """Rebuild sentences from their source lines. The other tables, which must be sorted, add what the lines lack."""
    found: dict[int, list[Predicate]] = {}
    extents: dict[int, dict[int, tuple[int, int]]] = {}
    learnt: set[int] = set()
    adding = predicates["probability"], arguments["probability"], sentences["joined_spans"]
    if any(column.null_count < len(column) for column in adding) or (parser and is_bracketed(layout)):
        arguments_of: dict[tuple[int, int], list[Argument]] = {}
        for number, token, _, head, label, probability, first, last, *phrase, source in _rows(arguments, ARGUMENTS):
            if source == "model":
                learnt.add(number)
            if probability is None:
                argument = Argument(head, label, span=(first, last) if source == "gold" else None)
            else:
                argument = Argument(head, label, probability, (first, last), *phrase)
            arguments_of.setdefault((number, token), []).append(argument)
        for number, token, sense, probability, first, last in _rows(predicates, PREDICATES):
            found.setdefault(number, []).append(
                Predicate(token, sense, arguments_of.get((number, token), []), probability)
            )
            if first:
                extents.setdefault(number, {})[token] = first, last
    done = 0
    for number, source, reading, annotated, joined, uid, provenance in _lines(sentences):
        sentence, predicted = reread(source, layout, reading), None
        if parser and tokens:
            rows, done = tokens.slice(done, len(sentence)), done + len(sentence)
            columns = (rows[f"p{name}"].to_pylist() for name in ("lemma", "upos", "pos", "feats", "head", "deprel"))
            predicted = Layer(*columns)
        semantics = found.get(number, ()), extents.get(number, {}), number in learnt
        whole = _completed(sentence, _Beside(annotated, joined, *semantics, parser, predicted))
        yield replace(whole, uid=uid, provenance=provenance, from_store=True)


def _lines(sentences: pa.Table) -> Iterator[tuple[Any, ...]]:
    for batch in sentences.to_batches(1_000):
        yield from zip(*(batch[name].to_pylist() for name in STATE), strict=True)


def converted(sentence: Sentence, layout: Layout) -> Sentence:
    """Return a stored sentence in a wider layout."""
    return replace(_as_stored(sentence, layout, Losses()), uid=sentence.uid, provenance=sentence.provenance)


def _as_stored(sentence: Sentence, layout: Layout, losses: Losses) -> Sentence:
    """Return the sentence as the store will return it.

    An edited sentence is written out and read back, so that its rows agree with its source lines.
    """
    if sentence.fault:
        raise SrldbError(f"A corpus cannot hold a faulty sentence. {sentence.fault}")
    if sentence.source is not None and sentence.layout == layout.name:
        return sentence
    fitted = losses.fitted(sentence, layout)
    try:
        written = reread(lines_of(fitted, layout), layout.name)
    except FormatError as error:
        raise SrldbError(f"{sentence.place}: {error.cause}") from error
    predicted = sentence.predicted if sentence.parser and sentence.predicted.has_tree else None
    semantics = fitted.predicates, fitted.extents, fitted.learnt_spans
    return _completed(written, _Beside(fitted.annotated, fitted.joined_spans, *semantics, fitted.parser, predicted))


def _completed(sentence: Sentence, beside: _Beside) -> Sentence:
    """Add the data that is stored beside a sentence's source lines."""
    is_joined = beside.joined_spans is not None
    if beside.annotated == sentence.annotated and not (beside.predicates or beside.parser or is_joined):
        return sentence
    senses = {each.token: each.probability for each in beside.predicates}
    by_span = is_bracketed(sentence.layout)

    def key(token: int, argument: Argument) -> object:
        return token, argument.label, argument.span if by_span else argument.head

    arguments = {
        key(each.token, a): a
        for each in beside.predicates
        for a in each.arguments
        if a.probability is not None or is_joined or (by_span and beside.parser)
    }
    predicates = [
        Predicate(token, sense, [arguments.get(key(token, a), a) for a in as_read], senses.get(token))
        for token, sense, as_read, _ in sentence.predicates
    ]
    whole = replace(
        sentence,
        predicates=predicates or sentence.predicates,
        predicted=beside.predicted or sentence.predicted,
        parser=beside.parser,
        unannotated=not beside.annotated,
        extents=beside.extents if is_joined else sentence.extents,
        learnt_spans=beside.learnt_spans,
        joined_spans=beside.joined_spans,
    )
    return with_snapshot(whole)


def _rows(table: pa.Table, schema: pa.Schema) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[name].to_pylist() for name in schema.names), strict=True)


def content_of(sentence: Sentence, layout: Layout) -> str:
    """Return the text that the fingerprint covers.

    If this changed, stored corpora would no longer match their files and the models trained on them.
    cell_staging.py builds the same text from columns.
    """
    spans = holds_spans(layout.name)
    semantics = [
        (each.token, each.sense, [(*argument[:2], *((spans and argument.span) or ())) for argument in each.arguments])
        for each in sentence.predicates
    ]
    predicted = sentence.predicted._replace(xpos=sentence.predicted.pos)  # the store has no predicted XPOS, only POS
    columns = [sentence.forms, *sentence.gold, *predicted, sentence.deps, sentence.misc]
    if (declared := sentence.declared) and LAYOUTS[sentence.layout] in DECLARED:
        known = LAYOUTS[sentence.layout].columns
        foreign = [at for at, name in enumerate(declared.columns) if name not in known]
        columns += [[cell_of(row, at) for row in declared.rows] for at in foreign]
    filled = [column if any(column) or column[0] == 0 else None for column in columns]
    comments = [comment.rstrip() for comment in sentence.comments]
    content = [filled, semantics, sentence.nodes, comments]
    if is_bracketed(layout.name):  # its lines also have columns that no field holds, such as the parse bits
        content.append((sentence.source or "").split())
    if sentence.joined_spans is not None:
        joined = [[a.span if a.has_gold_span else None for a in each.arguments] for each in sentence.predicates]
        content.append([sentence.joined_spans, joined, sorted(sentence.extents.items())])
    return json.dumps(content, check_circular=False)


def _tables(originals: Sequence[Sentence], batch: Sequence[Sentence], contents: Sequence[str]) -> tuple[pa.Table, ...]:
    """Return the rows of each part. `batch` has the `originals` as they will be stored.

    cell_staging.py makes the same rows for plain sentences, so change the two together.
    """
    sentences, predicates, arguments, digests = [], [], [], []
    for number, (original, sentence, content) in enumerate(zip(originals, batch, contents, strict=True), 1):
        assert sentence.as_read
        document, counts = sentence.document, (len(sentence), len(sentence.predicates))
        place = (document, sentence.start) if document else (None, None)
        state = sentence.annotated, sentence.as_read.reading, sentence.joined_spans
        known = original.uid, provenance_of(original)
        sentences.append((number, sentence.sent_id, sentence.text, *counts, sentence.source, *place, *state, *known))
        beside: list[object] = [sentence.layout, sentence.parser, state, sentence.learnt_spans]
        for given, each in zip(sentence.predicates, with_phrases(sentence).predicates, strict=True):
            extent = sentence.extents.get(each.token, (None, None))
            predicates.append((number, each.token, each.sense, each.probability, *extent))
            if given.probability is not None or any(arg.probability is not None for arg in given.arguments):
                beside.append((each.probability, [arg[2:4] for arg in each.arguments]))
            for at, arg in enumerate(each.arguments):
                phrase = *(arg.span or ()), arg.text, arg.start, arg.end
                source = sentence.span_source(given.arguments[at])
                arguments.append((number, each.token, at, *arg[:3], *phrase, source))
        digests.append((number, digest_of(beside, content, sentence.source), content))
    gold = Syntax(layer_columns(batch, "gold"), np.array([len(sentence) for sentence in batch]))
    return (
        from_rows(sentences, SENTENCES),
        token_table(gold, layer_columns(batch, "predicted")),
        from_rows(predicates, PREDICATES),
        from_rows(arguments, ARGUMENTS),
        from_rows(digests, CONTENTS),
    )


def digest_of(beside: Sequence[object], content: str, source: str | None) -> str:
    """Return a hash that equal entries share. `beside` is whatever they hold besides their content and lines."""
    return hashlib.sha256(f"{beside}{content}{source}".encode()).hexdigest()[:32]


def token_table(gold: Syntax, predicted: pa.Table) -> pa.Table:
    columns = {name: gold.words[name] for name in WORD_SCHEMA.names}
    columns |= {f"p{name}": predicted[name] for name in WORD_SCHEMA.names[1:]}
    return pa.table({"sentence": gold.sentence + 1, "token": gold.token} | columns)
