-- Precision, recall and F1 of each argument label in each run, as percentages.

WITH counts AS (
    SELECT run_id, label, count(*) FILTER (side = 'gold') AS gold, count(*) FILTER (side = 'predicted') AS predicted,
        count(*) FILTER (side = 'gold' AND kind = 'correct') AS correct
    FROM (SELECT run_id, kind, gold, predicted FROM stored_outcomes WHERE argument IS NOT NULL)
    UNPIVOT (label FOR side IN (gold, predicted))
    GROUP BY run_id, label
)
SELECT
    run_id AS run,
    label AS label, -- The argument label.
    gold AS gold, -- The number of gold arguments with this label.
    predicted AS predicted, -- The number of predicted arguments with this label.
    correct AS correct, -- The number of those predictions that are correct.
    100 * correct / greatest(predicted, 1) AS "precision", -- correct as a percentage of predicted.
    100 * correct / greatest(gold, 1) AS recall, -- correct as a percentage of gold.
    200 * correct / (gold + predicted) AS f1 -- The harmonic mean of precision and recall.
FROM counts
