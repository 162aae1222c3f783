"""Analysis of runs, models and corpora, to explain the scores."""
