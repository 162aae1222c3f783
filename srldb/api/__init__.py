"""The public API: the class `Store`, and the functions that do the work of its longer methods."""
