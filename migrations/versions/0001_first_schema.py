"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "stored_counters",
        sa.Column("name", sa.String),
        sa.Column("value", sa.BigInteger),
    )
    op.create_table(
        "stored_settings",
        sa.Column("name", sa.String),
        sa.Column("value", sa.String),
    )
    op.create_table(
        "stored_corpora",
        sa.Column("id", sa.Integer),
        sa.Column("name", sa.String),
        sa.Column("language", sa.String),
        sa.Column("format", sa.String),
        sa.Column("layout", sa.String),
        sa.Column("fingerprint", sa.String),
        sa.Column("sentences", sa.BigInteger),
        sa.Column("tokens", sa.BigInteger),
        sa.Column("predicates", sa.BigInteger),
        sa.Column("arguments", sa.BigInteger),
        sa.Column("has_gold_layer", sa.Boolean),
        sa.Column("has_predicted_layer", sa.Boolean),
        sa.Column("has_senses", sa.Boolean),
        sa.Column("labelled_by", sa.String),
        sa.Column("parser", sa.String),
        sa.Column("parser_version", sa.String),
        sa.Column("superseded", sa.Boolean),
        sa.Column("created_at", sa.DateTime),
    )
    op.create_table(
        "stored_sentences",
        sa.Column("corpus_id", sa.Integer),
        sa.Column("sentence", sa.Integer),
        sa.Column("sent_id", sa.String),
        sa.Column("text", sa.String),
        sa.Column("length", sa.Integer),
        sa.Column("predicates", sa.Integer),
        sa.Column("source", sa.String),
        sa.Column("document", sa.String),
        sa.Column("start_char", sa.BigInteger),
    )
    op.create_table(
        "stored_tokens",
        sa.Column("corpus_id", sa.Integer),
        sa.Column("sentence", sa.Integer),
        sa.Column("token", sa.Integer),
        sa.Column("form", sa.String),
        sa.Column("lemma", sa.String),
        sa.Column("pos", sa.String),
        sa.Column("upos", sa.String),
        sa.Column("feats", sa.String),
        sa.Column("head", sa.Integer),
        sa.Column("deprel", sa.String),
        sa.Column("plemma", sa.String),
        sa.Column("ppos", sa.String),
        sa.Column("pupos", sa.String),
        sa.Column("pfeats", sa.String),
        sa.Column("phead", sa.Integer),
        sa.Column("pdeprel", sa.String),
    )
    op.create_table(
        "stored_predicates",
        sa.Column("corpus_id", sa.Integer),
        sa.Column("sentence", sa.Integer),
        sa.Column("predicate", sa.Integer),
        sa.Column("sense", sa.String),
        sa.Column("probability", sa.Double),
    )
    op.create_table(
        "stored_arguments",
        sa.Column("corpus_id", sa.Integer),
        sa.Column("sentence", sa.Integer),
        sa.Column("predicate", sa.Integer),
        sa.Column("place", sa.Integer),
        sa.Column("argument", sa.Integer),
        sa.Column("label", sa.String),
        sa.Column("probability", sa.Double),
        sa.Column("span_first", sa.Integer),
        sa.Column("span_last", sa.Integer),
        sa.Column("text", sa.String),
        sa.Column("start_char", sa.BigInteger),
        sa.Column("end_char", sa.BigInteger),
    )
    op.create_table(
        "stored_lexicons",
        sa.Column("name", sa.String),
        sa.Column("fingerprint", sa.String),
    )
    op.create_table(
        "stored_rolesets",
        sa.Column("lexicon", sa.String),
        sa.Column("roleset", sa.String),
        sa.Column("lemma", sa.String),
        sa.Column("name", sa.String),
        sa.Column("aliases", sa.ARRAY(sa.String)),
    )
    op.create_table(
        "stored_roles",
        sa.Column("lexicon", sa.String),
        sa.Column("roleset", sa.String),
        sa.Column("label", sa.String),
        sa.Column("description", sa.String),
    )
    op.create_table(
        "stored_templates",
        sa.Column("name", sa.String),
        sa.Column("scope", sa.String),
        sa.Column("kind", sa.String),
        sa.Column("expression", sa.String),
        sa.Column("description", sa.String),
        sa.Column("built_in", sa.Boolean),
    )
    op.create_table(
        "stored_feature_sets",
        sa.Column("name", sa.String),
        sa.Column("templates", sa.String),
        sa.Column("pruning", sa.String),
        sa.Column("reranker", sa.String),
        sa.Column("core_labels", sa.String),
        sa.Column("built_in", sa.Boolean),
    )
    op.create_table(
        "stored_set_entries",
        sa.Column("feature_set", sa.String),
        sa.Column("stage", sa.String),
        sa.Column("predicate_pos", sa.String),
        sa.Column("template", sa.String),
    )
    op.create_table(
        "stored_selections",
        sa.Column("feature_set", sa.String),
        sa.Column("corpus", sa.String),
        sa.Column("method", sa.String),
        sa.Column("settings", sa.String),
    )
    op.create_table(
        "stored_selection_steps",
        sa.Column("feature_set", sa.String),
        sa.Column("stage", sa.String),
        sa.Column("predicate_pos", sa.String),
        sa.Column("step", sa.Integer),
        sa.Column("phase", sa.String),
        sa.Column("template", sa.String),
        sa.Column("score", sa.Double),
        sa.Column("gain", sa.Double),
        sa.Column("estimate", sa.Double),
        sa.Column("chosen", sa.Boolean),
    )
    op.create_table(
        "stored_columns",
        sa.Column("id", sa.Integer),
        sa.Column("fingerprint", sa.String),
        sa.Column("layer", sa.String),
        sa.Column("digest", sa.String),
        sa.Column("scope", sa.String),
        sa.Column("kind", sa.String),
    )
    op.create_table(
        "stored_column_values",
        sa.Column("column_id", sa.Integer),
        sa.Column("code", sa.Integer),
        sa.Column("value", sa.String),
    )
    op.create_table(
        "stored_column_codes",
        sa.Column("column_id", sa.Integer),
        sa.Column("sentence", sa.Integer),
        sa.Column("codes", sa.ARRAY(sa.Integer)),
        sa.Column("rows", sa.ARRAY(sa.Integer)),
    )
    op.create_table(
        "stored_materializations",
        sa.Column("fingerprint", sa.String),
        sa.Column("layer", sa.String),
        sa.Column("feature_set", sa.String),
        sa.Column("part", sa.String),
        sa.Column("column_id", sa.Integer),
    )
    op.create_table(
        "stored_models",
        sa.Column("id", sa.Integer),
        sa.Column("name", sa.String),
        sa.Column("version", sa.Integer),
        sa.Column("system", sa.String),
        sa.Column("corpus", sa.String),
        sa.Column("corpus_fingerprint", sa.String),
        sa.Column("layer", sa.String),
        sa.Column("feature_set", sa.String),
        sa.Column("parameters", sa.String),
        sa.Column("libraries", sa.String),
        sa.Column("lexicon_fingerprint", sa.String),
        sa.Column("parser", sa.String),
        sa.Column("parser_version", sa.String),
        sa.Column("size_bytes", sa.BigInteger),
        sa.Column("sha256", sa.String),
        sa.Column("created_at", sa.DateTime),
    )
    op.create_table(
        "stored_model_chunks",
        sa.Column("model_id", sa.Integer),
        sa.Column("chunk", sa.Integer),
        sa.Column("data", sa.LargeBinary),
    )
    op.create_table(
        "stored_model_features",
        sa.Column("model_id", sa.Integer),
        sa.Column("feature", sa.Integer),
        sa.Column("stage", sa.String),
        sa.Column("classifier", sa.String),
        sa.Column("template", sa.String),
        sa.Column("value", sa.String),
    )
    op.create_table(
        "stored_model_weights",
        sa.Column("model_id", sa.Integer),
        sa.Column("feature", sa.Integer),
        sa.Column("label", sa.String),
        sa.Column("weight", sa.REAL),
    )
    op.create_table(
        "stored_aliases",
        sa.Column("name", sa.String),
        sa.Column("alias", sa.String),
        sa.Column("model_id", sa.Integer),
    )
    op.create_table(
        "stored_runs",
        sa.Column("id", sa.Integer),
        sa.Column("model_id", sa.Integer),
        sa.Column("model", sa.String),
        sa.Column("version", sa.Integer),
        sa.Column("sha256", sa.String),
        sa.Column("corpus_id", sa.Integer),
        sa.Column("layer", sa.String),
        sa.Column("reranker", sa.Boolean),
        sa.Column("oracle", sa.Boolean),
        sa.Column("gold_senses", sa.Boolean),
        sa.Column("predicates", sa.String),
        sa.Column("protocol", sa.String),
        sa.Column("on_training_data", sa.Boolean),
        sa.Column("arg_f1", sa.Double),
        sa.Column("pred_f1", sa.Double),
        sa.Column("sem_f1", sa.Double),
        sa.Column("las", sa.Double),
        sa.Column("roleset_f1", sa.Double),
        sa.Column("unlabeled_arg_f1", sa.Double),
        sa.Column("folds", sa.Integer),
        sa.Column("pruned", sa.BigInteger),
        sa.Column("scores", sa.String),
        sa.Column("created_at", sa.DateTime),
    )
    op.create_table(
        "stored_outcomes",
        sa.Column("run_id", sa.Integer),
        sa.Column("sentence", sa.Integer),
        sa.Column("predicate", sa.Integer),
        sa.Column("argument", sa.Integer),
        sa.Column("kind", sa.String),
        sa.Column("gold", sa.String),
        sa.Column("predicted", sa.String),
        sa.Column("probability", sa.Double),
        sa.Column("deprel_path", sa.String),
        sa.Column("path_correct", sa.Boolean),
        sa.Column("lemma_frequency", sa.Integer),
        sa.Column("lost_at", sa.String),
        sa.Column("near_miss", sa.Boolean),
    )
    op.create_table(
        "stored_pools",
        sa.Column("run_id", sa.Integer),
        sa.Column("sentence", sa.Integer),
        sa.Column("predicate", sa.Integer),
        sa.Column("arguments", sa.ARRAY(sa.Integer)),
        sa.Column("labels", sa.ARRAY(sa.String)),
        sa.Column("p_ai", sa.Double),
        sa.Column("p_ac", sa.Double),
        sa.Column("p_local", sa.Double),
        sa.Column("p_final", sa.Double),
        sa.Column("chosen", sa.Boolean),
    )
