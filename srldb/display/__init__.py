"""Sentences and runs drawn for people, in a terminal, a notebook or an HTML report."""
