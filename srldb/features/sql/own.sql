-- The rows of users' own templates. These see `pred`, `arg` and the sentence's `words`, and no other name:
-- that is what the # is for.
WITH "#words" AS (
    SELECT sentence, token, struct_pack(token, form, lemma, pos, upos, feats, head, deprel) AS word FROM words
),
"#sentences" AS (SELECT sentence, list(word ORDER BY token) AS words FROM "#words" GROUP BY sentence),
"#rows" AS (
    SELECT r.sentence AS "#sentence", r.predicate AS "#predicate", r.argument AS "#argument",
        p.word AS pred, a.word AS arg, s.words
    FROM (/* pairs */) AS r (sentence, predicate, argument)
    JOIN "#words" AS p ON p.sentence = r.sentence AND p.token = r.predicate
    JOIN "#words" AS a ON a.sentence = r.sentence AND a.token = r.argument
    JOIN "#sentences" AS s ON s.sentence = r.sentence
)
SELECT "#sentence", "#predicate", "#argument" /* templates */
FROM "#rows"
