"""Finding a recipe's data among files that were fetched by other means: clones, loose files and archives."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from .._util.archives import ArchiveError, is_archive, unpack
from .._util.download import without_secrets
from .._util.errors import SrldbError
from .._util.files import without_gz
from .._util.plurals import count_of
from .._util.progress import Progress
from .published import Copy, Documents, File, Folder, Item
from .recipe import Recipe

log = logging.getLogger(__name__)

_MAX_LISTED = 25


def find(recipe: Recipe, folder: Path, scratch: Path, progress: Progress) -> dict[Item, Copy]:
    """Return a copy of each of a recipe's items, and warn of those that are not the published ones.

    `folder` may also be one archive. Archives are unpacked into `scratch`, and only while something is still lacking.
    """
    if not (folder.is_dir() or (folder.is_file() and is_archive(folder))):
        raise SrldbError(f"--from needs a folder or an archive, and {folder} is neither.")
    log.info("Looking for the data in %s.", folder)
    files, copies = _Files(), dict[Item, Copy]()
    for paths in _places(folder, recipe.items, scratch, files, progress):
        files.add(paths)
        for item in _lacking(recipe, copies):
            found = files.copies(item)
            if best := next(
                (each for each in found if each.id == item.id), copies.get(item) or next(iter(found), None)
            ):
                copies[item] = best
        if not _lacking(recipe, copies):
            break
    _use_spans_with_words(recipe, files, copies)
    if missing := [line for item in recipe.items if item not in copies for line in _missing(item, files)]:
        advice = "Put them anywhere in that folder, as they are or in their archives."
        raise SrldbError("\n  ".join([f"These files are missing from {folder}:", *missing]) + f"\n{advice}")
    for item in _lacking(recipe, copies):
        _warn_of_difference(item, copies[item], files)
    return copies


def _lacking(recipe: Recipe, copies: dict[Item, Copy]) -> list[Item]:
    return [item for item in recipe.items if item not in copies or copies[item].id != item.id]


class _Files:
    """The files seen so far, by name. Those of the latest place come first."""

    def __init__(self) -> None:
        self._by_name: dict[str, list[Path]] = {}
        self._xml_folders: list[Path] = []
        self.archives: dict[Path, Path] = {}  # the archive that was unpacked into each folder

    def add(self, paths: list[Path]) -> None:
        for path in reversed(paths):
            self._by_name.setdefault(without_gz(path).name, []).insert(0, path)
        self._xml_folders += dict.fromkeys(path.parent for path in paths if path.suffix == ".xml")

    def named(self, path: str) -> list[Path]:
        return self._by_name.get(PurePosixPath(path).name, [])

    def copies(self, item: Item) -> list[Copy]:
        if isinstance(item, File):
            return [item.copy_at(path) for path in self.named(item.path)]
        if isinstance(item, Folder):
            return [item.copy_at(each) for each in self._xml_folders if item.name in each.resolve().name]
        lists = (item.names_in(listing) for listing in self.named(item.list_path))
        complete = (names for names in lists if names and all(map(self.named, names)))
        return [item.copy_at({name: self.named(name)[0] for name in names}) for names in complete]

    def shown(self, path: Path) -> str:
        folder = next((each for each in self.archives if path.is_relative_to(each)), None)
        return f"{path.relative_to(folder)} in {self.archives[folder]}" if folder else str(path)


def _places(
    folder: Path, items: Sequence[Item], scratch: Path, files: _Files, progress: Progress
) -> Iterator[list[Path]]:
    """Yield the loose files, and then the useful files of each archive, smallest archive first."""
    loose = _walk(folder) if folder.is_dir() else [folder]
    yield loose
    for number, archive in enumerate(sorted(filter(is_archive, loose), key=lambda each: each.stat().st_size)):
        target, task = scratch / str(number), f"Looking in {archive.name}"
        files.archives[target] = archive
        progress(task, 0, 1)
        try:
            unpacked = unpack(archive, lambda member: any(_belongs(member, item) for item in items), target)
        except ArchiveError as error:
            log.warning("%s It was skipped.", error)
            unpacked = []
        progress(task, 1, 1)
        if unpacked:
            yield unpacked


def _walk(folder: Path) -> list[Path]:
    """Return the files below a folder, except hidden ones. Links are followed, but each folder is entered once."""
    paths, seen = [], {folder.resolve()}
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = {Path(parent, name).resolve(): name for name in sorted(folders) if not name.startswith(".")}
        folders[:] = [name for path, name in real.items() if path not in seen]
        seen.update(real)
        paths += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
    return [path for path in paths if path.is_file()]


def _belongs(member: PurePosixPath, item: Item) -> bool:
    """Return whether a member of an archive may be a part of this item."""
    if isinstance(item, Folder):
        return item.name in member.parent.name
    name = member.name.removesuffix(".gz")
    if isinstance(item, File):
        return name == item.name
    return name in (item.listing.name, item.with_words) or (name.endswith(item.SUFFIX) and item.name in member.parts)


def _use_spans_with_words(recipe: Recipe, files: _Files, copies: dict[Item, Copy]) -> None:
    """Use a bracket file with words, if there is one, where the published files are not both there.

    The published brackets have no words and are joined by sent_id, which another copy of the corpus may lack.
    """
    lacking = _lacking(recipe, copies)
    for corpus, spans in recipe.parts.values():
        if spans and spans.with_words and (corpus in lacking or spans not in copies):
            for path in files.named(spans.with_words)[:1]:
                copies[spans] = spans.copy_at({spans.with_words: path})


def _missing(item: Item, files: _Files) -> list[str]:
    archive = without_secrets(item.repository.archive_address)
    if isinstance(item, File):
        return [f"{item.name}: {without_secrets(item.address)}"]
    if isinstance(item, Folder):
        return [f"the folder {item.path}, which is in {archive}"]
    pattern = f"{without_secrets(item.address('NAME'))}{item.SUFFIX}, and all are in the large archive {archive}"
    names = next(filter(None, map(item.names_in, files.named(item.list_path))), None)
    if not names:
        return [*_missing(item.listing, files), f"the documents that it lists: each is at {pattern}"]
    names = [name for name in names if not files.named(name)]
    lines = [f"{PurePosixPath(name).name}: {without_secrets(item.address(name))}" for name in names[:_MAX_LISTED]]
    if rest := len(names) - len(lines):
        lines.append(f"{count_of(rest, 'more document')} that {item.listing.name} lists: each is at {pattern}")
    return lines


def _warn_of_difference(item: Item, copy: Copy, files: _Files) -> None:
    first, origin = copy.paths[0], f"{item.repository.name} at commit {item.repository.commit}"
    if not isinstance(item, Documents):
        fault = f"{files.shown(first)} is not {item.path} of {origin}: its git id is {copy.id}, not {item.id}"
    elif without_gz(first).name == item.with_words:
        fault = f"{files.shown(first)} stands in for the documents of {item.listing.name}, and cannot be checked"
    else:
        fault = f"the documents of {item.listing.name}, such as {files.shown(first)}, are not all those of {origin}"
    log.warning("NOT THE PUBLISHED DATA: %s. Setup goes on with it, and the model's card will say so.", fault)
