-- What each run would score if its errors were corrected one kind after another (after He et al., 2017).

WITH steps (step, fix) AS (
    VALUES (0, 'nothing'), (1, 'labels'), (2, 'neighbours'), (3, 'spurious arguments'), (4, 'missed arguments'), (5, 'senses')
),
-- The step that corrects each outcome, and what that does to the counts. A near miss is two rows for one argument.
changes AS (
    SELECT run_id, argument IS NOT NULL AS is_argument, kind, gold IS NOT NULL AS is_gold, predicted IS NOT NULL AS is_predicted,
        CASE WHEN kind = 'correct' THEN 0 WHEN argument IS NULL THEN 5 WHEN kind = 'label' THEN 1 WHEN near_miss THEN 2
            WHEN kind = 'spurious' THEN 3 ELSE 4 END AS fixed_at,
        count(*) AS n
    FROM stored_outcomes
    GROUP BY ALL
),
terms AS (
    SELECT *, n * (is_gold AND fixed_at <= step)::INTEGER AS correct,
        n * (is_gold::INTEGER + if(fixed_at <= step, is_gold, is_predicted)::INTEGER) AS total
    FROM changes CROSS JOIN steps
),
scores AS (
    SELECT run_id, step, fix, coalesce(sum(n) FILTER (fixed_at = step AND step > 0), 0)::BIGINT AS errors,
        200 * sum(correct * is_argument::INTEGER) / greatest(sum(total * is_argument::INTEGER), 1) AS arg_f1,
        200 * sum(correct) / greatest(sum(total), 1) AS sem_f1
    FROM terms
    GROUP BY run_id, step, fix
)
SELECT
    run_id AS run,
    step AS step, -- The number of the step. Step 0 is the uncorrected run, and each step includes the corrections before it.
    fix AS fix, -- What the step corrects: nothing, labels, neighbours (the near misses), spurious arguments, missed arguments, or senses (including missed and spurious predicates).
    errors AS errors, -- The number of rows of the errors view that the step corrects.
    arg_f1 AS arg_f1, -- ArgF1 after the step.
    arg_f1 - lag(arg_f1) OVER earlier AS arg_gain, -- The ArgF1 gained by the step.
    sem_f1 AS sem_f1, -- SemF1 after the step.
    sem_f1 - lag(sem_f1) OVER earlier AS sem_gain -- The SemF1 gained by the step.
FROM scores
WINDOW earlier AS (PARTITION BY run_id ORDER BY step)
