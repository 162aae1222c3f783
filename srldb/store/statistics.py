"""Corpus statistics, as in Table 3.1 of the thesis."""

from typing import Any

from .corpora import Corpus
from .session import Session

_CONTENT = """
WITH t AS (
    SELECT sentence, token, if($2, pos, ppos) AS pos, if($2, deprel, pdeprel) AS deprel
    FROM stored_tokens WHERE corpus_id = $1
),
p AS (FROM stored_predicates WHERE corpus_id = $1),
a AS (FROM stored_arguments WHERE corpus_id = $1),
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
    def rows(query: str) -> list[dict[str, Any]]:
        return list(
            session.arrow(_CONTENT + query, corpus.id, corpus.has_gold_layer or not corpus.has_trees).to_pylist()
        )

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
    query = """
        WITH texts AS (
            SELECT corpus_id, sentence, list(form ORDER BY token) AS forms
            FROM stored_tokens WHERE corpus_id IN ($1, $2) GROUP BY ALL
        )
        SELECT sentence FROM texts JOIN stored_sentences USING (corpus_id, sentence)
        WHERE corpus_id = $1 AND predicates > 0 AND forms IN (SELECT forms FROM texts WHERE corpus_id = $2)
        ORDER BY sentence"""
    return list(session.arrow(query, corpus.id, other.id)["sentence"].to_pylist())
