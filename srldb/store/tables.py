"""The table definitions. Users query the views instead, so the tables may be changed by a migration.

There are no keys or indexes: in DuckDB they block ALTER, some deletes and COPY FROM DATABASE.
"""

from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData()

_INT, _BIG, _TEXT, _FLAG, _REAL, _DOUBLE = (sa.Integer, sa.BigInteger, sa.String, sa.Boolean, sa.REAL, sa.Double)


def _table(table: str, /, **columns: Any) -> sa.Table:
    return sa.Table(f"stored_{table}", metadata, *(sa.Column(name, kind) for name, kind in columns.items()))


# The last number given out for each kind of record, so that none is ever reused.
counters = _table("counters", name=_TEXT, value=_BIG)
settings = _table("settings", name=_TEXT, value=_TEXT)

# A row for each revision. `history` is the corpus's name, and `name` is history:revision for all but the newest.
corpora = _table(
    "corpora",
    id=_INT, name=_TEXT, language=_TEXT, format=_TEXT, layout=_TEXT, fingerprint=_TEXT,
    sentences=_BIG, tokens=_BIG, predicates=_BIG, arguments=_BIG,
    has_gold_layer=_FLAG, has_predicted_layer=_FLAG, has_senses=_FLAG,
    labelled_by=_TEXT, parser=_TEXT, parser_version=_TEXT, superseded=_FLAG, created_at=sa.DateTime,
    history=_TEXT, revision=_INT, author=_TEXT, message=_TEXT, checked=_BIG, model_labelled=_BIG,
)  # fmt: skip
# The sentence with this number is `entry` in the revisions from `since` up to, but not including, `until`.
members = _table(
    "members", history=_TEXT, sentence=_INT, since=_INT, until=_INT, entry=_BIG, uid=_TEXT, provenance=_TEXT
)
edits = _table(
    "edits",
    corpus_id=_INT, place=_INT, sentence=_INT, uid=_TEXT, sent_id=_TEXT,
    kind=_TEXT, predicate=_INT, argument=_INT, before=_TEXT, after=_TEXT, text=_TEXT,
)  # fmt: skip
# `draft` is the JSON of a `Draft`.
drafts = _table("drafts", history=_TEXT, id=_TEXT, uid=_TEXT, draft=_TEXT, saved_at=sa.DateTime)

# An entry is one version of a sentence with its labels. It never changes, and the revisions of a corpus share it.
entries = _table(
    "entries",
    entry=_BIG, sent_id=_TEXT, text=_TEXT, length=_INT, predicates=_INT, source=_TEXT,
    document=_TEXT, start_char=_BIG, annotated=_FLAG, reading=_TEXT, joined_spans=_FLAG,
)  # fmt: skip
entry_tokens = _table(
    "entry_tokens",
    entry=_BIG, token=_INT, form=_TEXT,
    lemma=_TEXT, pos=_TEXT, upos=_TEXT, feats=_TEXT, head=_INT, deprel=_TEXT,
    plemma=_TEXT, ppos=_TEXT, pupos=_TEXT, pfeats=_TEXT, phead=_INT, pdeprel=_TEXT,
)  # fmt: skip
# The span is the predicate's extent, and is NULL if that is the predicate's token alone.
entry_predicates = _table(
    "entry_predicates",
    entry=_BIG, predicate=_INT, sense=_TEXT, probability=_DOUBLE, span_first=_INT, span_last=_INT,
)  # fmt: skip
# `place` orders a predicate's arguments, and so the parts of a composite label.
entry_arguments = _table(
    "entry_arguments",
    entry=_BIG, predicate=_INT, place=_INT, argument=_INT, label=_TEXT, probability=_DOUBLE,
    span_first=_INT, span_last=_INT, text=_TEXT, start_char=_BIG, end_char=_BIG, span_source=_TEXT,
)  # fmt: skip
# `content` is the entry's part of a fingerprint, kept so that a correction need not read the whole corpus again. Equal
# entries have the same `digest`. An upgraded corpus gets these rows when it is first changed.
entry_contents = _table("entry_contents", entry=_BIG, digest=_TEXT, content=_TEXT)

lexicons = _table("lexicons", name=_TEXT, fingerprint=_TEXT)
# `aliases` are the lemmas that can have the roleset, including `lemma`.
rolesets = _table("rolesets", lexicon=_TEXT, roleset=_TEXT, lemma=_TEXT, name=_TEXT, aliases=sa.ARRAY(_TEXT))
roles = _table("roles", lexicon=_TEXT, roleset=_TEXT, label=_TEXT, description=_TEXT)

