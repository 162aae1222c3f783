-- Every trial of every feature selection. A trial fits the templates chosen so far plus one candidate.

SELECT
    t.feature_set AS feature_set,
    t.stage AS stage,
    t.predicate_pos AS predicate_pos, -- The prefix of the POS tag that the search was for, or * for all.
    t.step AS step, -- The round, from 1 in each stage.
    t.phase AS phase, -- singles or pairs of templates. A phase ends when a round chooses nothing.
    t.template AS template,
    t.score AS score, -- The held-out F1 of the stage with this template.
    t.chosen AS chosen, -- Whether the template was added to the set.
    t.gain AS gain, -- The score with the template minus the score without it.
    t.estimate AS estimate, -- In a screened search, the estimated reduction in held-out log loss, which decides the candidates to try.
    s.corpus AS corpus, -- The name of the corpus at the time of the search.
    s.method AS method -- The search method: screened or exact.
FROM stored_selection_steps AS t
JOIN stored_selections AS s USING (feature_set)
