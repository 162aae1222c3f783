"""Add revisions of corpora, the state and provenance of each sentence, spans, and more about each model and run."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# Sentences that were never annotated: plain CoNLL-U, those that the English corpus marks as missing from PropBank,
# and those that write _ for "none" but have nothing at all in their semantic columns.
_ANNOTATED = r"""
UPDATE stored_sentences AS s SET reading = '0.1', annotated = s.predicates > 0 OR NOT (
    c.format = 'conllu'
    OR regexp_matches(s.source, '(?m)^#\s*propbank\s*=\s*(no-up|diff-number-tokens)')
    OR regexp_matches(s.source, '\t_') AND CASE c.layout
        WHEN 'up1-english' THEN NOT regexp_matches(s.source, '(?m)^\d+(\t[^\t\n]*){9}\t+[^\t\n]')
        WHEN 'up1-other' THEN NOT regexp_matches(s.source, '(?m)^\d+(\t[^\t\n]*){7}\t+[^\t\n]')
        WHEN 'conll09' THEN NOT regexp_matches(s.source, '(?m)^\d+(\t[^\t\n]*){11}\t+[^\t\n]')
        ELSE false
    END
)
FROM stored_corpora AS c WHERE c.id = s.corpus_id
"""

# Only up2 had annotated spans, and its lines show which arguments have one.
_SPAN_SOURCE = """
UPDATE stored_arguments AS a SET span_source = CASE
    WHEN c.format = 'up2' AND a.probability IS NULL
        AND contains(s.source, concat(a.label, ':', a.span_first, '-', a.span_last)) THEN 'gold'
    ELSE 'rule'
END
FROM stored_corpora AS c, stored_sentences AS s
WHERE c.id = a.corpus_id AND s.corpus_id = a.corpus_id AND s.sentence = a.sentence
"""

# A replaced corpus was named name:N, with N from a counter, so the current content is the revision after the last N.
_REVISIONS = r"""
UPDATE stored_corpora AS c SET
    history = if(superseded, regexp_replace(name, ':\d+$', ''), name),
    revision = CASE
        WHEN superseded THEN regexp_extract(name, '\d+$')::INTEGER
        ELSE 1 + coalesce((SELECT value FROM stored_counters AS n WHERE n.name = 'corpus:' || c.name), 0)
    END
"""

_ENTRY_NUMBERS = """
CREATE TEMPORARY TABLE numbers AS
SELECT corpus_id, sentence, row_number() OVER (ORDER BY corpus_id, sentence) AS entry FROM stored_sentences
"""

_MEMBERS = """
CREATE TABLE stored_members AS
WITH labelled AS (
    SELECT corpus_id, sentence FROM stored_predicates WHERE sense IS NOT NULL
    UNION SELECT corpus_id, sentence FROM stored_arguments
), named AS (
    SELECT *, 's' || left(sha256(concat(sent_id, chr(10), text)), 15) AS uid,
        row_number() OVER (PARTITION BY corpus_id, uid ORDER BY sentence) AS occurrence
    FROM stored_sentences JOIN numbers USING (corpus_id, sentence)
)
SELECT c.history, s.sentence, c.revision AS since, if(c.superseded, c.revision + 1, NULL) AS until, s.entry,
    concat(s.uid, '-' || nullif(s.occurrence, 1)) AS uid,
    CASE
        WHEN NOT s.annotated THEN 'unlabelled'
        WHEN c.labelled_by IS NOT NULL THEN 'model:' || c.labelled_by
        WHEN s.predicates > 0 AND labelled.sentence IS NULL THEN 'unlabelled'
        ELSE 'checked'
    END AS provenance
