"""Feature templates as SQL, their values as columns, and the matrices made from those."""
