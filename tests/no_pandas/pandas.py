"""Hides pandas from the processes that the tests start.

srldb does not need it, but PyArrow and DuckDB import it if it is installed, which slows the start of each process.
"""

raise ModuleNotFoundError("No module named 'pandas'", name="pandas")
