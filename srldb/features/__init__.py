"""Feature templates written in SQL, the columns of values that they produce, and the feature matrices."""
