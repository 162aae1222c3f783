"""Feature selection: the search over templates of the thesis's section 4.3.4."""
