"""Sentences, and the files that hold them. Nothing here knows of the store."""