FROM named AS s JOIN stored_corpora AS c ON c.id = s.corpus_id
LEFT JOIN labelled ON labelled.corpus_id = s.corpus_id AND labelled.sentence = s.sentence
ORDER BY s.entry
"""

_PROVENANCE_COUNTS = """
UPDATE stored_corpora AS c SET checked = m.checked, model_labelled = m.model_labelled FROM (
    SELECT history, since, count(*) FILTER (provenance = 'checked') AS checked,
        count(*) FILTER (provenance LIKE 'model:%') AS model_labelled
    FROM stored_members GROUP BY ALL
) AS m WHERE m.history = c.history AND m.since = c.revision
"""

# A model had one training corpus. Of the revisions with that content, prefer one of the corpus that the model names.
_MODEL_CORPORA = """
CREATE TABLE stored_model_corpora AS
SELECT m.id AS model_id, 1 AS place, first(c.id ORDER BY c.history IS DISTINCT FROM m.corpus, c.id) AS corpus_id
FROM stored_models AS m JOIN stored_corpora AS c ON c.fingerprint = m.corpus_fingerprint GROUP BY m.id ORDER BY m.id
"""

# Each sentence and predicate of the corpora that have instances, with its key in the new cache. `slot` is the number
# of earlier predicates in the sentence.
_INSTANCE_UNITS = """
CREATE TEMPORARY TABLE units AS
WITH chosen AS (
    SELECT min(c.id) AS corpus_id, fingerprint, layer FROM stored_corpora AS c JOIN stored_columns USING (fingerprint)
    GROUP BY ALL
), words AS (
    SELECT corpus_id, fingerprint, layer, sentence, token, form,
        if(layer = 'gold', lemma, plemma) AS lemma, if(layer = 'gold', pos, ppos) AS pos,
        if(layer = 'gold', upos, pupos) AS upos, if(layer = 'gold', feats, pfeats) AS feats,
        if(layer = 'gold', head, phead) AS head, if(layer = 'gold', deprel, pdeprel) AS deprel
    FROM stored_tokens JOIN chosen USING (corpus_id)
), hashed AS (
    SELECT corpus_id, fingerprint, layer, sentence, count(*) AS length, md5(string_agg(concat(
        strlen(form), ':', form, strlen(lemma), ':', lemma, strlen(pos), ':', pos, strlen(upos), ':', upos,
        strlen(feats), ':', feats, head, ':', strlen(deprel), ':', deprel, ';'
    ), '' ORDER BY token))::UUID AS syntax
    FROM words GROUP BY ALL
), marks AS (
    SELECT corpus_id, sentence, predicate,
        row_number() OVER (PARTITION BY corpus_id, sentence ORDER BY predicate) - 1 AS slot
    FROM stored_predicates
    UNION ALL SELECT corpus_id, sentence, 0, 0 FROM stored_sentences
)
SELECT * EXCLUDE (corpus_id), dense_rank() OVER (ORDER BY predicate > 0, syntax, predicate)::INTEGER AS key_id
FROM hashed JOIN marks USING (corpus_id, sentence)
"""

# A sentence's codes of a path template are cut into a list for each predicate. A template keeps one copy of each key.
_INSTANCE_CODES = """
CREATE TABLE new_column_codes AS
WITH kept AS (
    SELECT col.id AS column_id, sentence, key_id, slot * length AS before, length
    FROM stored_columns AS col JOIN units USING (fingerprint, layer)
    WHERE (predicate > 0) = (scope = 'path')
        AND col.id IN (SELECT column_id FROM stored_materializations WHERE part <> 'Sense')
    QUALIFY row_number() OVER (PARTITION BY digest, key_id ORDER BY col.id, sentence) = 1
), bounds AS (
    SELECT *, coalesce(len(list_filter(rows, lambda r: r <= before)), before) + 1 AS first,
        coalesce(len(list_filter(rows, lambda r: r <= before + length)), before + length) AS last
    FROM kept JOIN stored_column_codes USING (column_id, sentence)
)
SELECT column_id, key_id, codes[first:last] AS codes,
    list_transform(rows[first:last], lambda r: (r - before)::INTEGER) AS rows
FROM bounds ORDER BY column_id, key_id
"""

_MATERIALIZATIONS = """
CREATE TABLE new_materializations AS
SELECT m.fingerprint, m.layer, feature_set, part, if(part = 'Sense', NULL, digest) AS digest, scope, kind,
    true AS complete
