-- The stored corpora. A replaced corpus is kept as name:N as long as a run depends on it.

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
    labelled_by AS labelled_by, -- The model that labelled the corpus; NULL unless it is model output.
    parser AS parser, -- The spaCy pipeline that produced its predicted layer (or its only layer), if any.
    parser_version AS parser_version, -- The version of that pipeline.
    created_at AS created_at
FROM stored_corpora
