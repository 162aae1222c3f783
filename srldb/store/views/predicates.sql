-- The predicates of all corpora.

SELECT
    c.name AS corpus,
    p.sentence AS sentence,
    p.predicate AS predicate,
    coalesce(t.lemma, t.plemma) AS lemma, -- The gold lemma, or else the predicted one.
    p.sense AS sense, -- The sense; NULL if the file marks the predicate without giving one.
    p.probability AS probability, -- In model output, the probability that the sense is right.
    coalesce(p.span_first, p.predicate) AS span_first, -- The first token of the predicate's extent, such as a verb with its particle.
    coalesce(p.span_last, p.predicate) AS span_last -- The last token of that extent.
FROM stored_predicates AS p
JOIN stored_corpora AS c ON c.id = p.corpus_id
JOIN stored_tokens AS t ON t.corpus_id = p.corpus_id AND t.sentence = p.sentence AND t.token = p.predicate
