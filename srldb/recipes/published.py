"""The kinds of published data that a recipe names, with their addresses and their checks."""

import gzip
import os
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec import Struct

from .._util.files import is_gzip
from .._util.git_ids import blob_id, tree_id
from ..models.provenance import Source

_SITE, _RAW_FILES = "https://github.com", "https://raw.githubusercontent.com"


def _mirror_or(site: str) -> str:
    return (os.environ.get("SRLDB_MIRROR") or site).rstrip("/")


class Repository(Struct, frozen=True, forbid_unknown_fields=True):
    """One commit of a repository on GitHub."""

    name: str
    commit: str
    title: str
    creators: str
    licence: str

    @property
    def source(self) -> Source:
        return Source(self.title, self.creators, self.licence, f"{_SITE}/{self.name}/tree/{self.commit}")

    def address(self, path: str) -> str:
        return f"{_mirror_or(_RAW_FILES)}/{self.name}/{self.commit}/{path}"

    @property
    def archive_address(self) -> str:
        return f"{_mirror_or(_SITE)}/{self.name}/archive/{self.commit}.tar.gz"


class Copy(NamedTuple):
    """Something published, as it is on this machine. It is the real thing if it has the published id."""

    paths: list[Path]
    id: str


class Published(Struct, frozen=True, forbid_unknown_fields=True):
    repository: Repository
    path: str
    id: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


class File(Published, frozen=True):
    @property
    def address(self) -> str:
        return self.repository.address(self.path)

    def copy_at(self, path: Path) -> Copy:
        return Copy([path], _file_id(path))


class Folder(Published, frozen=True):
    """A folder with no folders inside it. It has too many files to fetch one by one, so it comes from an archive."""

    def copy_at(self, folder: Path) -> Copy:
        files = (each for each in folder.rglob("*") if each.is_file() and not each.name.startswith("."))
        return Copy([folder], tree_id({str(each.relative_to(folder)): _file_id(each) for each in files}))


class Documents(Published, frozen=True):
    """The bracket files below `path` that one of PropBank's lists names.

    Their `id` is that of a folder that has only these files, each named by its path below `path`.
    """

    list_path: str
    list_id: str
    absent: tuple[str, ...] = ()  # documents that are in the list, but not in the repository
    # The name of one file that has all these documents with their words. It is never fetched, and cannot be checked.
    with_words: str | None = None

    SUFFIX = ".gold_skel"

    @property
    def listing(self) -> File:
        return File(self.repository, self.list_path, self.list_id)

    def names_in(self, listing: Path) -> list[str]:
        """Return the paths of the documents below `path`, given a copy of the list."""
        listed = (each.removesuffix(".conllu") for each in _content(listing).decode(errors="replace").split())
        return [each + self.SUFFIX for each in listed if each not in self.absent]

    def address(self, name: str) -> str:
        return self.repository.address(f"{self.path}/{name}")

    def copy_at(self, files: dict[str, Path]) -> Copy:
        return Copy([*files.values()], tree_id({name: _file_id(path) for name, path in files.items()}))


Item = File | Folder | Documents


def _content(path: Path) -> bytes:
    content = path.read_bytes()
    with suppress(gzip.BadGzipFile, zlib.error, EOFError):  # a damaged file then fails its check
        return gzip.decompress(content) if is_gzip(path) else content
    return content


def _file_id(path: Path) -> str:
    return blob_id(_content(path))
