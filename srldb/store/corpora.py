"""Storing, loading and removing corpora."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import count, islice
from typing import Any

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from .._util.arrays import Mask
from .._util.errors import SrldbError, UnknownNameError
from ..corpus.columns import WORD_SCHEMA, Semantics, Syntax
from ..corpus.rules import holds_spans
from ..corpus.sentence import LayerName, Parser, Sentence, checked_layer
from . import instances, runs, tables
from .session import Session, now
from .staging import STATE, Staged, restored

_CONTENT = (tables.sentences, tables.tokens, tables.predicates, tables.arguments)


@dataclass(frozen=True)
class Corpus:
    """The record of a stored corpus: its name, format, size and layers."""

    id: int
    name: str
    language: str | None
    format: str
    layout: str
    fingerprint: str
    sentences: int
    tokens: int
    predicates: int
    arguments: int
    has_gold_layer: bool
    has_predicted_layer: bool
    has_senses: bool
    labelled_by: str | None
    parser: str | None
    parser_version: str | None
    superseded: bool
    created_at: datetime

    def as_dict(self) -> dict[str, Any]:
        hidden = ("id", "name", "superseded")
        return {"corpus": self.name} | {name: value for name, value in asdict(self).items() if name not in hidden}

    @property
    def has_trees(self) -> bool:
        return self.has_gold_layer or self.has_predicted_layer

    def layer(self, wanted: str | None = None) -> LayerName:
        """Return the layer to read: `wanted`, or by default the predicted one if there is one. It may lack trees."""
        layer = checked_layer(wanted or ("predicted" if self.has_predicted_layer else "gold"))
        if self.has_trees and not (self.has_gold_layer if layer == "gold" else self.has_predicted_layer):
            raise SrldbError(
                f"The corpus '{self.name}' has no {layer} layer, or some sentences lack it. Leave --layer out."
            )
        return layer

    def tree_layer(self, wanted: str | None = None) -> LayerName:
        """Like `layer`, for work that needs a dependency tree in every sentence."""
        if not self.has_trees:
            raise SrldbError(
                f"This needs dependency trees, and '{self.name}' has no layer in which every sentence has one. "
                "`srldb annotate` adds a parser's trees, and `srldb corpus subset` selects some of the sentences."
            )
        return self.layer(wanted)

    def parser_of(self, layer: LayerName | None = None) -> Parser | None:
        """Return the spaCy pipeline that produced `layer` (or the default layer), if any."""
        if not self.parser or (layer == "gold" and self.has_predicted_layer):
            return None
        return Parser(self.parser, self.parser_version or "")

    def require_semantics(self, purpose: str) -> None:
        if not self.has_senses:
            raise SrldbError(
                f"The corpus '{self.name}' has no gold semantics (senses and arguments) to {purpose}. "
                "`srldb parse` labels such a corpus."
            )


def all_corpora(session: Session) -> list[Corpus]:
    return [Corpus(**row) for row in session.rows(sa.select(tables.corpora).order_by("name"))]


def find(session: Session, name: str) -> Corpus | None:
    return next((corpus for corpus in all_corpora(session) if corpus.name == name), None)


def get(session: Session, name: str | None) -> Corpus:
    """Return the named corpus, or the store's only corpus if `name` is None."""
    corpora = {corpus.name: corpus for corpus in all_corpora(session)}
    if name is None:
        current = [corpus for corpus in corpora.values() if not corpus.superseded]
        if len(current) == 1:
            return current[0]
        names = ", ".join(corpus.name for corpus in current)
        raise SrldbError(f"Name a corpus: the store has {names}." if names else "The store has no corpus. Import one.")
    if name not in corpora:
        raise UnknownNameError.among("corpus", name, corpora, "`srldb import FILE --name NAME` adds one.")
    return corpora[name]


def check_name(name: str) -> None:
    if not name.strip() or re.search(r":\d+$", name):
        raise SrldbError(
            f"'{name}' cannot name a corpus: it must not be empty or end in :N, which is reserved for replaced corpora."
        )


def taken(name: str) -> SrldbError:
    return SrldbError(
        f"The corpus '{name}' exists with other content. Use --replace or another name (`import` can also --append)."
    )


