"""Trained models: what they record, how they label sentences, and the file that holds one."""
