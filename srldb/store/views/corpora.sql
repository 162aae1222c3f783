-- The stored corpora: the newest revision of each, and as name:N any earlier one that a run scored. The views of
-- sentences, tokens and labels show the same revisions.

SELECT
    name AS corpus,
    language AS language, -- The language given on import.
    format AS format, -- The format that it was imported from.
    sentences AS sentences, -- The number of sentences.
    tokens AS tokens, -- The number of tokens, without multiword ranges and empty nodes.
    predicates AS predicates, -- The number of predicates.
    arguments AS arguments, -- The number of argument labels.
    fingerprint AS fingerprint, -- The SHA-256 of its content, which does not depend on how the file was saved.
    concat_ws(', ', if(has_gold_layer, 'gold', NULL), if(has_predicted_layer, 'predicted', NULL)) AS layers, -- The layers in which every sentence has a tree.
    labelled_by AS labelled_by, -- The model that labelled the corpus; NULL unless some sentences are unchecked model output.
    parser AS parser, -- The spaCy pipeline that produced its predicted layer (or its only layer), if any.
    parser_version AS parser_version, -- The version of that pipeline.
    created_at AS created_at,
    revision AS revision,
    checked AS checked, -- The number of sentences whose labels were imported, corrected or checked.
    model_labelled AS model_labelled -- The number of sentences that a model labelled and nobody has checked.
FROM stored_corpora AS c
WHERE {is_listed}
