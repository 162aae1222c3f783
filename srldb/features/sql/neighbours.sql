-- The chosen words, each with its own columns of `nodes` and with all of them as lists over its sentence.
-- A neighbour is a place in these lists: `form_at[parent]` is the form of the word's head.
-- One aggregate is far quicker than a join for each neighbour, as long as the lists are left unsorted.
-- So `token` and `head` are no places, and the last step turns the neighbours that `nodes` has into places.
WITH sentences AS (
    SELECT sentence, list(COLUMNS(* EXCLUDE (sentence))) AS "\0_at", list_grade_up(list(token)) AS places
    FROM nodes
    GROUP BY sentence
),
chosen AS (SELECT sentence, list(token) AS tokens FROM /* chosen */ GROUP BY sentence),
own AS (
    SELECT *, list_extract(COLUMNS('(.*)_at'), place) AS "\1"
    FROM (SELECT *, unnest(list_select(places, tokens)) AS place FROM sentences JOIN chosen USING (sentence))
)
SELECT
    * REPLACE (
        places[leftmost] AS leftmost,
        places[rightmost] AS rightmost,
        places[left_sibling] AS left_sibling,
        places[right_sibling] AS right_sibling,
        list_select(places, children) AS children
    ),
    places[head] AS parent,
    places[token - 1] AS before,
    places[token + 1] AS after,
    places[greatest(token - 4, 1):token - 1] || places[token + 1:token + 4] AS nearby
FROM own
