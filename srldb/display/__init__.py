"""Displays sentences and runs in a terminal, a notebook or an HTML report."""
