"""Unpacking chosen files from a tar or zip archive."""

import gzip
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from .errors import SrldbError


class ArchiveError(SrldbError):
    """An archive is damaged, or is not an archive."""


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip"))


def unpack(archive: Path, wanted: Callable[[PurePosixPath], bool], folder: Path) -> list[Path]:
    """Unpack the wanted files into a folder, and return their paths. Links, and paths that lead out, are left out."""
    paths = []
    try:
        for name, stream in _members(archive):
            member = PurePosixPath(name.lstrip("/"))
            if ".." not in member.parts and wanted(member):
                paths.append(folder / member)
                paths[-1].parent.mkdir(parents=True, exist_ok=True)
                with paths[-1].open("wb") as file:
                    shutil.copyfileobj(stream, file)
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ArchiveError(f"{archive} is not a complete tar or zip archive.") from error
    return paths


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    with zipped.open(entry) as unzipped:
                        yield entry.filename, unzipped
    else:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and (stream := tar.extractfile(member)):
                    yield member.name, stream
