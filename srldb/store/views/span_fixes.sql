-- The span F1 of each run if its span errors were corrected one kind after another (after He et al., 2017).

WITH steps (step, kind, fix) AS (
    VALUES (0, 'correct', 'nothing'), (1, 'label', 'labels'), (2, 'boundary', 'boundaries'),
        (3, 'spurious', 'spurious arguments'), (4, 'missed', 'missed arguments')
),
changes AS (
    SELECT run_id, step AS fixed_at, count(*) AS n, count(gold) AS gold, count(predicted) AS predicted
    FROM stored_span_outcomes JOIN steps USING (kind)
    GROUP BY ALL
),
scores AS (
    SELECT run_id, step, fix, coalesce(sum(n) FILTER (fixed_at = step AND step > 0), 0)::BIGINT AS errors,
        200 * sum(if(fixed_at <= step, gold, 0)) / sum(gold + if(fixed_at <= step, gold, predicted)) AS span_f1
    FROM changes CROSS JOIN steps
    GROUP BY run_id, step, fix
)
SELECT
    run_id AS run,
    step AS step, -- The number of the step. Step 0 is the uncorrected run, and each step includes the corrections before it.
    fix AS fix, -- What the step corrects: nothing, labels, boundaries, spurious arguments or missed arguments.
    errors AS errors, -- The number of rows of the span_errors view that the step corrects.
    span_f1 AS span_f1, -- SpanF1 after the step.
    span_f1 - lag(span_f1) OVER (PARTITION BY run_id ORDER BY step) AS span_gain -- The SpanF1 gained by the step.
FROM scores
