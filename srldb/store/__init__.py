"""The DuckDB file: its tables and views, and a module for each kind of record."""
