-- The weights of every stored model. Those near zero are not in the model, nor here.

SELECT
    m.name AS model,
    m.version AS version,
    f.stage AS stage,
    f.classifier AS classifier, -- A POS prefix, or * for the fallback; in pd the lemma, or lemma/prefix; in the reranker ai, ac or global.
    w.label AS label, -- What the weight speaks for. Of two labels only the second has weights: the first scores 0.
    f.template AS template,
    f.value AS value,
    w.weight AS weight -- What the feature adds to the score of the label.
FROM stored_model_weights AS w
JOIN stored_model_features AS f ON f.model_id = w.model_id AND f.feature = w.feature
JOIN stored_models AS m ON m.id = f.model_id
