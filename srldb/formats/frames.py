"""Reading PropBank frame files from a folder or an archive."""

import logging
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO
from xml.etree import ElementTree

from .._util import archives
from .._util.errors import FormatError
from ..corpus.lexicon import Lexicon, Roleset

log = logging.getLogger(__name__)

MAX_FRAME_FILE = 10_000_000  # bytes


def read_frames(path: Path) -> tuple[Lexicon, list[str]]:
    """Read a folder, a tar or zip archive, or one frame file. Return the lexicon and the malformed files' names."""
    rolesets: dict[str, Roleset] = {}
    skipped = []
    try:
        for name, stream in _frame_files(path):
            try:
                for each in _parse(stream):
                    if rolesets.setdefault(each.roleset, each) != each:
                        log.warning("%s defines %s again, so the first definition is used.", name, each.roleset)
            except (ElementTree.ParseError, ValueError, LookupError) as error:
                log.warning("Skipped %s: %s.", name, error)
                skipped.append(name)
    except archives.READ_ERRORS as error:
        raise FormatError(
            str(path), None, "this is not a folder, a frame file, or a complete tar or zip archive."
        ) from error
    if not rolesets:
        raise FormatError(str(path), None, "no roleset was found. Frame files are .xml files with a <frameset>.")
    return Lexicon([rolesets[name] for name in sorted(rolesets)]), skipped


def _is_frame_file(name: str) -> bool:
    # macOS puts a ._ file beside each one in an archive.
    return name.lower().endswith(".xml") and not PurePath(name).name.startswith(".")


def _frame_files(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir() or _is_frame_file(path.name):
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if _is_frame_file(file.name) and not file.is_dir():
                with file.open("rb") as opened:
                    yield str(file), opened
    else:
        yield from archives.members(path, _is_frame_file)


def _parse(stream: IO[bytes]) -> list[Roleset]:
    """Parse the rolesets of one frame file.

    ElementTree never fetches a DTD or an external entity, and treats a file that depends on one as malformed.
    """
    data = stream.read(MAX_FRAME_FILE + 1)
    if len(data) > MAX_FRAME_FILE:
        raise ValueError("it is larger than 10 MB, which is the limit")
    root = ElementTree.fromstring(data)
    if root.tag != "frameset":
        raise ValueError(f"it holds a <{root.tag}>, not a <frameset>")
    return [_roleset(each, predicate) for predicate in root.iter("predicate") for each in predicate.iter("roleset")]


def _roleset(element: ElementTree.Element, predicate: ElementTree.Element) -> Roleset:
    name, lemma = element.get("id", "").strip(), predicate.get("lemma", "").strip()
    if not name or not lemma:
        raise ValueError("a roleset has no id, or its predicate has no lemma")
    aliases = {lemma, *((alias.text or "").strip() for alias in element.iter("alias"))} - {""}
    roles: dict[str, str] = {}
    for role in element.iterfind("roles/role"):
        number = role.get("n", "").upper()
        roles.setdefault(f"AM-{role.get('f', '').upper()}" if number == "M" else f"A{number}", role.get("descr", ""))
    return Roleset(name, lemma, element.get("name", ""), sorted(aliases), dict(sorted(roles.items())))
