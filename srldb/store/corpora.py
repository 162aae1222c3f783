"""Finding stored corpora and reading their content. revisions.py writes them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from .._util.arrays import Mask
from .._util.errors import SrldbError, UnknownNameError
from ..corpus.columns import WORD_SCHEMA, Semantics, Syntax
from ..corpus.identity import Identity
from ..corpus.rules import holds_spans
from ..corpus.sentence import LayerName, Parser, Sentence, checked_layer
from . import members
from .members import rows
from .session import Session
from .staging import STATE, restored

_REVISION = re.compile(r"(.*):(\d+)", re.DOTALL)


@dataclass(frozen=True)
class Corpus:
    """The record of one revision of a stored corpus: its name, format, size and layers."""

    id: int
    name: str  # name:N, unless it is the newest revision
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
    history: str  # the name without :N
    revision: int
    author: str | None
    message: str | None
    checked: int  # sentences whose labels a person gave or checked
    model_labelled: int

    @property
    def reference(self) -> str:
        """The name of this very revision, which stays valid when the corpus changes."""
        return f"{self.history}:{self.revision}"

    def as_dict(self) -> dict[str, Any]:
        hidden = ("id", "name", "superseded", "history", "author", "message")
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


def _records(session: Session, condition: str, *parameters: object) -> list[Corpus]:
    found = session.duckdb.execute(f"FROM stored_corpora AS c WHERE {condition} ORDER BY name", parameters)
    names = [column[0] for column in found.description]
    return [Corpus(**dict(zip(names, row, strict=True))) for row in found.fetchall()]


def all_corpora(session: Session) -> list[Corpus]:
    """Return the revisions that the views show: the newest of each corpus, and any that a run scored."""
    return _records(session, members.IS_LISTED)


def revisions(session: Session, history: str | None = None) -> list[Corpus]:
    """Return all revisions of one corpus, or of every corpus, with the oldest first."""
    return sorted(_records(session, "history = coalesce(?, history)", history), key=lambda corpus: corpus.id)


def find(session: Session, name: str) -> Corpus | None:
    return next(iter(_records(session, "$1 IN (name, concat(history, ':', revision))", name)), None)


def get(session: Session, name: str | None) -> Corpus:
    """Return the revision that `name` or `name:N` refers to, or the store's only corpus if `name` is None."""
    if name is None:
        current = _records(session, "NOT superseded")
        if len(current) == 1:
            return current[0]
        names = ", ".join(corpus.name for corpus in current)
        raise SrldbError(f"Name a corpus: the store has {names}." if names else "The store has no corpus. Import one.")
    if corpus := find(session, name):
        return corpus
    if (match := _REVISION.fullmatch(name)) and (known := revisions(session, match[1])):
        raise UnknownNameError(
            f"There is no corpus '{name}'. The last revision of '{match[1]}' is {known[-1].revision}, and "
            "`srldb corpus history` lists them all."
        )
    listed = [corpus.name for corpus in all_corpora(session)]
    raise UnknownNameError.among("corpus", name, listed, "`srldb import FILE --name NAME` adds one.")


def check_name(name: str) -> None:
    if not name.strip() or _REVISION.fullmatch(name):
        raise SrldbError(f"'{name}' cannot name a corpus: it must not be empty or end in :N, which names a revision.")


def annotated(session: Session, corpus: Corpus) -> Mask:
    query = f"SELECT annotated FROM {rows('sentences', corpus.id)} ORDER BY sentence"
    return np.asarray(session.arrow(query)["annotated"].to_numpy())


def provenance(session: Session, corpus: Corpus) -> list[str]:
    return list(members.of(session, corpus.id)["provenance"].to_pylist())


def identities(session: Session, corpus: Corpus, numbers: list[int] | None = None) -> list[Identity]:
    found = session.arrow(f"SELECT uid, sent_id, text FROM {rows('sentences', corpus.id, numbers)} ORDER BY sentence")
    return list(map(Identity, *(column.to_pylist() for column in found.columns)))


def tokenized_texts(session: Session, corpus: Corpus) -> list[str]:
    """Return the words of each sentence, separated by spaces."""
    query = f"""SELECT string_agg(form, ' ' ORDER BY token) AS words FROM {rows("tokens", corpus.id)}
        GROUP BY sentence ORDER BY sentence"""
    return list(session.arrow(query)["words"].to_pylist())


