-- The model registry: every stored version, with what it was trained on and how.

SELECT
    m.name AS model,
    m.version AS version,
    m.system AS system, -- The kind of labeller.
    m.corpus AS corpus, -- The name of its first training corpus when the model was stored; NULL if that corpus was not in this store.
    m.feature_set AS feature_set,
    m.parameters AS parameters, -- The training options, including the seed, as JSON.
    m.size_bytes AS size_bytes, -- The size of the exported file.
    m.sha256 AS sha256, -- The checksum of the exported file.
    m.created_at AS created_at,
    (SELECT coalesce(list(a.alias ORDER BY a.alias), []) FROM stored_aliases AS a WHERE a.model_id = m.id) AS aliases, -- The aliases that point to this version.
    m.corpus_fingerprint AS corpus_fingerprint, -- The fingerprint of its first training corpus.
    m.lexicon_fingerprint AS lexicon_fingerprint, -- The fingerprint of the lexicon that it was trained with, if any.
    m.layer AS layer,
    m.parser AS parser, -- The spaCy pipeline that parsed its training corpus, if any.
    m.parser_version AS parser_version, -- The version of that pipeline.
    m.libraries AS libraries, -- The versions of the libraries that trained it, as JSON.
    (SELECT coalesce(list(concat(c.history, ':', c.revision) ORDER BY u.place), []) FROM stored_model_corpora AS u JOIN stored_corpora AS c ON c.id = u.corpus_id WHERE u.model_id = m.id) AS trained_on -- The revisions in model_corpora, each as name:N.
FROM stored_models AS m
