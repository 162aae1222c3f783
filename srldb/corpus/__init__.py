"""Sentences, their spans and edits, and the column arrays that systems read. Nothing here deals with files."""
