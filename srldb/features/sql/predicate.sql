-- A row per marked word. Predicate templates see `pred`, its neighbours, the list of its `children`,
-- and the lemmas `nearby`.
WITH families AS (
    SELECT
        c.sentence,
        c.head,
        list_sort(list(struct_pack(c.token, c.form, c.lemma, c.base, c.pos, c.feats, c.deprel, c.marker))) AS children
    FROM nodes AS c
    JOIN marks ON marks.sentence = c.sentence AND marks.token = c.head
    GROUP BY c.sentence, c.head
),
lemmas AS (
    SELECT sentence, list_transform(list_sort(list(struct_pack(token, base))), lambda w: w.base) AS bases
    FROM nodes
    GROUP BY sentence
),
windows AS (
    SELECT sentence, token, bases[greatest(token - 4, 1):token - 1] || bases[token + 1:token + 4] AS nearby
    FROM marks JOIN lemmas USING (sentence)
)
SELECT pred.sentence AS sentence, pred.token AS predicate /* templates */
FROM marks
JOIN nodes AS pred ON pred.sentence = marks.sentence AND pred.token = marks.token
JOIN windows ON windows.sentence = pred.sentence AND windows.token = pred.token
LEFT JOIN families ON families.sentence = pred.sentence AND families.head = pred.token
LEFT JOIN nodes AS parent ON parent.sentence = pred.sentence AND parent.token = pred.head
LEFT JOIN nodes AS before ON before.sentence = pred.sentence AND before.token = pred.token - 1
LEFT JOIN nodes AS after ON after.sentence = pred.sentence AND after.token = pred.token + 1
