"""The public API: `Store`, with a module for each kind of thing that it does."""
