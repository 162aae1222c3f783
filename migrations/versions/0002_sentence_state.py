"""Record how each sentence is read and whether it was annotated, where spans come from, and more about each run."""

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


def upgrade() -> None:
    op.add_column("stored_sentences", sa.Column("annotated", sa.Boolean))
    op.add_column("stored_sentences", sa.Column("reading", sa.String))
    op.add_column("stored_sentences", sa.Column("joined_spans", sa.Boolean))
    op.get_bind().exec_driver_sql(_ANNOTATED)
    for name in ("span_first", "span_last"):
        op.add_column("stored_predicates", sa.Column(name, sa.Integer))
    op.add_column("stored_arguments", sa.Column("span_source", sa.String))
    op.get_bind().exec_driver_sql(_SPAN_SOURCE)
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
