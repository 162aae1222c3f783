-- The candidate propositions of each predicate, for the runs that stored them (eval --store-pool).

SELECT
    run_id AS run,
    sentence AS sentence,
    predicate AS predicate,
    row_number() OVER (PARTITION BY run_id, sentence, predicate ORDER BY chosen DESC, p_final DESC, p_local DESC, labels, arguments) AS rank, -- 1 for the chosen proposition, and then the others by p_final.
    arguments AS arguments, -- The positions of its arguments.
    labels AS labels, -- Their labels.
    p_ai AS p_ai, -- The probability of this set of arguments.
    p_ac AS p_ac, -- The probability of these labels for them.
    p_local AS p_local, -- The local probability, normalised over the pool.
    p_final AS p_final, -- The local probability combined with the reranker, normalised over the pool.
    chosen AS chosen -- Whether this proposition is the prediction.
FROM stored_pools
