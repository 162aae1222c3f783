"""Parsing the lines of an .ann file."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._util.errors import FormatError
from .scheme import NOTE

_SPAN = re.compile(r"(T\S+)\s+(\S+) +([0-9]{1,12} +[0-9]{1,12}(?:; *[0-9]{1,12} +[0-9]{1,12})*)(?:\s(.*))?")
_EVENT = re.compile(r"(E\S+)\s+[^\s:]+:(\S+)((?:\s+[^\s:]+:[^\s:]+)*)")
_NOTE = re.compile(rf"#\S*\s+{NOTE} +(\S+)(?:\s(.*))?")
# Relations, attributes, normalisations and other comments, which are not semantic roles.
_OTHER = re.compile(r"(?:[RAMN][0-9]\S*|\*)\s.*|#.*")
_EXAMPLES = {
    "T": "a text span is like 'T1<tab>ARG0 0 4<tab>Dogs'",
    "E": "an event is like 'E1<tab>Predicate:T1 Argument:T2'",
}


class TextSpan(NamedTuple):
    line: int
    type: str
    pieces: list[tuple[int, int]]  # the start and end offsets of each
    text: str | None


class Event(NamedTuple):
    line: int
    trigger: str
    arguments: list[tuple[str, str]]  # the role and the id of each


class Note(NamedTuple):
    line: int
    text: str


@dataclass
class Annotations:
    """The annotations of one document, by id. A note is kept under the id of what it is about."""

    spans: dict[str, TextSpan] = field(default_factory=dict)
    events: dict[str, Event] = field(default_factory=dict)
    notes: dict[str, Note] = field(default_factory=dict)
    others: list[int] = field(default_factory=list)  # the lines of relations and attributes

    @classmethod
    def of(cls, text: str, file: str) -> "Annotations":
        found = cls()
        for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
            try:
                found._add(number, line.lstrip("\ufeff").strip())
            except ValueError as error:
                raise FormatError(file, number, str(error)) from None
        for event in found.events.values():
            missing = [] if event.trigger in found.spans else [event.trigger]
            missing += [name for _, name in event.arguments if name not in found.spans and name not in found.events]
            if missing:
                raise FormatError(file, event.line, f"the event refers to {missing[0][:40]}, which the file lacks.")
        return found

    def _add(self, number: int, line: str) -> None:
        if not line:
            return
        if (name := line.split(maxsplit=1)[0]) in self.spans or name in self.events:
            raise ValueError(f"the id {name[:40]} is used twice.")
        if match := _SPAN.fullmatch(line):
            pieces = sorted((int(start), int(end)) for start, end in map(str.split, match[3].split(";")))
            self.spans[name] = TextSpan(number, match[2], pieces, match[4])
        elif match := _EVENT.fullmatch(line):
            self.events[name] = Event(number, match[2], re.findall(r"(\S+):(\S+)", match[3]))
        elif match := _NOTE.fullmatch(line):
            if match[1] in self.notes:
                raise ValueError(f"{match[1][:40]} has a note already, on line {self.notes[match[1]].line}.")
            self.notes[match[1]] = Note(number, (match[2] or "").strip())
        elif not _OTHER.fullmatch(line):
            raise ValueError(f"this is not a brat annotation: {_EXAMPLES.get(line[0], 'its id is unknown')}.")
        elif line[0] != "#":
            self.others.append(number)
