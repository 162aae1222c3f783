"""Corpus statistics, as in Table 3.1 of the thesis."""

from collections import Counter
from typing import Any

from ..formats.labels import AnySpelling, spelling_of
from . import members
from .corpora import Corpus
from .members import ENTRY_PARTS
from .session import Session

_CONTENT = """
WITH t AS (
    SELECT sentence, token, if($1, pos, ppos) AS pos, if($1, deprel, pdeprel) AS deprel
    FROM {tokens}
),
p AS (FROM {predicates}),
a AS (FROM {arguments}),
classes AS (SELECT string_agg(label, '|' ORDER BY place) AS label FROM a GROUP BY sentence, predicate, argument),
marked AS (SELECT t.pos FROM p JOIN t ON t.sentence = p.sentence AND t.token = p.predicate)
"""
_COUNTS = """
SELECT
    (SELECT count(DISTINCT pos) FROM t) AS pos_tags,
    (SELECT count(DISTINCT deprel) FROM t) AS dependency_labels,
    (SELECT count(DISTINCT sense) FROM p) AS senses,
    (SELECT count(DISTINCT label) FROM a) AS argument_labels,
    (SELECT count(DISTINCT label) FROM classes) AS argument_classes,
    (SELECT count(*) FROM p ANTI JOIN a USING (sentence, predicate)) AS empty_propositions
"""


def of(session: Session, corpus: Corpus) -> dict[str, Any]:
    content = _CONTENT.format_map({part: members.rows(part, corpus.id) for part in ENTRY_PARTS})

    def rows(query: str) -> list[dict[str, Any]]:
        return list(session.arrow(content + query, corpus.has_gold_layer or not corpus.has_trees).to_pylist())

    def tally(column: str, table: str) -> dict[str, int]:
        query = f"SELECT {column} AS name, count(*) AS n FROM {table} GROUP BY ALL ORDER BY n DESC, name"
        return {row["name"] or "_": row["n"] for row in rows(query)}

    return {
        **rows(_COUNTS)[0],
        "tokens_per_sentence": corpus.tokens / corpus.sentences,
        "predicates_per_sentence": corpus.predicates / corpus.sentences,
        "arguments_per_predicate": corpus.arguments / max(corpus.predicates, 1),
        "predicate_pos": tally("pos", "marked"),
        "labels": tally("label", "a"),
    }


def overlap(session: Session, corpus: Corpus, other: Corpus) -> list[int]:
    """Return the numbers of the sentences that have a predicate and also occur, word for word, in `other`."""
    words = "SELECT sentence, list(form ORDER BY token) AS forms FROM {} GROUP BY ALL"
    own, others = (words.format(members.rows("tokens", each.id)) for each in (corpus, other))
    query = f"""SELECT sentence FROM ({own}) JOIN {members.rows("sentences", corpus.id)} USING (sentence)
        WHERE predicates > 0 AND forms IN (SELECT forms FROM ({others})) ORDER BY sentence"""
    return list(session.arrow(query)["sentence"].to_pylist())


def repeats_after(session: Session, corpus: Corpus, count: int) -> int:
    """Return how many of the later sentences have the same lines as one of the first `count`."""
    query = f"""WITH s AS (SELECT sentence, source FROM {members.rows("sentences", corpus.id)})
        SELECT count(*) FROM s WHERE sentence > $1 AND source IN (SELECT source FROM s WHERE sentence <= $1)"""
    return int(session.duckdb.execute(query, [count]).fetchall()[0][0])


def label_counts(session: Session, corpus: Corpus) -> Counter[str]:
    query = f"SELECT label, count(*) FROM {members.rows('arguments', corpus.id)} GROUP BY label ORDER BY label"
    return Counter(dict(session.duckdb.execute(query).fetchall()))


def spelling(session: Session, corpus: Corpus) -> AnySpelling | None:
    """Return the spelling that most of the corpus's arguments have."""
    return spelling_of(label_counts(session, corpus))
