-- The revisions of the corpora that each model was trained on. An imported model has a row for each of its corpora
-- whose content was in the store at the time. Removing a corpus removes its rows.

SELECT
    m.name AS model,
    m.version AS version,
    c.history AS corpus,
    c.revision AS revision,
    u.place AS place, -- The position of the corpus among the model's training corpora, from 1.
    c.fingerprint AS fingerprint -- The SHA-256 of the revision's content.
FROM stored_model_corpora AS u
JOIN stored_models AS m ON m.id = u.model_id
JOIN stored_corpora AS c ON c.id = u.corpus_id
