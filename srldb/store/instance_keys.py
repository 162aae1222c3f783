"""The keys of the instance cache, and the internal views that find a corpus's instances by them.

A key is a hash of one sentence's words, tags and tree, with a predicate's position for the path templates, or with 0
for the others. Labels and senses are not part of it, so every revision and corpus with that sentence has the same key.
"""

from . import members

# Each field is preceded by its length, so that different sentences never give the same text, and NULL differs from ''.
# Migration 0002 has a copy of this expression. If the two differ, upgraded stores lose their instances.
_SYNTAX = """md5(string_agg(concat(
    strlen(form), ':', form, strlen(lemma), ':', lemma, strlen(pos), ':', pos, strlen(upos), ':', upos,
    strlen(feats), ':', feats, head, ':', strlen(deprel), ':', deprel, ';'
), '' ORDER BY token))::UUID"""
_LAYER = ", ".join(
    f"if(layer = 'gold', {name}, p{name}) AS {name}" for name in ("lemma", "pos", "upos", "feats", "head", "deprel")
)


def of(chosen: str) -> str:
    """Return a query for the keys of the `corpus_id` and `layer` that `chosen` selects.

    `key_id` is NULL for a key that is not stored.
    """
    is_chosen = "c.id IN (SELECT corpus_id FROM chosen)"
    return f"""WITH chosen AS ({chosen}),
    words AS (
        SELECT corpus_id, layer, sentence, token, form, {_LAYER}
        FROM ({members.joined("tokens", is_chosen)}) JOIN chosen USING (corpus_id)
    ),
    hashed AS (SELECT corpus_id, layer, sentence, {_SYNTAX} AS syntax FROM words GROUP BY ALL),
    marks AS (
        SELECT corpus_id, sentence, predicate FROM ({members.joined("predicates", is_chosen)})
        UNION ALL SELECT corpus_id, sentence, 0 FROM ({members.joined("sentences", is_chosen)})
    )
    SELECT corpus_id, layer, sentence, predicate, syntax, k.id AS key_id
    FROM hashed JOIN marks USING (corpus_id, sentence) LEFT JOIN stored_instance_keys AS k USING (syntax, predicate)"""


VIEWS = {
    # A listed revision inherits each feature set from the latest revision, up to itself, that it was materialized on.
    "stored_corpus_parts": f"""SELECT c.id AS corpus_id, c.name AS corpus, m.*
        FROM stored_corpora AS c
        JOIN stored_corpora AS source ON source.history = c.history AND source.revision <= c.revision
        JOIN stored_materializations AS m ON m.fingerprint = source.fingerprint
        WHERE {members.IS_LISTED}
        QUALIFY rank() OVER (PARTITION BY c.id, c.name, m.layer, m.feature_set ORDER BY source.revision DESC) = 1""",
    "stored_corpus_keys": of("SELECT DISTINCT corpus_id, layer FROM stored_corpus_parts"),
    # Each template and key that those feature sets read.
    "stored_needed_codes": """SELECT corpus_id, layer, digest, key_id
        FROM (SELECT DISTINCT corpus_id, layer, digest, scope = 'path' AS by_predicate FROM stored_corpus_parts)
        JOIN (SELECT *, predicate > 0 AS by_predicate FROM stored_corpus_keys) USING (corpus_id, layer, by_predicate)
        WHERE digest IS NOT NULL""",
    # The feature sets that lack some instances, as they do after a sentence or a predicate has been added.
    "stored_incomplete_sets": """SELECT DISTINCT corpus_id, layer, feature_set
        FROM stored_corpus_parts SEMI JOIN (
            FROM stored_needed_codes
            ANTI JOIN (SELECT digest, key_id FROM stored_column_codes JOIN stored_columns ON id = column_id)
                USING (digest, key_id)
        ) USING (corpus_id, layer, digest)""",
}
