"""Keeping output files from overwriting a store."""

from pathlib import Path

from .._util.errors import SrldbError
from .._util.files import PathLike, would_overwrite
from .database import log_of

_MAGIC = b"DUCK"  # after the checksum with which a DuckDB file begins


def check_output(output: PathLike, store: Path, *, force: bool) -> None:
    """Raise an error if `output` is the store in use or, unless `force` is true, any other store."""
    place = Path(output).resolve()
    if place in (store, log_of(store)):
        raise SrldbError(f"{output} is the store itself, and would be overwritten. Name another file.")
    if not force and _belongs_to_a_store(place):
        raise would_overwrite(output, "a store")


def _belongs_to_a_store(path: Path) -> bool:
    """Whether this is a DuckDB file, or the write-ahead log of one."""
    file = path.with_suffix("") if path.suffix == ".wal" else path
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(12)[8:] == _MAGIC
