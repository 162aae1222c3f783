-- The tokens of all corpora, with their gold and predicted layers. An empty cell of the file is NULL.

SELECT
    c.name AS corpus,
    t.sentence AS sentence,
    t.token AS token,
    t.form AS form, -- The word as written. A form of _ is kept as a word, not turned into NULL.
    t.lemma AS lemma, -- The gold lemma.
    t.pos AS pos, -- The gold POS tag: XPOS where the file has it, else UPOS.
    t.upos AS upos, -- The gold universal POS tag.
    t.feats AS feats, -- The gold morphological features, separated by |.
    t.head AS head, -- The position of the gold head, or 0 for a root.
    t.deprel AS deprel, -- The gold relation to the head.
    t.plemma AS plemma, -- The predicted lemma.
    t.ppos AS ppos, -- The predicted POS tag.
    t.pupos AS pupos, -- The predicted universal POS tag.
    t.pfeats AS pfeats, -- The predicted morphological features.
    t.phead AS phead, -- The position of the predicted head, or 0 for a root.
    t.pdeprel AS pdeprel -- The predicted relation to the head.
FROM stored_tokens AS t
JOIN stored_corpora AS c ON c.id = t.corpus_id
