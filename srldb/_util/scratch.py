"""Scratch files and folders. Each name includes a process id, so that a killed process's files can be removed."""

import os
import re
import shutil
import tempfile
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# The prefix identifies the host, since a process id means nothing on another machine that shares the folder.
_PREFIX = f".srldb-{zlib.crc32(os.fsencode(os.uname().nodename)):08x}-"
_NAME = re.compile(re.escape(_PREFIX) + r"(\d{1,9})-[0-9a-f]{12}\.tmp")

_used_folders: set[Path] = set()
_next_sweep: dict[Path, float] = {}


def name_in(folder: Path) -> Path:
    """Return an unused scratch path in `folder`."""
    _used_folders.add(folder)
    return folder / f"{_PREFIX}{os.getpid()}-{uuid.uuid4().hex[:12]}.tmp"


@contextmanager
def path_in(folder: Path) -> Iterator[Path]:
    """Yield an unused scratch path in `folder`, and remove whatever is at that path afterwards.

    Renaming it to another name in the same folder is atomic.
    """
    # Rate-limited, as a job may write thousands of files to one folder.
    if time.monotonic() > _next_sweep.get(folder, 0):
        sweep(folder)
        _next_sweep[folder] = time.monotonic() + 1
    path = name_in(folder)
    try:
        yield path
    finally:
        _remove(path)


@contextmanager
def private_temporary_folder() -> Iterator[None]:
    """Redirect `tempfile` to a scratch folder private to this process for the duration of the `with` block."""
    before = tempfile.tempdir
    try:
        shared = Path(tempfile.gettempdir())
    except OSError:  # no usable temporary folder: only work that needs one should fail
        yield
        return
    with path_in(shared) as folder:
        with suppress(OSError):
            folder.mkdir(0o700)
            tempfile.tempdir = str(folder)
        try:
            yield
        finally:
            tempfile.tempdir = before


def hide_paths(message: str, name: object = None) -> str:
    """Replace this process's scratch paths in a message with `name`, or with a description if there is no name.

    The paths would not help the reader, since the files will have been removed.
    """
    scratch_name = re.escape(f"{_PREFIX}{os.getpid()}-") + r"[0-9a-f]{12}\.tmp(/[\w./-]*\w)?"
    for folder in sorted(map(str, list(_used_folders)), key=len, reverse=True):
        shown = str(name or f"a temporary file in {folder}")
        message = re.sub(re.escape(folder.rstrip("/") + "/") + scratch_name, shown.replace("\\", r"\\"), message)
    return message


def leftovers(folder: Path) -> list[Path]:
    """Return the scratch files and folders left in `folder` by processes that have ended."""
    return [path for path, process in _owners(folder).items() if not _is_running(process)]


def sweep(folder: Path) -> None:
    for path in leftovers(folder):
        _remove(path)


def remove_all() -> None:
    """Remove this process's scratch files, when it is about to exit without running its `finally` blocks."""
    for folder in list(_used_folders):
        for path, process in _owners(folder).items():
            if process == os.getpid():
                _remove(path)


def _owners(folder: Path) -> dict[Path, int]:
    """Map each scratch path in `folder` to the id of the process that created it."""
    with suppress(OSError):
        return {path: int(match[1]) for path in folder.glob(f"{_PREFIX}*") if (match := _NAME.fullmatch(path.name))}
    return {}


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
