-- Who did what to whom: each argument's phrase beside its predicate. A predicate without arguments has one row.

SELECT
    c.name AS corpus,
    s.document AS document, -- For raw text, the file that it came from.
    p.sentence AS sentence,
    p.predicate AS predicate,
    t.form AS pred_form, -- The predicate as written.
    coalesce(t.lemma, t.plemma) AS lemma, -- Its gold lemma, or else the predicted one.
    p.sense AS sense, -- NULL if the file only marks the predicate.
    p.probability AS sense_probability, -- In model output, the probability that the sense is right.
    a.argument AS argument,
    a.label AS label, -- As the file spells it.
    a.probability AS probability, -- In model output, the probability that the argument is right.
    a.span_first AS span_first, -- The first token of the phrase: as annotated, or else from the tree.
    a.span_last AS span_last, -- Its last token.
    a.text AS text, -- The phrase.
    a.start_char AS start_char, -- Where it begins, in characters from 0: in its document, or else in its sentence.
    a.end_char AS end_char -- Where it ends: the phrase is text[start_char:end_char].
FROM stored_predicates AS p
JOIN stored_corpora AS c ON c.id = p.corpus_id
JOIN stored_sentences AS s ON s.corpus_id = p.corpus_id AND s.sentence = p.sentence
JOIN stored_tokens AS t ON t.corpus_id = p.corpus_id AND t.sentence = p.sentence AND t.token = p.predicate
LEFT JOIN stored_arguments AS a ON a.corpus_id = p.corpus_id AND a.sentence = p.sentence AND a.predicate = p.predicate
