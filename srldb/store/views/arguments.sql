-- The arguments of all corpora, with one row per label. A composite label such as ACT|PAT has two rows.

SELECT
    c.name AS corpus,
    a.sentence AS sentence,
    a.predicate AS predicate,
    a.argument AS argument,
    a.label AS label, -- The argument label, as written in the file.
    a.probability AS probability, -- In model output, the probability that the argument is right.
    a.span_first AS span_first, -- The first token of the argument's span. The span is derived from the tree unless it was annotated.
    a.span_last AS span_last, -- The last token of that span.
    a.span_source AS span_source -- `gold` if the span is annotated, `model` if a model chose it, or `rule` if it follows from the tree.
FROM stored_arguments AS a
JOIN stored_corpora AS c ON c.id = a.corpus_id
