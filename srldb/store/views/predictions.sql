-- The predictions of each run: one row per argument label, and one row for a predicate with no argument.

SELECT
    p.run_id AS run,
    p.sentence AS sentence,
    p.predicate AS predicate,
    p.predicted AS sense, -- The predicted sense.
    a.argument AS argument,
    a.predicted AS label, -- The predicted label.
    a.probability AS probability, -- The probability that this argument and its label are right.
    p.probability AS sense_probability -- The probability that the sense is right.
FROM (SELECT * FROM stored_outcomes WHERE argument IS NULL AND predicted IS NOT NULL) AS p
LEFT JOIN (SELECT * FROM stored_outcomes WHERE argument IS NOT NULL AND predicted IS NOT NULL) AS a
    ON a.run_id = p.run_id AND a.sentence = p.sentence AND a.predicate = p.predicate
