-- Every gold or predicted phrase of every run that has span scores, right or wrong. The rows add up to those scores.
-- The pieces of a discontinuous argument (X and C-X) are one phrase.

WITH words AS (
    SELECT corpus_id, sentence, list(form ORDER BY token) AS forms FROM stored_tokens
    WHERE corpus_id IN (SELECT corpus_id FROM stored_runs WHERE span_f1 IS NOT NULL)
    GROUP BY ALL
)
SELECT
    r.id AS run,
    r.model AS model,
    r.version AS version,
    c.name AS corpus,
    o.sentence AS sentence,
    o.predicate AS predicate,
    o.kind AS kind, -- correct, or the kind of error: label (the right span with the wrong label), boundary (the right label on an overlapping span), missed or spurious.
    o.gold AS gold, -- The gold label.
    o.predicted AS predicted, -- The predicted label.
    array_to_string([array_to_string(w.forms[piece[1]:piece[2]], ' ') FOR piece IN o.gold_span], ' ... ') AS gold_text, -- The words of the gold phrase, with ... between its pieces.
    array_to_string([array_to_string(w.forms[piece[1]:piece[2]], ' ') FOR piece IN o.predicted_span], ' ... ') AS predicted_text, -- The words of the predicted phrase.
    o.gold_span AS gold_span, -- The first and last token of each piece of the gold phrase, such as [[1, 2], [6, 9]].
    o.predicted_span AS predicted_span, -- The same for the predicted phrase.
    o.probability AS probability, -- The probability that the model gave to the argument.
    coalesce(if(r.layer = 'predicted', p.plemma, p.lemma), regexp_replace(coalesce(senses.gold, senses.predicted), '\.[^.]+$', '')) AS pred_lemma, -- The lemma of the predicate. A bracket file has no lemmas, so there it is the sense without its number.
    if(r.layer = 'predicted', p.ppos, p.pos) AS pred_pos, -- The POS tag of the predicate.
    senses.gold AS gold_sense, -- The gold sense of the predicate.
    senses.predicted AS predicted_sense, -- The predicted sense of the predicate.
    s.text AS text, -- The text of the sentence.
    s.length AS sentence_length, -- The number of tokens in the sentence.
    senses.lemma_frequency AS lemma_frequency -- How often the lemma was a predicate in the training data; NULL for another system's output.
FROM stored_span_outcomes AS o
JOIN stored_runs AS r ON r.id = o.run_id
JOIN stored_corpora AS c ON c.id = r.corpus_id
JOIN stored_sentences AS s ON s.corpus_id = c.id AND s.sentence = o.sentence
JOIN words AS w ON w.corpus_id = c.id AND w.sentence = o.sentence
JOIN stored_tokens AS p ON p.corpus_id = c.id AND p.sentence = o.sentence AND p.token = o.predicate
LEFT JOIN (FROM stored_outcomes WHERE argument IS NULL) AS senses
    ON senses.run_id = o.run_id AND senses.sentence = o.sentence AND senses.predicate = o.predicate
