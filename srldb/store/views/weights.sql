-- The weights of every stored model. Weights near zero are dropped from models, so they are not listed.
-- An encoder has no rows here, since its weights belong to no feature. A combined model has those of its pipeline.

SELECT
    m.name AS model,
    m.version AS version,
    f.stage AS stage,
    f.classifier AS classifier, -- The classifier within the stage: a POS prefix, or * for the fallback. In pd it is the lemma or lemma/prefix, and in the reranker it is ai, ac or global.
    w.label AS label, -- The label that the weight belongs to. In a binary classifier only the second label has weights, and the first scores 0.
    f.template AS template,
    f.value AS value,
    w.weight AS weight -- What the feature adds to the score of the label.
FROM stored_model_weights AS w
JOIN stored_model_features AS f ON f.model_id = w.model_id AND f.feature = w.feature
JOIN stored_models AS m ON m.id = f.model_id
