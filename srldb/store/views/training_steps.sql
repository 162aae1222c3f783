-- The epochs of every encoder that was trained in this store. A model keeps the epoch with the best dev score.

SELECT
    m.name AS model,
    m.version AS version,
    s.epoch AS epoch, -- The number of the epoch, from 1. Epoch 0 is the model that --from started with.
    s.loss AS loss, -- The mean training loss of the epoch's batches.
    s.dev_score AS dev_score, -- ArgF1 with predicates given, or span F1 if there are no heads, on --dev or else on the held-out sentences.
    s.seconds AS seconds -- How long the epoch took, including its scoring.
FROM stored_training_steps AS s
JOIN stored_models AS m ON m.id = s.model_id
