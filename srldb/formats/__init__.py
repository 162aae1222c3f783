"""A reader and a writer for each file format. Nothing here knows of the store."""
