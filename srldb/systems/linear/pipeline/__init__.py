"""The pipeline and global model of Björkelund and Hafdell (2009)."""
