-- The suspected errors in a run's corpus, with the likeliest first: the view `suspects`, and some missed arguments.
-- A model gives no probability for an argument that it missed. Such an argument is suspected if the model is sure of
-- the rest of the proposition, and never finds this label at the same path from a predicate.
WITH judged AS (
    SELECT sentence, predicate, argument, kind, gold, predicted, arg_form, corpus, probability,
        min(probability) OVER (PARTITION BY sentence, predicate) AS rest,
        count(*) FILTER (kind <> 'correct') OVER (PARTITION BY sentence, predicate) AS errors,
        count(*) FILTER (kind = 'correct' AND deprel_path IS NOT NULL) OVER (PARTITION BY gold, deprel_path) AS found
    FROM outcomes WHERE run = $1
), suspected AS (
    SELECT corpus, sentence, predicate, argument, kind, gold, predicted, arg_form, probability
    FROM suspects WHERE run = $1
    UNION ALL
    SELECT corpus, sentence, predicate, argument, kind, gold, predicted, arg_form, rest
    FROM judged WHERE kind = 'missed' AND errors = 1 AND rest >= 0.9 AND found = 0
)
SELECT suspected.*, uid FROM suspected JOIN sentences USING (corpus, sentence)
ORDER BY probability DESC, sentence, predicate, argument, gold, predicted
