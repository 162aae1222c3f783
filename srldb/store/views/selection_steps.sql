-- Every trial of every feature selection. A trial fits the templates chosen so far plus one candidate, or in a backward search without one of them.

SELECT
    t.feature_set AS feature_set,
    t.stage AS stage,
    t.predicate_pos AS predicate_pos, -- The prefix of the POS tag that the search was for, or * for all.
    t.step AS step, -- The round, from 1 in each stage.
    t.phase AS phase, -- singles or pairs of templates, or removal in a backward search. A phase ends when a round chooses nothing.
    t.template AS template,
    t.score AS score, -- The held-out F1 of the stage with this template. In a removal, its soft F1 without the template.
    t.chosen AS chosen, -- Whether the template was added to the set, or in a removal dropped from it.
    t.gain AS gain, -- The score with the template minus the score without it.
    t.estimate AS estimate, -- In a screened search, the estimated reduction in held-out log loss, which decides the candidates to try. In a removal, the gain when the template was last tried.
    s.corpus AS corpus, -- The name of the corpus at the time of the search, or several with commas between them.
    s.method AS method -- The search method: screened or exact.
FROM stored_selection_steps AS t
JOIN stored_selections AS s USING (feature_set)
