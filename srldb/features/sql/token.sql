-- A row per word. Token templates see `arg`, its neighbours, and the list of its `children`.
WITH families AS (
    SELECT sentence, head, list_sort(list(struct_pack(token, base, deprel))) AS children
    FROM nodes
    GROUP BY sentence, head
)
SELECT arg.sentence AS sentence, arg.token AS token /* templates */
FROM nodes AS arg
LEFT JOIN families ON families.sentence = arg.sentence AND families.head = arg.token
LEFT JOIN nodes AS parent ON parent.sentence = arg.sentence AND parent.token = arg.head
LEFT JOIN nodes AS leftmost ON leftmost.sentence = arg.sentence AND leftmost.token = arg.leftmost_token
LEFT JOIN nodes AS rightmost ON rightmost.sentence = arg.sentence AND rightmost.token = arg.rightmost_token
LEFT JOIN nodes AS left_sibling
    ON left_sibling.sentence = arg.sentence AND left_sibling.token = arg.left_sibling_token
LEFT JOIN nodes AS right_sibling
    ON right_sibling.sentence = arg.sentence AND right_sibling.token = arg.right_sibling_token
LEFT JOIN nodes AS before ON before.sentence = arg.sentence AND before.token = arg.token - 1
LEFT JOIN nodes AS after ON after.sentence = arg.sentence AND after.token = arg.token + 1
