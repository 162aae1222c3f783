-- The evaluation runs. Scores are percentages.

-- Cross-validation with --checked-only scores none of the labels that a model put in the corpus.
WITH folds_of_model_labels AS (
    SELECT r.id FROM stored_runs AS r
    JOIN stored_sentences AS s ON s.corpus_id = r.corpus_id
    JOIN stored_outcomes AS o ON o.run_id = r.id AND o.sentence = s.sentence
    WHERE r.folds IS NOT NULL AND starts_with(s.provenance, 'model:')
)
SELECT
    r.id AS run,
    r.model AS model, -- The name of the model, or of the file that held the model or its output.
    r.version AS version,
    c.name AS corpus,
    r.arg_f1 AS arg_f1, -- F1 of the labelled arguments.
    r.pred_f1 AS pred_f1, -- F1 of the senses, compared as eval09.pl does.
    r.sem_f1 AS sem_f1, -- F1 of senses and labelled arguments together.
    r.las AS las, -- Labelled attachment score of the layer that was read, or of the model's own trees, against the gold layer.
    r.layer AS layer,
    r.reranker AS reranker, -- Whether a reranker chose the propositions.
    r.oracle AS oracle, -- Whether the gold answer was used to pick the best candidate. If so, the scores are an upper bound, not a result.
    r.gold_senses AS gold_senses, -- Whether the gold senses were used instead of predicted ones.
    r.predicates AS predicates, -- given if the gold predicates were used, or find if the model had to identify them.
    r.protocol AS protocol, -- The restricted protocol that was followed; NULL for the full task.
    r.on_training_data AS on_training_data, -- Whether the corpus is exactly one of those that the model was trained on. See also training_overlap.
    r.folds AS folds, -- For cross-validation, the number of folds; else NULL.
    r.roleset_f1 AS roleset_f1, -- F1 of the senses, compared as whole strings.
    r.unlabeled_arg_f1 AS unlabeled_arg_f1, -- F1 of the arguments, ignoring their labels.
    r.pruned AS pruned, -- The number of gold arguments that were pruned before they reached the classifiers.
    r.sha256 AS sha256, -- The checksum of the model.
    r.scores AS scores, -- All scores and counts, as JSON.
    r.created_at AS created_at,
    r.training_overlap AS training_overlap, -- How many sentences of the corpus have the same words as one that the model was trained on; NULL if that is not known.
    CASE WHEN r.folds IS NULL OR r.id IN (FROM folds_of_model_labels) THEN c.labelled_by END AS labelled_by, -- The model that produced the labels used as gold, if any.
    r.span_f1 AS span_f1, -- F1 of the labelled phrases, compared as srl-eval.pl does; NULL if the corpus has no gold spans.
    r.span_precision AS span_precision, -- Their precision.
    r.span_recall AS span_recall, -- Their recall.
    c.revision AS revision
FROM stored_runs AS r
JOIN stored_corpora AS c ON c.id = r.corpus_id
