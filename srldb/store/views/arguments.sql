-- The arguments of all corpora, one row per label: ACT|PAT is two.

SELECT
    c.name AS corpus,
    a.sentence AS sentence,
    a.predicate AS predicate,
    a.argument AS argument,
    a.label AS label, -- As the file spells it.
    a.probability AS probability, -- In model output, the probability that the argument is right.
    a.span_first AS span_first, -- The first token of the argument's span: the annotated one, or else from the tree.
    a.span_last AS span_last -- The last token of that span.
FROM stored_arguments AS a
JOIN stored_corpora AS c ON c.id = a.corpus_id
