"""Sentences, their spans and edits, and the columns that systems read. Nothing here knows of files."""
