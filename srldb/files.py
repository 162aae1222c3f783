"""Output files that land whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .exceptions import SrldbError

PathLike = str | os.PathLike[str]


def scratch_beside(path: Path) -> Path:
    """An unused name on the same file system, from which a rename is atomic."""
    return path.with_name(f".srldb-{uuid.uuid4().hex}.tmp")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds."""
    given = Path(path)
    if given.is_dir():
        raise SrldbError(f"Cannot write {given}: it is a folder. Give the name of a file.")
    if given.exists() and not given.is_file():
        yield given  # a pipe or a device is written to, never replaced
        return
    target = given.resolve()
    scratch = scratch_beside(target)
    try:
        scratch.touch()
    except OSError as error:
        raise SrldbError(f"Cannot write {given}: {error.strerror}.") from error
    try:
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
