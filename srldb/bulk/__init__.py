"""Labelling input of any size: in parts, on many workers, in order, and in constant memory."""
