"""Atomic output files, which are written either completely or not at all."""

import errno
import gzip
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from . import scratch
from .errors import SrldbError

PathLike = str | os.PathLike[str]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class OutputClosedError(BrokenPipeError):
    """The process reading an output has closed it. Unlike other broken pipes, this is not treated as a failure."""


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the `with` block succeeds."""
    given = Path(path)
    if given.is_dir():
        raise SrldbError(f"Cannot write {given}: it is a folder. Give the name of a file.")
    if given.exists() and not given.is_file():
        try:
            yield given  # a pipe or a device is written to, never replaced
        except BrokenPipeError as error:
            raise OutputClosedError from error
        return
    target = given.resolve()
    with scratch.path_in(target.parent) as new:
        try:
            new.touch()
        except OSError as error:
            raise SrldbError(f"Cannot write {given}: {error.strerror}.") from error
        try:
            if target.exists():
                copy_permissions(target, new)
            yield new
            move_over(new, target)
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise SrldbError(f"Cannot write {given}: {error.strerror}. Free some space.") from error
            if str(error.filename) == str(new):
                raise SrldbError(f"Cannot write {given}: {error.strerror}.") from error
            raise


@contextmanager
def writing_text(path: PathLike) -> Iterator[TextIO]:
    """Open a UTF-8 file that replaces `path` if the `with` block succeeds. A name ending in .gz is compressed."""
    with replacing(path) as new, new.open("wb") as file:
        # By default, the gzip header would record the temporary file's name and the current time.
        target = gzip.GzipFile("", "wb", fileobj=file, mtime=0) if is_gzip(path) else file
        with io.TextIOWrapper(target, "utf-8", "surrogateescape", newline="") as stream:
            yield stream


def copy_permissions(source: Path, target: Path) -> None:
    status = source.stat()
    for owner in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError):  # only root may change a file's owner
            os.chown(target, *owner)
    shutil.copymode(source, target)


def move_over(source: Path, target: Path) -> None:
    sync(source)
    source.replace(target)


def move_unless_taken(source: Path, target: Path) -> bool:
    """Give `source` the name `target` unless that name exists, and return whether it did so.

    This uses a hard link, which unlike a rename never replaces a file that another process has just created.
    """
    try:
        target.hardlink_to(source)
    except OSError:  # the name is taken, or the file system has no links
        if target.exists():
            return False
        source.replace(target)
    return True


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of entries, has been written to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def is_gzip(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def without_gz(path: PathLike) -> Path:
    return Path(path).with_suffix("") if is_gzip(path) else Path(path)


def suffix_of(path: PathLike) -> str:
    """Return the suffix that names a file's format, in lower case: .csv for table.CSV.gz."""
    return without_gz(path).suffix.lower()


def would_overwrite(path: PathLike, what: str) -> SrldbError:
    return SrldbError(f"{path} is {what}, and would be overwritten. Name another file, or give --force.")
