-- The stored corpora. Content that was replaced stays as name:N while a run depends on it.

SELECT
    name AS corpus,
    language AS language, -- As given on import.
    format AS format, -- The format that it came in.
    sentences AS sentences, -- The number of sentences.
    tokens AS tokens, -- The number of tokens, without multiword ranges and empty nodes.
    predicates AS predicates, -- The number of predicates.
    arguments AS arguments, -- The number of argument labels.
    fingerprint AS fingerprint, -- The SHA-256 of its content, however the file was saved.
    concat_ws(', ', if(has_gold_layer, 'gold', NULL), if(has_predicted_layer, 'predicted', NULL)) AS layers, -- The layers in which every sentence has a tree.
    labelled_by AS labelled_by, -- For model output, the model that wrote its semantics; else NULL.
    parser AS parser, -- The spaCy pipeline that made its predicted layer, or its only one, if one did.
    parser_version AS parser_version, -- The version of that pipeline.
    created_at AS created_at
FROM stored_corpora
