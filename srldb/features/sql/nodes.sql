-- Each word with what its dependents say of it, and the positions of its neighbours in the tree.
-- Relations are matched by the names that the common schemes give them (UD v1 and v2, CLEAR,
-- CoNLL-2009), never by the words of a language.
WITH relations AS (
    SELECT
        deprel,
        lower(deprel) AS relation,
        relation IN ('case', 'mark') AS is_marker,
        relation IN ('pobj', 'pcomp') AS is_marked, -- by its head, where a preposition heads its phrase
        relation IN ('compound:prt', 'prt', 'svp') AS is_particle,
        regexp_matches(relation, 'subj|^(sbj|suj|sb)$') AS is_subject,
        is_subject OR regexp_matches(
            relation, '^[di]?obj|^[cxa]comp|^(expl|attr|dative|agent|o?prd|cd|ci|atr|creg|oa|da)$'
        ) AS is_core,
        CASE WHEN contains(relation, 'pass') THEN 3 WHEN relation = 'cop' THEN 2 WHEN relation = 'aux' THEN 1 END
            AS voice,
        CASE
            WHEN regexp_matches(relation, 'subj.*pass|^d?obj|^[cx]comp|^(cd|oa)$') THEN 'object'
            WHEN is_subject OR regexp_matches(relation, 'agent|poss$') THEN 'subject'
        END AS function
    FROM (SELECT DISTINCT deprel FROM words)
),
families AS (
    SELECT
        sentence,
        head,
        min(token) AS first_child,
        max(token) AS last_child,
        min(token) FILTER (is_marker) AS first_marker,
        min(token) FILTER (is_particle) AS first_particle,
        bool_or(is_subject) AS has_subject,
        max(voice) AS voice
    FROM words LEFT JOIN relations USING (deprel)
    GROUP BY sentence, head
),
-- Sorting each short list is several times quicker than a window or an ordered aggregate.
siblings AS (
    SELECT sentence, unnest(tokens) AS token, unnest([NULL] || tokens[:-2]) AS earlier, unnest(tokens[2:]) AS later
    FROM (SELECT sentence, list_sort(list(token)) AS tokens FROM words GROUP BY sentence, head)
),
frames AS (
    SELECT sentence, head,
        array_to_string(list_transform(list_sort(list(struct_pack(token, relation))), lambda c: c.relation), ' ') AS frame
    FROM words JOIN relations USING (deprel)
    WHERE is_core
    GROUP BY sentence, head
)
SELECT
    w.*,
    lower(coalesce(w.lemma, w.form)) AS base,
    lower(coalesce(m.lemma, m.form, '')) AS marker,
    lower(coalesce(p.lemma, p.form, '')) AS particle,
    coalesce(c.frame, '') AS frame,
    r.function,
    coalesce(f.has_subject, false) AS has_subject,
    CASE
        WHEN f.voice = 3 OR contains(w.feats, 'Voice=Pass') THEN 'passive'
        WHEN f.voice = 2 THEN 'copular'
        WHEN f.voice = 1 THEN 'auxiliary'
        ELSE 'plain'
    END AS voice,
    CASE WHEN f.first_child < w.token THEN f.first_child END AS leftmost_token,
    CASE WHEN f.last_child > w.token THEN f.last_child END AS rightmost_token,
    s.earlier AS left_sibling_token,
    s.later AS right_sibling_token
FROM words AS w
JOIN siblings AS s ON s.sentence = w.sentence AND s.token = w.token
LEFT JOIN relations AS r ON r.deprel = w.deprel
LEFT JOIN families AS f ON f.sentence = w.sentence AND f.head = w.token
LEFT JOIN frames AS c ON c.sentence = w.sentence AND c.head = w.token
LEFT JOIN words AS m ON m.sentence = w.sentence AND m.token = coalesce(f.first_marker, if(r.is_marked, w.head, NULL))
LEFT JOIN words AS p ON p.sentence = w.sentence AND p.token = f.first_particle
