-- The rows of span_outcomes that are not correct. They account for every error in a run's span scores.

SELECT * FROM span_outcomes WHERE kind <> 'correct'
