"""Record how each sentence is read and whether it was annotated, and how much of a run's corpus was training data."""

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


def upgrade() -> None:
    op.add_column("stored_sentences", sa.Column("annotated", sa.Boolean))
    op.add_column("stored_sentences", sa.Column("reading", sa.String))
    op.get_bind().exec_driver_sql(_ANNOTATED)
    op.add_column("stored_runs", sa.Column("training_overlap", sa.BigInteger))
