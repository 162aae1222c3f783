-- The arguments of all corpora, one row per label: ACT|PAT is two.

SELECT
    c.name AS corpus,
    a.sentence AS sentence,
    a.predicate AS predicate,
    a.argument AS argument,
    a.label AS label, -- As the file spells it.
    a.probability AS probability -- In model output, the probability that the argument is right.
FROM stored_arguments AS a
JOIN stored_corpora AS c ON c.id = a.corpus_id
