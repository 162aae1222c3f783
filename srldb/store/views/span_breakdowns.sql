-- The span scores of each run by group, as in breakdowns. The dimensions that need a head (path, distance and
-- path_correct) are left out.

WITH outcomes AS (
    SELECT *, 0 AS argument, NULL::VARCHAR AS deprel_path, NULL::INTEGER AS distance, NULL::BOOLEAN AS path_correct
    FROM span_outcomes
),
breakdowns AS ({breakdowns})
SELECT * FROM breakdowns WHERE dimension NOT IN ('path', 'distance', 'path_correct')