def require_unchanged(session: Session, corpus: Corpus) -> None:
    """Raise an error if the revision was removed while the store was not locked."""
    if not _records(session, "id = ?", corpus.id):
        raise SrldbError(f"The corpus '{corpus.name}' was removed meanwhile. Run the command again.")


def sentences(session: Session, corpus: Corpus, numbers: Iterable[int] | None = None) -> Iterator[Sentence]:
    """Return an iterator over all sentences, or those with these numbers, in the order of the corpus.

    It remains usable after the session has ended.
    """
    chosen = None if numbers is None else sorted(set(map(int, numbers)))
    for number in chosen or ():
        if not 1 <= number <= corpus.sentences:
            raise SrldbError(f"There is no sentence {number}: '{corpus.name}' has {corpus.sentences:,}.")

    def part(name: str, order: str, columns: str = "*", condition: str = "true") -> pa.Table:
        return session.arrow(
            f"SELECT {columns} FROM {rows(name, corpus.id, chosen)} WHERE {condition} ORDER BY {order}"
        )

    lines = part("sentences", "sentence", ", ".join(STATE))
    predicates, arguments = part("predicates", "sentence, predicate"), part("arguments", "sentence, predicate, place")
    tokens = part("tokens", "sentence, token", condition="phead IS NOT NULL") if corpus.parser else None
    return restored(lines, corpus.layout, predicates, arguments, tokens, corpus.parser_of())


def sentence(session: Session, corpus: Corpus, number: int) -> Sentence:
    return next(sentences(session, corpus, [number]))


def by_number(session: Session, corpus: Corpus, numbers: Iterable[int]) -> dict[int, Sentence]:
    chosen = sorted(set(numbers))
    return dict(zip(chosen, sentences(session, corpus, chosen), strict=True)) if chosen else {}


def syntax(session: Session, corpus: Corpus, layer: LayerName) -> Syntax:
    prefix = "p" if layer == "predicted" else ""
    columns = ", ".join(f"{prefix}{name} AS {name}" for name in WORD_SCHEMA.names[1:])
    words = session.arrow(f"SELECT sentence, form, {columns} FROM {rows('tokens', corpus.id)} ORDER BY sentence, token")
    return Syntax(words.drop_columns("sentence").combine_chunks(), np.bincount(words["sentence"].to_numpy())[1:])


def semantics(session: Session, corpus: Corpus, corpus_syntax: Syntax) -> Semantics:
    predicates = session.arrow(f"FROM {rows('predicates', corpus.id)} ORDER BY sentence, predicate")
    arguments = session.arrow(
        f"""SELECT sentence, predicate, argument, string_agg(label, '|' ORDER BY place) AS label,
            coalesce(min(span_first) FILTER (span_source = 'gold'), 0) AS first,
            coalesce(max(span_last) FILTER (span_source = 'gold'), 0) AS last
        FROM {rows("arguments", corpus.id)} GROUP BY ALL ORDER BY ALL"""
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
    query = f"""SELECT count(*) FILTER (a.span_source = 'gold') AS gold, s.annotated AND CASE
            WHEN s.joined_spans IS NULL THEN ? AND count(*) FILTER (a.span_source <> 'gold') = 0
            ELSE s.joined_spans AND count(a.probability) = 0
        END AS complete
        FROM {rows("sentences", corpus.id)} AS s LEFT JOIN {rows("arguments", corpus.id)} AS a USING (sentence)
        GROUP BY sentence, s.annotated, s.joined_spans ORDER BY sentence"""
    found = session.arrow(query, holds_spans(corpus.layout))
    return np.asarray(found["complete"].to_numpy() & found["gold"].to_numpy().any())


def has_joined_spans(session: Session, corpus: Corpus) -> bool:
    """Return whether any argument has a gold span from a separate bracket file."""
    query = f"""SELECT 1 FROM {rows("sentences", corpus.id)} JOIN {rows("arguments", corpus.id)} USING (sentence)
        WHERE joined_spans IS NOT NULL AND span_source = 'gold' LIMIT 1"""
    return bool(len(session.arrow(query)))
