-- Every error of every run. On one token equal labels match first, and the rest pair up as label errors,
-- so that the errors of a run add up to its scores. Lemmas and syntax are those of the layer that was read.

SELECT
    r.id AS run,
    r.model AS model,
    r.version AS version,
    c.name AS corpus,
    o.sentence AS sentence,
    o.predicate AS predicate,
    o.argument AS argument,
    o.kind AS kind, -- sense, missed, spurious or label; or missed_predicate or spurious_predicate.
    o.gold AS gold, -- The gold sense or label.
    o.predicted AS predicted, -- The predicted sense or label.
    if(r.layer = 'gold', p.lemma, p.plemma) AS pred_lemma, -- The lemma of the predicate.
    a.form AS arg_form, -- The form of the argument.
    if(r.layer = 'gold', a.deprel, a.pdeprel) AS arg_deprel, -- The relation of the argument to its head.
    o.deprel_path AS deprel_path, -- The DeprelPath from predicate to argument.
    abs(o.argument - o.predicate) AS distance, -- How many tokens apart predicate and argument are.
    s.text AS text, -- The text of the sentence.
    o.probability AS probability, -- The probability that the model gave its wrong answer.
    o.pruned AS pruned -- Whether pruning kept this gold argument from the classifiers.
FROM stored_outcomes AS o
JOIN stored_runs AS r ON r.id = o.run_id
JOIN stored_corpora AS c ON c.id = r.corpus_id
JOIN stored_sentences AS s ON s.corpus_id = c.id AND s.sentence = o.sentence
JOIN stored_tokens AS p ON p.corpus_id = c.id AND p.sentence = o.sentence AND p.token = o.predicate
LEFT JOIN stored_tokens AS a ON a.corpus_id = c.id AND a.sentence = o.sentence AND a.token = o.argument
WHERE o.kind <> 'correct'
