"""The head scores of CoNLL-2009 and the span scores of CoNLL-2005, as pure functions."""