def put(
    session: Session, name: str, staged: Staged, *, language: str | None, labelled_by: str | None, replace: bool
) -> tuple[Corpus, bool]:
    """Store a corpus, and return its record and whether anything changed."""
    check_name(name)
    old = find(session, name)
    if old and old.fingerprint == staged.fingerprint:
        changed = replace and _mark_annotated(session, old, staged.sentences["annotated"].to_numpy())
        if language in (None, old.language):
            return old, changed
        session.connection.execute(
            tables.corpora.update().where(tables.corpora.c.id == old.id).values(language=language)
        )
        return get(session, name), True
    if old and not replace:
        raise taken(name)
    if old:
        _supersede(session, old)
    corpus = Corpus(
        session.next_number("corpus"),
        name,
        language or (old.language if old else None),
        staged.layout.format,
        staged.layout.name,
        staged.fingerprint,
        len(staged.sentences),
        len(staged.tokens),
        len(staged.predicates),
        len(staged.arguments),
        has_gold_layer=not staged.tokens["head"].null_count,
        has_predicted_layer=not staged.tokens["phead"].null_count,
        has_senses=staged.predicates["sense"].null_count < len(staged.predicates),
        labelled_by=labelled_by,
        parser=staged.parser.name if staged.parser else None,
        parser_version=staged.parser.version if staged.parser else None,
        superseded=False,
        created_at=now(),
    )
    session.insert(tables.corpora, **asdict(corpus))
    for table, data in zip(
        _CONTENT, (staged.sentences, staged.tokens, staged.predicates, staged.arguments), strict=True
    ):
        session.load(table, data, corpus_id=corpus.id)
    return corpus, True


def annotated(session: Session, corpus: Corpus) -> Mask:
    query = "SELECT annotated FROM stored_sentences WHERE corpus_id = ? ORDER BY sentence"
    return np.asarray(session.arrow(query, corpus.id)["annotated"].to_numpy())


def _mark_annotated(session: Session, corpus: Corpus, flags: Mask) -> bool:
    """Update which sentences count as annotated, and return whether any changed. The fingerprint ignores this."""
    changed = np.flatnonzero(flags != annotated(session, corpus)) + 1
    query = """UPDATE stored_sentences SET annotated = NOT annotated
        WHERE corpus_id = ? AND sentence IN (SELECT unnest(?::INTEGER[]))"""
    session.duckdb.execute(query, [corpus.id, changed.tolist()])
    return bool(len(changed))


def with_content(session: Session, staged: Staged, name: str) -> Corpus:
    """Return the corpus with this content. If there is none, store it as `name` or the first unused name-N."""
    stored = sorted(all_corpora(session), key=lambda corpus: (corpus.superseded, corpus.id))
    if same := [corpus for corpus in stored if corpus.fingerprint == staged.fingerprint]:
        return same[0]
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    free = next(each for each in names if not find(session, each))
    return put(session, free, staged, language=None, labelled_by=None, replace=False)[0]


def _supersede(session: Session, corpus: Corpus) -> None:
    """Rename a replaced corpus to name:N, so that its runs still refer to the content that they scored."""
    name = f"{corpus.name}:{session.next_number(f'corpus:{corpus.name}')}"
    session.connection.execute(
        tables.corpora.update().where(tables.corpora.c.id == corpus.id).values(name=name, superseded=True)
    )
    drop_unneeded(session)


def drop_unneeded(session: Session) -> None:
    """Delete the replaced corpora that no run depends on."""
    needed = set(session.column(sa.select(tables.runs.c.corpus_id)))
    for corpus in all_corpora(session):
        if corpus.superseded and corpus.id not in needed:
            _delete(session, corpus)


def remove(session: Session, name: str, *, force: bool) -> None:
    corpus = get(session, name)
    runs.release(session, tables.runs.c.corpus_id == corpus.id, f"The corpus '{name}'", force=force)
    _delete(session, corpus)


def _delete(session: Session, corpus: Corpus) -> None:
    for table in _CONTENT:
        session.delete(table, table.c.corpus_id == corpus.id)
    session.delete(tables.corpora, tables.corpora.c.id == corpus.id)
    instances.drop_unneeded(session)


def require_unchanged(session: Session, corpus: Corpus) -> None:
    """Raise an error if the corpus was replaced or removed while the store was not locked."""
    if corpus.id not in [each.id for each in all_corpora(session)]:
        raise SrldbError(f"The corpus '{corpus.name}' was replaced or removed meanwhile. Run the command again.")


