-- The errors to which the model gave a probability of at least 90%. These may be annotation mistakes in the corpus.

SELECT * FROM outcomes WHERE kind <> 'correct' AND probability >= 0.9
