-- Every gold or predicted dependency of every run, right or wrong: a row for each sense and for each argument label.
-- On each token, equal labels are matched first and the rest are paired as label errors, so the rows add up to the scores.
-- Lemmas, tags and relations are those of the layer that was read, or of the gold layer if none was.

SELECT
    r.id AS run,
    r.model AS model,
    r.version AS version,
    c.name AS corpus,
    o.sentence AS sentence,
    o.predicate AS predicate,
    o.argument AS argument, -- The position of the head of the argument, from 1; NULL in rows for senses.
    o.kind AS kind, -- correct, or the kind of error: missed, spurious or label for an argument; sense, missed_predicate or spurious_predicate for a predicate.
    o.gold AS gold, -- The gold sense or label.
    o.predicted AS predicted, -- The predicted sense or label.
    if(r.layer = 'predicted', p.plemma, p.lemma) AS pred_lemma, -- The lemma of the predicate.
    a.form AS arg_form, -- The form of the argument.
    if(r.layer = 'predicted', a.pdeprel, a.deprel) AS arg_deprel, -- The relation of the argument to its head.
    o.deprel_path AS deprel_path, -- The DeprelPath from predicate to argument.
    abs(o.argument - o.predicate) AS distance, -- How many tokens apart predicate and argument are.
    s.text AS text, -- The text of the sentence.
    o.probability AS probability, -- The probability that the model gave its answer.
    if(r.layer = 'predicted', p.ppos, p.pos) AS pred_pos, -- The POS tag of the predicate.
    senses.gold AS gold_sense, -- The gold sense of the predicate.
    senses.predicted AS predicted_sense, -- The predicted sense of the predicate.
    s.length AS sentence_length, -- The number of tokens in the sentence.
    o.lemma_frequency AS lemma_frequency, -- How often the lemma was a predicate in the training data; NULL for another system's output.
    o.path_correct AS path_correct, -- Whether the gold tree has the same DeprelPath; NULL without a gold tree.
    o.near_miss AS near_miss, -- Whether this is half of a near miss: a missed and a spurious argument with the same label, on tokens that are adjacent in the tree or the text.
    o.lost_at AS lost_at -- The step at which the correct answer was lost: pi, pd, pruning, beam or reranker, or classifier if the run had no pool of candidates. NULL for another system's output.
FROM stored_outcomes AS o
JOIN stored_runs AS r ON r.id = o.run_id
JOIN stored_corpora AS c ON c.id = r.corpus_id
JOIN stored_outcomes AS senses
    ON senses.run_id = o.run_id AND senses.sentence = o.sentence AND senses.predicate = o.predicate AND senses.argument IS NULL
JOIN stored_sentences AS s ON s.corpus_id = c.id AND s.sentence = o.sentence
-- Not the view stored_tokens: with two copies of it, DuckDB 1.5 fails to plan some filters.
JOIN stored_entry_tokens AS p ON p.entry = s.entry AND p.token = o.predicate
LEFT JOIN stored_entry_tokens AS a ON a.entry = s.entry AND a.token = o.argument
