"""Helpers for files, arrays, progress and errors. Nothing here is specific to SRL."""
