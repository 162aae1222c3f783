-- The errors in which a model was at least 90% sure of its own answer: the corpus may be the one that is wrong.

SELECT * FROM outcomes WHERE kind <> 'correct' AND probability >= 0.9
