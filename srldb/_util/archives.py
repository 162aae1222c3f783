"""Reading or unpacking chosen files from a tar or zip archive."""

import gzip
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from .errors import SrldbError

# What reading a damaged archive can raise. RuntimeError is for an encrypted zip file.
READ_ERRORS = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError)


class ArchiveError(SrldbError):
    """An archive is damaged, or is not an archive."""


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip"))


def unpack(archive: Path, wanted: Callable[[PurePosixPath], bool], folder: Path) -> list[Path]:
    """Unpack the wanted files into a folder, and return their paths. Links, and paths that lead out, are left out."""

    def is_unpacked(name: str) -> bool:
        member = PurePosixPath(name.lstrip("/"))
        return ".." not in member.parts and wanted(member)

    paths = []
    try:
        for name, stream in members(archive, is_unpacked):
            paths.append(folder / name.lstrip("/"))
            paths[-1].parent.mkdir(parents=True, exist_ok=True)
            with paths[-1].open("wb") as file:
                shutil.copyfileobj(stream, file)
    except READ_ERRORS as error:
        raise ArchiveError(f"{archive} is not a complete tar or zip archive.") from error
    return paths


def members(archive: Path, wanted: Callable[[str], bool]) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield the name and the content of each wanted file. The archive's kind is detected from its content."""
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and wanted(member.name) and (stream := tar.extractfile(member)):
                    yield member.name, stream
    else:
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir() and wanted(entry.filename):
                    with zipped.open(entry) as unzipped:
                        yield entry.filename, unzipped
