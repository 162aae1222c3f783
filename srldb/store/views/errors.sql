-- The rows of outcomes that are not correct. They account for every error in a run's scores.

SELECT * FROM outcomes WHERE kind <> 'correct'
