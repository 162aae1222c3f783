"""A reader and a writer for each file format. Nothing here depends on the store."""