FROM stored_materializations AS m JOIN stored_columns ON id = column_id
"""


def _key_instances_by_syntax() -> None:
    run = op.get_bind().exec_driver_sql
    for statement in (
        _INSTANCE_UNITS,
        _INSTANCE_CODES,
        _MATERIALIZATIONS,
        "CREATE TABLE stored_instance_keys AS SELECT DISTINCT key_id AS id, syntax, predicate FROM units ORDER BY id",
        "INSERT INTO stored_counters SELECT 'instance key', count(*) FROM stored_instance_keys",
        """CREATE TABLE new_columns AS SELECT id, digest FROM stored_columns
        WHERE id IN (SELECT column_id FROM new_column_codes)""",
        "DELETE FROM stored_column_values WHERE column_id NOT IN (SELECT id FROM new_columns)",
        "DROP TABLE units",
    ):
        run(statement)
    for name in ("columns", "column_codes", "materializations"):
        op.drop_table(f"stored_{name}")
        op.rename_table(f"new_{name}", f"stored_{name}")


def _add_revisions() -> None:
    run = op.get_bind().exec_driver_sql
    kinds = {"history": sa.String, "revision": sa.Integer, "author": sa.String, "message": sa.String}
    for name, kind in (kinds | {"checked": sa.BigInteger, "model_labelled": sa.BigInteger}).items():
        op.add_column("stored_corpora", sa.Column(name, kind))
    for statement in (_REVISIONS, _ENTRY_NUMBERS, _MEMBERS, _PROVENANCE_COUNTS):
        run(statement)
    for old, new, order in [
        ("sentences", "entries", "entry"),
        ("tokens", "entry_tokens", "entry, token"),
        ("predicates", "entry_predicates", "entry, predicate"),
        ("arguments", "entry_arguments", "entry, predicate, place"),
    ]:
        run(
            f"""CREATE TABLE stored_{new} AS SELECT entry, old.* EXCLUDE (corpus_id, sentence)
            FROM stored_{old} AS old JOIN numbers USING (corpus_id, sentence) ORDER BY {order}"""
        )
        op.drop_table(f"stored_{old}")
    run("DELETE FROM stored_counters WHERE starts_with(name, 'corpus:')")
    run("INSERT INTO stored_counters SELECT 'entry', count(*) FROM numbers")
    run("DROP TABLE numbers")
    op.create_table(
        "stored_entry_contents",
        sa.Column("entry", sa.BigInteger),
        *(sa.Column(name, sa.String) for name in ("digest", "content")),
    )
    op.create_table(
        "stored_edits",
        *(sa.Column(name, sa.Integer) for name in ("corpus_id", "place", "sentence")),
        *(sa.Column(name, sa.String) for name in ("uid", "sent_id", "kind")),
        *(sa.Column(name, sa.Integer) for name in ("predicate", "argument")),
        *(sa.Column(name, sa.String) for name in ("before", "after", "text")),
    )


def upgrade() -> None:
    op.add_column("stored_sentences", sa.Column("annotated", sa.Boolean))
    op.add_column("stored_sentences", sa.Column("reading", sa.String))
    op.add_column("stored_sentences", sa.Column("joined_spans", sa.Boolean))
    op.get_bind().exec_driver_sql(_ANNOTATED)
    for name in ("span_first", "span_last"):
        op.add_column("stored_predicates", sa.Column(name, sa.Integer))
    op.add_column("stored_arguments", sa.Column("span_source", sa.String))
    op.get_bind().exec_driver_sql(_SPAN_SOURCE)
    _key_instances_by_syntax()
    _add_revisions()
    op.create_table(
        "stored_drafts",
        *(sa.Column(name, sa.String) for name in ("history", "id", "uid", "draft")),
        sa.Column("saved_at", sa.DateTime),
    )
    op.get_bind().exec_driver_sql(_MODEL_CORPORA)
    op.add_column("stored_runs", sa.Column("training_overlap", sa.BigInteger))
    for name in ("span_f1", "span_precision", "span_recall"):
        op.add_column("stored_runs", sa.Column(name, sa.Double))
    op.create_table(
        "stored_span_outcomes",
        *(sa.Column(name, sa.Integer) for name in ("run_id", "sentence", "predicate")),
        *(sa.Column(name, sa.String) for name in ("kind", "gold", "predicted")),
        *(sa.Column(name, sa.ARRAY(sa.Integer, dimensions=2)) for name in ("gold_span", "predicted_span")),
        sa.Column("probability", sa.Double),
    )
    op.create_table(
        "stored_training_steps",
        *(sa.Column(name, sa.Integer) for name in ("model_id", "epoch")),
        *(sa.Column(name, sa.Double) for name in ("loss", "dev_score", "seconds")),
    )
