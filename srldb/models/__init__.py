"""Trained models: their metadata, how they label sentences, and their file format."""
