-- The templates of each feature set, with the set's pruning, reranker and core labels.

SELECT
    s.name AS feature_set,
    e.stage AS stage,
    e.predicate_pos AS predicate_pos, -- A prefix of the POS tag of the predicate, or * for all.
    e.template AS template,
    s.pruning AS pruning, -- The argument pruning method: none, learnt or tight.
    s.reranker AS reranker, -- The kind of reranker: none, thesis or softmax.
    s.core_labels AS core_labels -- A regular expression that matches the core labels; NULL means the numbered roles of the corpus.
FROM stored_feature_sets AS s
JOIN stored_set_entries AS e ON e.feature_set = s.name
