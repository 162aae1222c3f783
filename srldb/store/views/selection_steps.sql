-- Every trial of every feature selection: a fit of the templates chosen so far with one more.

SELECT
    t.feature_set AS feature_set,
    t.stage AS stage,
    t.predicate_pos AS predicate_pos, -- The prefix of the POS tag that the search was for, or * for all.
    t.step AS step, -- The round, from 1 in each stage.
    t.phase AS phase, -- singles or pairs. A round that chooses nothing ends its phase.
    t.template AS template,
    t.score AS score, -- The held-out F1 of the stage with this template.
    t.chosen AS chosen, -- Whether the template joined the set.
    t.gain AS gain, -- The score less that without the template.
    t.estimate AS estimate, -- In a screened search, the expected fall in held-out log loss that earned it a trial.
    s.corpus AS corpus, -- The name that the corpus had.
    s.method AS method -- screened or exact.
FROM stored_selection_steps AS t
JOIN stored_selections AS s USING (feature_set)
