-- The rows of outcomes that are not correct. The errors of a run add up to its scores.

SELECT * FROM outcomes WHERE kind <> 'correct'
