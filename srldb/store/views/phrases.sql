-- Who did what to whom: each argument's phrase together with its predicate. A predicate without arguments has one row.

SELECT
    c.name AS corpus,
    s.document AS document, -- For raw text, the file that it came from.
    p.sentence AS sentence,
    p.predicate AS predicate,
    t.form AS pred_form, -- The predicate as written.
    coalesce(t.lemma, t.plemma) AS lemma, -- Its gold lemma, or else the predicted one.
    p.sense AS sense, -- The sense; NULL if the file marks the predicate without giving one.
    p.probability AS sense_probability, -- In model output, the probability that the sense is right.
    a.argument AS argument,
    a.label AS label, -- The argument label, as written in the file.
    a.probability AS probability, -- In model output, the probability that the argument is right.
    a.span_first AS span_first, -- The first token of the phrase. The phrase is derived from the tree unless it was annotated.
    a.span_last AS span_last, -- Its last token.
    a.text AS text, -- The phrase.
    a.start_char AS start_char, -- The character offset (from 0) of the phrase in its document, or in its sentence if there is no document.
    a.end_char AS end_char, -- The offset at which it ends, so that the phrase is text[start_char:end_char].
    a.span_source AS span_source -- `gold` if the span is annotated, `model` if a model chose it, or `rule` if it follows from the tree.
FROM stored_predicates AS p
JOIN stored_corpora AS c ON c.id = p.corpus_id
JOIN stored_sentences AS s ON s.corpus_id = p.corpus_id AND s.sentence = p.sentence
JOIN stored_tokens AS t ON t.corpus_id = p.corpus_id AND t.sentence = p.sentence AND t.token = p.predicate
LEFT JOIN stored_arguments AS a ON a.corpus_id = p.corpus_id AND a.sentence = p.sentence AND a.predicate = p.predicate
