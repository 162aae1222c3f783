-- What each revision changed in the one before it. A corpus's first revision has no rows, and nor have the revisions
-- of an upgraded store; `srldb corpus diff` compares any two.

SELECT
    c.history AS corpus,
    c.revision AS revision,
    e.sentence AS sentence, -- The number of the sentence in that revision or, if it was removed, in the one before.
    e.uid AS uid,
    e.sent_id AS sent_id, -- The identifier in the comments of the file.
    e.predicate AS predicate, -- The position of the predicate; NULL if the edit concerns the whole sentence.
    e.argument AS argument, -- The position of the head of the argument, if the edit concerns one.
    e.kind AS kind, -- sentence_added, sentence_removed, words, syntax, comments, provenance, predicate_added, predicate_removed, sense, extent, argument_added, argument_removed, label, span or head.
    e.before AS before, -- The old text, provenance, sense, label, head, or span (as in 3-5).
    e.after AS after, -- The new one.
    e.text AS text -- The words of the argument, predicate or sentence.
FROM stored_edits AS e
JOIN stored_corpora AS c ON c.id = e.corpus_id
ORDER BY c.id, e.place
