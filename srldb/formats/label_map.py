"""Giving several corpora the same labels: one spelling of the roles, and the new names of a `--map` file."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from .._util.errors import FormatError, SrldbError
from .._util.files import PathLike
from .._util.printable import printable
from ..corpus.rules import NO_SENSE, is_role
from ..corpus.sentence import Predicate, Sentence
from .blocks import UNDECODED, display_name, open_text
from .labels import spelling_of, spelt

log = logging.getLogger(__name__)

_MAX_LINE = 10_000
_TWO_COLUMNS = "a line needs two columns, the old name and the new one, such as 'AM-PNC AM-PRP'"


def read_label_map(path: PathLike) -> dict[str, str]:
    """Read two columns that are separated by tabs, commas, semicolons or spaces. Lines with # first are comments."""
    file, names = display_name(path), dict[str, str]()
    with open_text(path, "utf-8-sig") as stream:
        for number, line in enumerate(stream, 1):
            if UNDECODED.search(line):
                raise FormatError(file, number, "these bytes are not UTF-8 text. Save the file as UTF-8.")
            if len(line) > _MAX_LINE:
                raise FormatError(file, number, f"the line is too long: {_TWO_COLUMNS}.")
            cells = _cells(line.strip())
            if not cells or cells[0].startswith("#"):
                continue
            if cells[0].startswith("{"):
                raise FormatError(file, number, f"a map is a table, not JSON: {_TWO_COLUMNS}.")
            if len(cells) != 2:
                raise FormatError(file, number, f"{_TWO_COLUMNS}. To remove a label, give - as its new name.")
            if " #" in cells[1]:
                raise FormatError(file, number, "a comment must be on a line of its own.")
            old, new = cells
            if names.setdefault(old, new) != new:
                raise FormatError(file, number, f"'{old}' is mapped to '{new}' here, and to '{names[old]}' above.")
    if not names:
        raise FormatError(file, None, f"the file maps nothing: {_TWO_COLUMNS}.")
    return names


def _cells(line: str) -> list[str]:
    line = re.sub(r"[^\S\t]", " ", line)  # such as a no-break space
    separator = next((each for each in "\t;," if each in line), " ")
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells if cell.strip()]


def relabelled(corpora: Sequence[Sequence[Sentence]], mapping: Mapping[str, str] | None = None) -> list[list[Sentence]]:
    """Return the corpora with the names that `mapping` gives, and all other roles in the first corpus's spelling."""
    spellings = (spelling_of(_labels(sentences)) for sentences in corpora)
    renaming = _Renaming(mapping or {}, next(filter(None, spellings), None))
    result = [
        [replace(each, predicates=list(map(renaming.predicate, each.predicates))) for each in sentences]
        for sentences in corpora
    ]
    if unused := [name for name in mapping or () if name not in renaming.used]:
        log.warning("The map has names that are no label or sense of the corpora: %s.", printable(", ".join(unused)))
    examples = {spelling_of([label]): label for label in sorted(set(_labels(chain(*result))))}
    if mapping and len(examples.keys() - {None}) > 1:
        both = " and ".join(label for spelling, label in examples.items() if spelling)
        log.warning("With the map's new names, the roles have more than one spelling, as in %s.", printable(both))
    return result


def _labels(sentences: Iterable[Sentence]) -> Iterator[str]:
    return (argument.label for sentence in sentences for each in sentence.predicates for argument in each.arguments)


class _Renaming:
    def __init__(self, mapping: Mapping[str, str], spelling: str | None) -> None:
        self._mapping, self._spelling, self.used = mapping, spelling, set[str]()
        self._by_role = {spelt(name, "long"): name for name in mapping}

    def predicate(self, predicate: Predicate) -> Predicate:
        sense = predicate.sense
        if sense is not None and sense in self._mapping:
            self.used.add(sense)
            if (sense := self._mapping[sense]) in NO_SENSE:
                raise SrldbError(f"The map removes the sense {predicate.sense}, but a sense can only be renamed.")
        arguments = [each._replace(label=label) for each in predicate.arguments if (label := self._label(each.label))]
        return predicate._replace(sense=sense, arguments=arguments)

    def _label(self, label: str) -> str | None:
        """A name stands for its role in any spelling. R-X and C-X follow X, unless the map names them too."""
        for prefix in ("", label[:2]) if label.startswith(("R-", "C-")) else ("",):
            role = label.removeprefix(prefix)
            if name := role if role in self._mapping else self._by_role.get(spelt(role, "long")):
                self.used.add(name)
                if self._mapping[name] == "V":
                    raise SrldbError(
                        f"The map renames {name} to V, which marks a predicate and is not a role. "
                        "Choose another name, or give - to remove those arguments."
                    )
                return prefix + self._mapping[name] if is_role(self._mapping[name]) else None
        return spelt(label, self._spelling) if self._spelling else label