def sentences(session: Session, corpus: Corpus) -> Iterator[Sentence]:
    """Return an iterator over the sentences, which remains usable after the session has ended."""
    query = f"SELECT {', '.join(STATE)} FROM stored_sentences WHERE corpus_id = ? ORDER BY sentence"
    lines = session.arrow(query, corpus.id)
    predicates = session.arrow("FROM stored_predicates WHERE corpus_id = ? ORDER BY sentence, predicate", corpus.id)
    query = "FROM stored_arguments WHERE corpus_id = ? ORDER BY sentence, predicate, place"
    arguments = session.arrow(query, corpus.id)
    query = "FROM stored_tokens WHERE corpus_id = ? AND phead IS NOT NULL ORDER BY sentence, token"
    tokens = session.arrow(query, corpus.id) if corpus.parser else None
    return restored(lines, corpus.layout, predicates, arguments, tokens, corpus.parser_of())


def sentence(session: Session, corpus: Corpus, number: int) -> Sentence:
    if not 1 <= number <= corpus.sentences:
        raise SrldbError(f"There is no sentence {number}: '{corpus.name}' has {corpus.sentences:,}.")
    return next(islice(sentences(session, corpus), number - 1, None))


def syntax(session: Session, corpus: Corpus, layer: LayerName) -> Syntax:
    prefix = "p" if layer == "predicted" else ""
    columns = ", ".join(f"{prefix}{name} AS {name}" for name in WORD_SCHEMA.names[1:])
    query = f"SELECT sentence, form, {columns} FROM stored_tokens WHERE corpus_id = ? ORDER BY sentence, token"
    words = session.arrow(query, corpus.id)
    return Syntax(words.drop_columns("sentence").combine_chunks(), np.bincount(words["sentence"].to_numpy())[1:])


def semantics(session: Session, corpus: Corpus, corpus_syntax: Syntax) -> Semantics:
    predicates = session.arrow("FROM stored_predicates WHERE corpus_id = ? ORDER BY sentence, predicate", corpus.id)
    arguments = session.arrow(
        """SELECT sentence, predicate, argument, string_agg(label, '|' ORDER BY place) AS label,
            coalesce(min(span_first) FILTER (span_source = 'gold'), 0) AS first,
            coalesce(max(span_last) FILTER (span_source = 'gold'), 0) AS last
        FROM stored_arguments WHERE corpus_id = ? GROUP BY ALL ORDER BY ALL""",
        corpus.id,
    )

    def words(table: pa.Table, column: str) -> Any:
        return corpus_syntax.word(table["sentence"].to_numpy() - 1, table[column].to_numpy())

    span = np.column_stack([arguments["first"].to_numpy(), arguments["last"].to_numpy()]).astype(np.int64)
    return Semantics(
        words(predicates, "predicate"),
        predicates["sense"].to_numpy(),
        np.searchsorted(words(predicates, "predicate"), words(arguments, "predicate")),
        words(arguments, "argument"),
        arguments["label"].to_numpy(),
        span=span if span.any() else None,
    )


def with_gold_spans(session: Session, corpus: Corpus) -> Mask:
    """Return a mask of the sentences that have gold spans. It is all false if no argument of the corpus has one."""
    query = """SELECT count(*) FILTER (a.span_source = 'gold') AS gold, s.annotated AND CASE
            WHEN s.joined_spans IS NULL THEN ? AND count(*) FILTER (a.span_source <> 'gold') = 0
            ELSE s.joined_spans AND count(a.probability) = 0
        END AS complete
        FROM stored_sentences AS s LEFT JOIN stored_arguments AS a USING (corpus_id, sentence)
        WHERE corpus_id = ? GROUP BY sentence, s.annotated, s.joined_spans ORDER BY sentence"""
    rows = session.arrow(query, holds_spans(corpus.layout), corpus.id)
    return np.asarray(rows["complete"].to_numpy() & rows["gold"].to_numpy().any())


def has_joined_spans(session: Session, corpus: Corpus) -> bool:
    """Return whether any argument has a gold span from a separate bracket file."""
    query = """SELECT 1 FROM stored_sentences JOIN stored_arguments USING (corpus_id, sentence)
        WHERE corpus_id = ? AND joined_spans IS NOT NULL AND span_source = 'gold' LIMIT 1"""
    return bool(len(session.arrow(query, corpus.id)))
