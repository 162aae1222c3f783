"""The scores of the CoNLL-2009 shared task, as pure functions."""