templates = _table(
    "templates", name=_TEXT, scope=_TEXT, kind=_TEXT, expression=_TEXT, description=_TEXT, built_in=_FLAG
)
# `templates` is JSON. `set_entries` has the same data as rows, for the views.
feature_sets = _table(
    "feature_sets", name=_TEXT, templates=_TEXT, pruning=_TEXT, reranker=_TEXT, core_labels=_TEXT, built_in=_FLAG
)
set_entries = _table("set_entries", feature_set=_TEXT, stage=_TEXT, predicate_pos=_TEXT, template=_TEXT)
# `settings` is JSON, and holds everything that affects a selection's result.
selections = _table("selections", feature_set=_TEXT, corpus=_TEXT, method=_TEXT, settings=_TEXT)
selection_steps = _table(
    "selection_steps",
    feature_set=_TEXT, stage=_TEXT, predicate_pos=_TEXT, step=_INT, phase=_TEXT, template=_TEXT,
    score=_DOUBLE, gain=_DOUBLE, estimate=_DOUBLE, chosen=_FLAG,
)  # fmt: skip

# The instance cache. `syntax` is the hash of a sentence, and `predicate` is 0 except in the keys of path templates.
instance_keys = _table("instance_keys", id=_INT, syntax=sa.Uuid, predicate=_INT)
columns = _table("columns", id=_INT, digest=_TEXT)
column_values = _table("column_values", column_id=_INT, code=_INT, value=_TEXT)
# A key has one row per token of its sentence. For a set-valued template, `rows` gives the row (from 1) of each code.
# A single-valued template has one code per row, and no `rows`.
column_codes = _table("column_codes", column_id=_INT, key_id=_INT, codes=sa.ARRAY(_INT), rows=sa.ARRAY(_INT))
# The templates that a feature set reads. The sense has no digest. `complete` becomes false once only later revisions
# keep the row, since instances that they do not need may then be dropped.
materializations = _table(
    "materializations",
    fingerprint=_TEXT, layer=_TEXT, feature_set=_TEXT, part=_TEXT,
    digest=_TEXT, scope=_TEXT, kind=_TEXT, complete=_FLAG,
)  # fmt: skip

models = _table(
    "models",
    id=_INT, name=_TEXT, version=_INT, system=_TEXT, corpus=_TEXT, corpus_fingerprint=_TEXT, layer=_TEXT,
    feature_set=_TEXT, parameters=_TEXT, libraries=_TEXT, lexicon_fingerprint=_TEXT, parser=_TEXT,
    parser_version=_TEXT, size_bytes=_BIG, sha256=_TEXT, created_at=sa.DateTime,
)  # fmt: skip
# The revisions that a model was trained on. `place` counts its training corpora from 1.
model_corpora = _table("model_corpora", model_id=_INT, place=_INT, corpus_id=_INT)
model_chunks = _table("model_chunks", model_id=_INT, chunk=_INT, data=sa.LargeBinary)
model_features = _table(
    "model_features", model_id=_INT, feature=_INT, stage=_TEXT, classifier=_TEXT, template=_TEXT, value=_TEXT
)
model_weights = _table("model_weights", model_id=_INT, feature=_INT, label=_TEXT, weight=_REAL)
training_steps = _table("training_steps", model_id=_INT, epoch=_INT, loss=_DOUBLE, dev_score=_DOUBLE, seconds=_DOUBLE)
aliases = _table("aliases", name=_TEXT, alias=_TEXT, model_id=_INT)

runs = _table(
    "runs",
    id=_INT, model_id=_INT, model=_TEXT, version=_INT, sha256=_TEXT, corpus_id=_INT, layer=_TEXT,
    reranker=_FLAG, oracle=_FLAG, gold_senses=_FLAG, predicates=_TEXT, protocol=_TEXT, on_training_data=_FLAG,
    arg_f1=_DOUBLE, pred_f1=_DOUBLE, sem_f1=_DOUBLE, las=_DOUBLE, roleset_f1=_DOUBLE, unlabeled_arg_f1=_DOUBLE,
    folds=_INT, pruned=_BIG, scores=_TEXT, created_at=sa.DateTime, training_overlap=_BIG,
    span_f1=_DOUBLE, span_precision=_DOUBLE, span_recall=_DOUBLE,
)  # fmt: skip
# Every gold or predicted dependency of a run. Predictions, errors and label scores are all views of it.
outcomes = _table(
    "outcomes",
    run_id=_INT, sentence=_INT, predicate=_INT, argument=_INT, kind=_TEXT, gold=_TEXT, predicted=_TEXT,
    probability=_DOUBLE, deprel_path=_TEXT, path_correct=_FLAG, lemma_frequency=_INT, lost_at=_TEXT, near_miss=_FLAG,
)  # fmt: skip
# Every gold or predicted phrase of a run that has span scores. A span is the first and last token of each piece.
span_outcomes = _table(
    "span_outcomes",
    run_id=_INT, sentence=_INT, predicate=_INT, kind=_TEXT, gold=_TEXT, predicted=_TEXT,
    gold_span=sa.ARRAY(_INT, dimensions=2), predicted_span=sa.ARRAY(_INT, dimensions=2), probability=_DOUBLE,
)  # fmt: skip
pools = _table(
    "pools",
    run_id=_INT, sentence=_INT, predicate=_INT, arguments=sa.ARRAY(_INT), labels=sa.ARRAY(_TEXT),
    p_ai=_DOUBLE, p_ac=_DOUBLE, p_local=_DOUBLE, p_final=_DOUBLE, chosen=_FLAG,
)  # fmt: skip
