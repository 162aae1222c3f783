-- The argument scores of each run by group, as percentages. Within one dimension, the counts of the groups add up to those of the run.

WITH sides AS (
    SELECT *, unnest(['gold', 'predicted']) AS side, unnest([gold, predicted]) AS label
    FROM outcomes
    WHERE argument IS NOT NULL
),
groups AS (
    SELECT run, side, kind, unnest([
        {dimension: 'label', value: label, place: NULL},
        {dimension: 'predicate_pos', value: pred_pos, place: NULL},
        {dimension: 'lemma', value: pred_lemma, place: NULL},
        {dimension: 'path', value: deprel_path, place: NULL},
        {dimension: 'distance', place: distance, value: CASE
            WHEN distance <= 3 THEN distance::VARCHAR WHEN distance <= 5 THEN '4-5' WHEN distance <= 10 THEN '6-10'
            WHEN distance <= 20 THEN '11-20' ELSE '21+' END},
        {dimension: 'sentence_length', place: sentence_length, value: if(
            sentence_length > 50, '51+', format('{}-{}', (sentence_length - 1) // 10 * 10 + 1, (sentence_length + 9) // 10 * 10))},
        {dimension: 'lemma_frequency', place: lemma_frequency, value: CASE
            WHEN lemma_frequency = 0 THEN 'unseen' WHEN lemma_frequency < 5 THEN '1-4' WHEN lemma_frequency < 20 THEN '5-19'
            WHEN lemma_frequency < 100 THEN '20-99' WHEN lemma_frequency >= 100 THEN '100+' END},
        {dimension: 'path_correct', place: (NOT path_correct)::INTEGER, value: CASE path_correct
            WHEN true THEN 'yes' WHEN false THEN 'no' END}
    ], recursive := true)
    FROM sides
    WHERE label IS NOT NULL
),
counts AS (
    SELECT run, dimension, coalesce(value, 'unknown') AS value, min(place) AS place,
        count(*) FILTER (side = 'gold') AS gold, count(*) FILTER (side = 'predicted') AS predicted,
        count(*) FILTER (side = 'gold' AND kind = 'correct') AS correct
    FROM groups
    GROUP BY ALL
)
SELECT
    run AS run,
    dimension AS dimension, -- What the arguments are grouped by: label, predicate_pos, lemma, path, distance, sentence_length, lemma_frequency or path_correct.
    value AS value, -- The value that defines the group.
    row_number() OVER (PARTITION BY run, dimension ORDER BY place, gold DESC, predicted DESC, value) AS rank, -- The position of the group: in natural order if the dimension has one, otherwise largest first.
    gold AS gold, -- The number of gold arguments in the group (its support).
    predicted AS predicted, -- The number of predicted arguments in the group.
    correct AS correct, -- The number of correctly predicted arguments in the group.
    100 * correct / greatest(predicted, 1) AS "precision", -- correct as a percentage of predicted.
    100 * correct / greatest(gold, 1) AS recall, -- correct as a percentage of gold.
    200 * correct / (gold + predicted) AS f1 -- The harmonic mean of precision and recall.
FROM counts
