"""Downloading published data into a cache, and checking it."""

import logging
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pooch
import requests

from .._util.archives import ArchiveError, unpack
from .._util.download import DownloadError, copy_body, explaining_failures, get, new_session, without_secrets
from .._util.errors import SrldbError
from .._util.log_levels import at_level
from .._util.progress import Progress, silent
from .published import Copy, Documents, File, Folder, Item, Repository

log = logging.getLogger(__name__)

RETRIES = 2  # after a lost connection or a timeout
_AT_ONCE = 4
_MAX_BYTES = 500_000_000


def fetch(items: Sequence[Item], scratch: Path, progress: Progress) -> dict[Item, Copy]:
    """Return a checked copy of each item, downloading what the cache lacks. Archives are unpacked into `scratch`."""
    cache = Path(os.environ.get("SRLDB_CACHE") or pooch.os_cache("srldb")).expanduser().absolute()
    log.info("Fetching the data. Downloads are kept in %s.", cache)
    # pooch would print a line for each of hundreds of files.
    with new_session() as session, at_level(pooch.get_logger(), logging.WARNING):
        fetcher = _Fetcher(cache, scratch, session, progress)
        try:
            return {item: fetcher.checked(item) for item in items}
        except DownloadError as error:
            raise SrldbError(
                f"{error}\nWhat was fetched is kept, so the same command will go on from here. You can also set "
                "SRLDB_MIRROR to a mirror, or fetch the files by other means and give --from FOLDER."
            ) from error


@dataclass(frozen=True)
class _Fetcher:
    cache: Path
    scratch: Path
    session: requests.Session
    progress: Progress

    def checked(self, item: Item) -> Copy:
        """Fetch an item, and once more if it fails its check, since the fault may be in the cache."""
        for _ in range(2):
            copy, downloads = self._copy(item)
            if copy and copy.id == item.id:
                return copy
            for path in downloads:
                path.unlink(missing_ok=True)
        cause = f"its git id is {copy.id}, not {item.id}" if copy else "its archive is damaged"
        raise DownloadError(
            f"What was downloaded as {item.path} of {item.repository.name} is not the published data: {cause}. It was "
            "fetched again with the same result, and deleted. A proxy or a mirror may be changing it."
        )

    def _copy(self, item: Item) -> tuple[Copy | None, list[Path]]:
        """Return an unchecked copy, if there is one, and the files in the cache that it comes from."""
        if isinstance(item, Folder):
            archive = self._file(item.repository, "archive.tar.gz", item.repository.archive_address, item.name)
            return self._unpacked(item, archive), [archive]
        if isinstance(item, File):
            copy = item.copy_at(self._file(item.repository, item.path, item.address, item.name))
        else:
            copy = item.copy_at(self._documents(item))
        return copy, copy.paths

    def _unpacked(self, item: Folder, archive: Path) -> Copy | None:
        folder, parts = self.scratch / item.id, tuple(item.path.split("/"))
        shutil.rmtree(folder, ignore_errors=True)
        try:
            # GitHub puts everything inside one folder, which is named after the repository and the commit.
            files = unpack(archive, lambda member: member.parts[1:-1] == parts, folder)
        except ArchiveError:
            return None
        return item.copy_at(files[0].parent if files else folder)

    def _documents(self, item: Documents) -> dict[str, Path]:
        names, files = item.names_in(*self.checked(item.listing).paths), {}

        def document(name: str) -> tuple[str, Path]:
            return name, self._file(item.repository, f"{item.path}/{name}", item.address(name), None)

        with ThreadPoolExecutor(_AT_ONCE) as threads:
            for name, path in threads.map(document, names):
                files[name] = path
                self.progress(f"Fetching the documents of {item.listing.name}", len(files), len(names))
        return files

    def _file(self, repository: Repository, path: str, address: str, title: str | None) -> Path:
        """Return a file in the cache, downloading it if needed. Its progress is reported if it has a `title`."""

        def download(url: str, target: Any, *_: object, **__: object) -> None:
            with get(self.session, url) as response, Path(target).open("wb") as file:
                if not copy_body(response, file, _MAX_BYTES, f"Fetching {title}", self.progress if title else silent):
                    raise DownloadError(f"{without_secrets(url)} is far larger than the published file.")

        folder = self.cache / repository.name / repository.commit
        (folder / path).parent.mkdir(parents=True, exist_ok=True)  # pooch's way of doing this fails on several threads
        # pooch knows no git ids, so it is given no hash.
        files = pooch.create(folder, "", registry={path: None}, urls={path: address}, retry_if_failed=RETRIES)
        with explaining_failures(address):
            return Path(files.fetch(path, downloader=download))
