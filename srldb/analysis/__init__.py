"""What runs, models and corpora have to say about why a score is what it is."""
