-- A row for each marked word with each word of its sentence. Path templates see `pred`, `arg`, and the
-- `path` that leads up to their lowest common ancestor and down again. Token 0 is the artificial root.
-- A path of more than 20 steps is never built: its columns are NULL.
-- When a model labels, the pairs that its pruning would drop are taken out at `pruning`.
WITH RECURSIVE ascents AS (
    -- `branch` is the last word before `top`.
    SELECT sentence, token, token AS top, NULL::INTEGER AS branch, 0 AS steps,
        '' AS deprels, '' AS tags, '' AS subjects
    FROM marks
    UNION ALL
    SELECT a.sentence, a.token, w.head, w.token, a.steps + 1,
        concat(a.deprels, w.deprel, '↑'),
        concat(a.tags, w.pos, '↑'),
        concat(a.subjects, CASE WHEN w.has_subject THEN 'S' ELSE '-' END)
    FROM nodes AS w
    JOIN ascents AS a ON w.sentence = a.sentence AND w.token = a.top
    WHERE a.steps < 20
),
paths AS (
    SELECT a.sentence, a.token AS predicate, a.top AS argument, a.branch, a.steps AS up, 0 AS down, a.deprels,
        concat(a.tags, CASE WHEN a.top = 0 THEN 'ROOT' ELSE t.pos END) AS tags,
        a.subjects, a.top
    FROM ascents AS a
    LEFT JOIN nodes AS t ON t.sentence = a.sentence AND t.token = a.top
    UNION ALL
    SELECT p.sentence, p.predicate, w.token, NULL, p.up, p.down + 1,
        concat(p.deprels, w.deprel, '↓'),
        concat(p.tags, '↓', w.pos),
        p.subjects, p.top
    FROM paths AS p
    JOIN nodes AS w ON w.sentence = p.sentence AND w.head = p.argument
    WHERE w.token <> coalesce(p.branch, 0) AND p.up + p.down < 20
),
cut AS (SELECT DISTINCT sentence, predicate FROM paths WHERE up + down = 20),
pairs AS (
    FROM paths
    UNION ALL BY NAME (
        SELECT sentence, predicate, token AS argument FROM cut JOIN nodes USING (sentence)
        EXCEPT
        SELECT sentence, predicate, argument FROM paths JOIN cut USING (sentence, predicate)
    )
)
SELECT path.sentence AS sentence, path.predicate AS predicate, path.argument AS argument /* templates */
FROM pairs AS path
JOIN nodes AS arg ON arg.sentence = path.sentence AND arg.token = path.argument /* pruning */
-- Were this an inner join too, the planner could first pair all of a sentence's words with each other.
LEFT JOIN nodes AS pred ON pred.sentence = path.sentence AND pred.token = path.predicate
LEFT JOIN nodes AS ancestor ON ancestor.sentence = path.sentence AND ancestor.token = path.top
LEFT JOIN nodes AS opener ON opener.sentence = pred.sentence AND opener.token = pred.leftmost
