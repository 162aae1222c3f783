"""Files, arrays, progress and errors. Nothing here knows of SRL."""
