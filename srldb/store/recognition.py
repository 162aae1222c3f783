"""Telling a store from other files without opening it as a database."""

from pathlib import Path

_MAGIC = b"DUCK"  # after the checksum with which a DuckDB file begins


def belongs_to_a_store(path: Path) -> bool:
    """Whether this is a DuckDB file, or the write-ahead log of one."""
    file = path.with_suffix("") if path.suffix == ".wal" else path
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(12)[8:] == _MAGIC
