-- The query skeleton shared by token_features, predicate_features and path_features.
-- The lateral join lets a filter on corpus, layer or sentence skip the computation for all other rows.
SELECT {columns}
FROM (
    SELECT c.id, c.name AS corpus, l.layer, s.sentence
    FROM stored_corpora AS c
    JOIN (VALUES ('gold'), ('predicted')) AS l (layer)
        ON CASE WHEN l.layer = 'gold' THEN c.has_gold_layer ELSE c.has_predicted_layer END
    JOIN stored_sentences AS s ON s.corpus_id = c.id
) AS s
CROSS JOIN LATERAL (
    WITH words AS (
        SELECT
            t.sentence,
            t.token,
            t.form,
            if(s.layer = 'gold', t.lemma, t.plemma) AS lemma,
            if(s.layer = 'gold', t.pos, t.ppos) AS pos,
            if(s.layer = 'gold', t.upos, t.pupos) AS upos,
            if(s.layer = 'gold', t.feats, t.pfeats) AS feats,
            if(s.layer = 'gold', t.head, t.phead) AS head,
            if(s.layer = 'gold', t.deprel, t.pdeprel) AS deprel
        FROM stored_tokens AS t
        WHERE t.corpus_id = s.id AND t.sentence = s.sentence
    ),
    marks AS (
        SELECT p.sentence, p.predicate AS token
        FROM stored_predicates AS p
        WHERE p.corpus_id = s.id AND p.sentence = s.sentence
    ),
    nodes AS ({nodes})
    SELECT * FROM ({rows})
) AS f
LEFT JOIN stored_predicates AS p ON p.corpus_id = s.id AND p.sentence = s.sentence AND p.predicate = f.{position}
