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
related AS (SELECT *, lower(coalesce(lemma, form)) AS base FROM words LEFT JOIN relations USING (deprel)),
families AS (
    SELECT
        sentence,
        head,
        list_sort(list(token)) AS children, -- several times quicker than a window or an ordered aggregate
        list_select(list(relation) FILTER (is_core), list_grade_up(list(token) FILTER (is_core))) AS core,
        arg_min(base, token) FILTER (is_marker) AS marker,
        arg_min(base, token) FILTER (is_particle) AS particle,
        bool_or(is_subject) AS has_subject,
        max(voice) AS voice
    FROM related
    GROUP BY sentence, head
),
siblings AS (
    SELECT sentence, unnest(children) AS token,
        unnest(list_prepend(NULL, children)) AS left_sibling, unnest(children[2:]) AS right_sibling
    FROM families
)
SELECT
    w.sentence, w.token, w.form, w.lemma, w.pos, w.upos, w.feats, w.head, w.deprel, w.base,
    coalesce(f.marker, if(w.is_marked, parent.base, NULL), '') AS marker,
    coalesce(f.particle, '') AS particle,
    coalesce(array_to_string(f.core, ' '), '') AS frame,
    w.function,
    f.children,
    coalesce(f.has_subject, false) AS has_subject,
    CASE
        WHEN f.voice = 3 OR contains(w.feats, 'Voice=Pass') THEN 'passive'
        WHEN f.voice = 2 THEN 'copular'
        WHEN f.voice = 1 THEN 'auxiliary'
        ELSE 'plain'
    END AS voice,
    CASE WHEN f.children[1] < w.token THEN f.children[1] END AS leftmost,
    CASE WHEN f.children[-1] > w.token THEN f.children[-1] END AS rightmost,
    s.left_sibling,
    s.right_sibling
FROM related AS w
JOIN siblings AS s ON s.sentence = w.sentence AND s.token = w.token
LEFT JOIN families AS f ON f.sentence = w.sentence AND f.head = w.token
LEFT JOIN related AS parent ON parent.sentence = w.sentence AND parent.token = w.head
