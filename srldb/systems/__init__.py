"""The kinds of labeller, and the protocols that a new one implements."""
