-- Every revision of every corpus. Commands refer to one as name:N.

SELECT
    history AS corpus,
    revision AS revision,
    created_at AS created_at,
    author AS author, -- From --author, or else $SRLDB_AUTHOR, or else the login name.
    message AS message, -- From --message, or else what the command did.
    sentences AS sentences, -- The number of sentences.
    fingerprint AS fingerprint, -- The SHA-256 of its content.
    checked AS checked, -- The number of sentences whose labels were imported, corrected or checked.
    model_labelled AS model_labelled, -- The number of sentences that a model labelled and nobody has checked.
    tokens AS tokens, -- The number of tokens.
    predicates AS predicates, -- The number of predicates.
    arguments AS arguments -- The number of argument labels.
FROM stored_corpora
