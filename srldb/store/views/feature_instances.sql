-- The features of each training example, for the feature sets that have been materialized on a corpus.
-- After labels or senses are corrected, it shows the corrected ones. After a sentence, a tree or a predicate is added,
-- the corpus has no rows here until `train` or `features materialize` has extracted what is new.
-- The ai stage includes every candidate, before pruning. A predicate with no sense is an example for the pi stage only.
-- Conjunctions are computed at query time, so filter by stage, template or sentence where you can.

WITH entries AS MATERIALIZED (
    SELECT m.*, e.stage, e.template, e.template_groups, e.all_groups
    FROM (SELECT DISTINCT corpus_id, corpus, layer, feature_set FROM stored_corpus_parts) AS m
    ANTI JOIN stored_incomplete_sets USING (corpus_id, layer, feature_set)
    JOIN (
        SELECT feature_set, stage, template, template_groups, all_groups
        FROM (SELECT feature_set, stage, template, list(predicate_pos) AS template_groups FROM stored_set_entries GROUP BY ALL)
        JOIN (SELECT feature_set, stage, list(DISTINCT predicate_pos) AS all_groups FROM stored_set_entries GROUP BY ALL)
            USING (feature_set, stage)
    ) AS e ON e.feature_set = m.feature_set
),
parts AS NOT MATERIALIZED (
    SELECT e.*, m.digest, m.scope, m.kind
    FROM (
        SELECT *, unnest(string_split(template, '+')) AS part, generate_subscripts(string_split(template, '+'), 1) AS place
        FROM entries
    ) AS e
    JOIN stored_corpus_parts AS m USING (corpus_id, layer, feature_set, part)
),
-- The values of each part for each word. `owner` is the predicate in a path template, and 0 in the others.
cells AS (
    SELECT corpus, layer, feature_set, stage, template, place, sentence, owner, coalesce(set_row, number) AS row,
        list_sort(list(struct_pack(number, v.value))) AS members
    FROM (
        SELECT corpus, layer, feature_set, stage, template, place, column_id, sentence, k.predicate AS owner,
            unnest(codes) AS code, unnest(rows) AS set_row, generate_subscripts(codes, 1) AS number
        FROM parts
        JOIN stored_corpus_keys AS k USING (corpus_id, layer)
        JOIN stored_columns AS col USING (digest)
        JOIN stored_column_codes AS c ON c.column_id = col.id AND c.key_id = k.key_id
    )
    JOIN stored_column_values AS v USING (column_id, code)
    GROUP BY ALL
    UNION ALL
    SELECT corpus, layer, feature_set, stage, template, place, sentence, 0, predicate, [struct_pack(number := 1, value := sense)]
    FROM parts JOIN stored_predicates USING (corpus_id) WHERE digest IS NULL
),
pairs AS NOT MATERIALIZED (
    SELECT p.corpus_id, p.sentence, p.predicate, p.argument, a.label
    FROM (
        SELECT corpus_id, sentence, predicate, unnest(generate_series(1, length))::INTEGER AS argument
        FROM stored_predicates JOIN stored_sentences USING (corpus_id, sentence) WHERE sense IS NOT NULL
    ) AS p
    LEFT JOIN (
        SELECT corpus_id, sentence, predicate, argument, string_agg(label, '|' ORDER BY place) AS label
        FROM stored_arguments GROUP BY ALL
    ) AS a USING (corpus_id, sentence, predicate, argument)
),
examples AS (
    SELECT t.corpus_id, 'pi' AS stage, t.sentence, t.token AS predicate, NULL::INTEGER AS argument,
        if(p.predicate IS NULL, 'no', 'yes') AS label
    FROM stored_tokens AS t
    JOIN stored_sentences AS s ON s.corpus_id = t.corpus_id AND s.sentence = t.sentence AND s.annotated
    LEFT JOIN stored_predicates AS p ON p.corpus_id = t.corpus_id AND p.sentence = t.sentence AND p.predicate = t.token
    UNION ALL
    SELECT corpus_id, 'pd', sentence, predicate, NULL, sense FROM stored_predicates WHERE sense IS NOT NULL
    UNION ALL
    SELECT corpus_id, 'ai', sentence, predicate, argument, if(label IS NULL, 'no', 'yes') FROM pairs
    UNION ALL
    SELECT corpus_id, 'ac', sentence, predicate, argument, label FROM pairs WHERE label IS NOT NULL
),
-- A predicate uses the templates of its longest matching POS prefix, or else of *. If neither exists, it uses all of them.
applied AS (
    SELECT corpus, layer, feature_set, stage, template, place, kind, sentence, predicate, argument, label,
        if(scope = 'path', predicate, 0) AS owner, if(scope = 'predicate', predicate, argument) AS row
    FROM (
        SELECT parts.*, x.* EXCLUDE (corpus_id, stage), if(layer = 'gold', t.pos, t.ppos) AS tag,
            list_max(list_filter(all_groups, lambda prefix: prefix <> '*' AND starts_with(tag, prefix))) AS pos_group
        FROM parts
        JOIN examples AS x USING (corpus_id, stage)
        JOIN stored_tokens AS t ON t.corpus_id = x.corpus_id AND t.sentence = x.sentence AND t.token = x.predicate
    )
    WHERE list_contains(template_groups, coalesce(pos_group, '*')) OR (pos_group IS NULL AND NOT list_contains(all_groups, '*'))
),
factors AS (
    SELECT corpus, layer, feature_set, stage, template, sentence, predicate, argument, label,
        list_sort(list(struct_pack(place, members := list_transform(members, lambda m, i: struct_pack(
            child := if(kind = 'children', i, NULL),
            value := if(contains(template, '+'), coalesce(replace(replace(m.value, '\', '\\'), '&', '\&'), '\N'), m.value)
        ))))) AS parts
    FROM applied JOIN cells USING (corpus, layer, feature_set, stage, template, place, sentence, owner, row)
    GROUP BY ALL
    HAVING count(*) = len(string_split(template, '+'))
),
-- The cross product of the parts, in which two sets over the children pair up child by child.
products AS (
    SELECT * EXCLUDE (parts), list_transform(
        list_reduce(list_transform(parts, lambda part: part.members), lambda so_far, members: flatten(
            list_transform(so_far, lambda a: list_transform(
                list_filter(members, lambda b: coalesce(a.child = b.child, true)),
                lambda b: struct_pack(child := coalesce(a.child, b.child), value := a.value || ' & ' || b.value)
            ))
        )),
        lambda each: each.value
    ) AS all_values
    FROM factors
)
SELECT
    corpus AS corpus,
    layer AS layer,
    feature_set AS feature_set,
    stage AS stage,
    sentence AS sentence,
    predicate AS predicate,
    argument AS argument, -- The position of the candidate, from 1; NULL in pi and pd.
    template AS template,
    unnest(list_filter(all_values, lambda v, i: list_position(all_values, v) = i)) AS value,
    label AS label -- The gold answer for the stage: yes or no in pi and ai, the sense in pd, the label in ac.
FROM products
