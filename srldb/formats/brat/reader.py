"""Reading a brat folder."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..._util.errors import FormatError
from ..._util.files import PathLike
from ..._util.plurals import count_of
from ...corpus.sentence import Origin, Sentence
from ..blocks import UNDECODED, Block, not_in, open_text
from ..jsonl import JSONL, Phrase, Proposition, Span, block_of, is_unlabelled, unlabelled, with_propositions
from .annotations import Annotations, Event, TextSpan
from .scheme import REMARK, ROLE, SENTENCES, label_of, shown

log = logging.getLogger(__name__)

BRAT = replace(JSONL, name="brat", format="brat")

_WIDE = re.compile("[\U00010000-\U0010ffff]")
_GENERIC_ROLE = re.compile(rf"{ROLE}[0-9]*")
# For each kind of thing that is not read or is missing: what is counted, and the warning.
_WARNINGS = {
    "unlinked": ("span", "left out {count} that no predicate has as an argument. Draw an arc from the predicate."),
    "other": ("line", "left out {count} of relations or attributes, since only events are read."),
    "emptied": ("document", "{count} had predicates when exported, and now none. Check that no .ann file was lost."),
    "no_ids": (
        "document",
        f"there is no {SENTENCES} file beside {{count}}, so those sentences have no uid. Each line was read as a "
        "sentence, and split into tokens at white space.",
    ),
}


def is_brat(path: PathLike) -> bool:
    """Return whether a path is to be read as brat: a folder, or one document's .ann file."""
    return path != "-" and (Path(path).is_dir() or Path(path).suffix == ".ann")


def blocks_of_folder(path: PathLike, encoding: str) -> Iterator[Block]:
    """Yield a block for each sentence of each document, in order of their names."""
    unread: dict[str, list[str]] = {}  # the places of each kind
    for document in _documents(Path(path)):
        yield from map(block_of, _Document(document, encoding, unread).sentences())
    for kind, places in unread.items():
        counted, message = _WARNINGS[kind]
        log.warning("%s: %s", places[0], message.format(count=count_of(len(places), counted)))


def _documents(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = [each for each in path.rglob("*") if not any(name[0] == "." for name in each.relative_to(path).parts)]
    if not any(each.suffix == ".ann" for each in visible):
        cause = "this folder cannot be read, since it has no .ann file of brat. Name the files in it."
        raise FormatError(str(path), None, cause)
    # An exported document whose .ann file has gone is included, so that it is reported.
    exported = (each for each in visible if each.suffix == SENTENCES and each.with_suffix(".txt").exists())
    found = {each.with_suffix(".ann") for each in exported} | {each for each in visible if each.suffix == ".ann"}
    return sorted(found, key=lambda each: re.sub("[0-9]+", lambda digits: digits[0].zfill(20), str(each)))


def _read(path: Path, encoding: str) -> str:
    with open_text(path, encoding, newline="") as stream:
        text = stream.read()
    if bad := UNDECODED.search(text):
        raise FormatError(str(path), text.count("\n", 0, bad.start()) + 1, not_in(encoding, bad[0]))
    return text


class _Place(NamedTuple):
    line: int  # of the .txt file
    token: int


@dataclass
class _Line:
    """A sentence of the document, and what has been read for it."""

    sentence: Sentence
    was_unlabelled: bool
    senses: list[object]  # as exported, which may look like remarks
    propositions: list[Proposition] = field(default_factory=list)
    events: list[int] = field(default_factory=list)  # their line numbers
    fault: FormatError | None = None


class _Offsets:
    """The tokens of a text, by their offsets."""

    def __init__(self, text: str, spans: Sequence[TextSpan]) -> None:
        self.text = max(_countings(text), key=lambda counted: sum(_has_its_text(each, counted) for each in spans))
        self.starts: dict[int, _Place] = {}
        self.ends: dict[int, _Place] = {}
        line, token = 1, 0
        for match in re.finditer(r"\r\n?|\n|[^\s\ufeff]+", self.text):
            line, token = (line + 1, 0) if match[0].isspace() else (line, token + 1)
            if token:
                self.starts[match.start()] = self.ends[match.end()] = _Place(line, token)

    def line_of(self, span: TextSpan) -> int | None:
        """Return the line of the first token that ends after the span's start."""
        return next((place.line for end, place in self.ends.items() if end > span.pieces[0][0]), None)

    def tokens(self, span: TextSpan) -> tuple[int, list[Span]]:
        """Return the line of a span, and the first and last token of each piece. Raise ValueError if there are none."""
        places = []
        for start, end in span.pieces:
            piece = self.text[start:end]
            if end > len(self.text) or not piece.strip():
                raise ValueError(f"the span {start}-{end} is empty, or lies outside the text.")
            if not _has_its_text(span, self.text):
                actual = " ".join(self.text[slice(*each)] for each in span.pieces)
                raise ValueError(
                    f"the span has the text {span.text!r:.60}, but the .txt file has {actual!r:.60} there. "
                    "Either its offsets are wrong, or that file was changed."
                )
            first = self.starts.get(end - len(piece.lstrip()))
            last = self.ends.get(start + len(piece.rstrip()))
            if not (first and last):
                raise ValueError(
                    f"the span {start}-{end} ({piece[:60]!r}) {'ends' if first else 'begins'} inside a token. "
                    "Select whole tokens."
                )
            places.append((first, last))
        if len({place.line for ends in places for place in ends}) > 1:
            raise ValueError("the span runs over the end of a sentence.")
        return places[0][0].line, [(first.token, last.token) for first, last in places]


def _countings(text: str) -> list[str]:
    """Return the text in each of the ways that offsets may count it, the usual ones first.

    A file may have gained a byte-order mark or CRLF since it was annotated, and versions of brat differ on whether CRLF
    and a character beyond U+FFFF count once or twice. The text that each span repeats tells which applies.
    """
    texts = [text.removeprefix("\ufeff"), text]
    texts = [each.replace("\r\n", "\n") for each in texts] + texts
    return list(dict.fromkeys(texts + [_WIDE.sub("\\g<0>\0", each) for each in texts]))


def _has_its_text(span: TextSpan, text: str) -> bool:
    actual = " ".join(text[start:end] for start, end in span.pieces).replace("\0", "")
    return span.text is None or span.text.split() == actual.split()


class _Document:
    def __init__(self, path: Path, encoding: str, unread: dict[str, list[str]]) -> None:
        self._file, self._text_file, self._unread = str(path), path.with_suffix(".txt"), unread
        self._annotations = Annotations.of(_read(path, encoding), self._file)
        text = _read(self._text_file, encoding)
        self._offsets = _Offsets(text, list(self._annotations.spans.values()))
        split = enumerate(re.split(r"\r\n?|\n", text.replace("\ufeff", " ")), 1)
        self._lines = self._identified({number: line.split() for number, line in split if line.strip()}, encoding)

    def _identified(self, words: dict[int, list[str]], encoding: str) -> dict[int, _Line]:
        """Pair each line of the text with its record, if the document was exported by srldb."""
        path = self._text_file.with_suffix(SENTENCES)
        if not path.exists():
            self._unread.setdefault("no_ids", []).append(self._file)
            return {at: self._line({"tokens": each}, self._text_file, at) for at, each in words.items()}
        records = enumerate(_read(path, encoding).replace("\ufeff", "").split("\n"), 1)
        lines = [self._line(record, path, number) for number, record in records if record.strip()]
        advice = "The .txt file must stay as it was exported."
        for (number, found), line in zip(words.items(), lines, strict=False):
            if found != list(map(shown, line.sentence.forms)):
                raise FormatError(str(self._text_file), number, f"the words differ from those in {path.name}. {advice}")
        if len(lines) != len(words):
            cause = f"the file has {count_of(len(words), 'sentence')}, but {path.name} has {len(lines)}. {advice}"
            raise FormatError(str(self._text_file), None, cause)
        return dict(zip(words, lines, strict=True))

    @staticmethod
    def _line(record: str | dict[str, Any], file: Path, number: int) -> _Line:
        try:
            if not isinstance(value := json.loads(record) if isinstance(record, str) else record, dict):
                raise ValueError("each line must be one JSON object.")
            senses = value["senses"] if isinstance(value.get("senses"), list) else []
            return _Line(replace(unlabelled(value), layout=BRAT.name), is_unlabelled(value), senses)
        except (json.JSONDecodeError, RecursionError):
            raise FormatError(str(file), number, "this is not JSON. The file must stay as it was exported.") from None
        except ValueError as error:
            raise FormatError(str(file), number, str(error)) from None

    def sentences(self) -> Iterator[Sentence]:
        spans, events = self._annotations.spans, self._annotations.events
        for name, event in events.items():
            try:
                self._add(name, event)
            except FormatError as fault:
                self._mark_faulty(spans[event.trigger], fault)
        if not events and any(line.senses for line in self._lines.values()):
            self._unread.setdefault("emptied", []).append(self._file)
        linked = {name for each in events.values() for _, name in [("", each.trigger), *each.arguments]}
        for name in (each for each in spans if each not in linked):
            try:
                self._tokens(name)
                self._unread.setdefault("unlinked", []).append(f"{self._file}, line {spans[name].line}")
            except FormatError as fault:
                self._mark_faulty(spans[name], fault)
        for number in self._annotations.others:
            self._unread.setdefault("other", []).append(f"{self._file}, line {number}")
        return (self._sentence(number, line) for number, line in self._lines.items())

    def _mark_faulty(self, span: TextSpan, fault: FormatError) -> None:
        if not (number := self._offsets.line_of(span)):
            raise fault
        self._lines[number].fault = self._lines[number].fault or fault

    def _sentence(self, number: int, line: _Line) -> Sentence:
        sentence = replace(line.sentence, origin=Origin(str(self._text_file), number), fault=line.fault)
        if line.fault or (line.was_unlabelled and not line.propositions):
            return sentence
        try:
            return with_propositions(sentence, line.propositions)
        except ValueError as error:
            return replace(sentence, fault=FormatError(self._file, line.events[-1], str(error)))

    def _tokens(self, name: str) -> tuple[int, list[Span]]:
        span = self._annotations.spans[name]
        try:
            return self._offsets.tokens(span)
        except ValueError as error:
            raise FormatError(self._file, span.line, str(error)) from None

    def _add(self, name: str, event: Event) -> None:
        number, (extent, *further) = self._tokens(event.trigger)
        line, phrases = self._lines[number], [Phrase("C-V", None, span) for span in further]
        for label, target in self._arguments(event):
            place, pieces = self._tokens(target)
            if place != number:
                raise FormatError(self._file, event.line, f"the argument {target} is not in its predicate's sentence.")
            continued = label if label.startswith("C-") else f"C-{label}"
            phrases += [Phrase(continued if at else label, None, span) for at, span in enumerate(pieces)]
        line.propositions.append(Proposition(extent[0], self._sense(name, event, line), extent, phrases))
        line.events.append(event.line)

    def _arguments(self, event: Event) -> Iterator[tuple[str, str]]:
        """Yield each argument's label and the id of its span. In a folder from elsewhere, the role is the label."""
        roles = {role for role, _ in event.arguments}
        for role, target in event.arguments:
            nested = self._annotations.events.get(target)
            if not _GENERIC_ROLE.fullmatch(role):
                is_repeat = role[-1] in "23456789" and role[:-1] in roles
                yield role[:-1] if is_repeat else role, nested.trigger if nested else target
            elif nested:
                cause = f"the argument {target} is a predicate. Link to a span that has the argument's label."
                raise FormatError(self._file, event.line, cause)
            else:
                yield label_of(self._annotations.spans[target].type), target

    def _sense(self, name: str, event: Event, line: _Line) -> str | None:
        notes = self._annotations.notes
        if not (note := notes.get(name) or notes.get(event.trigger)):
            return None
        if note.text in line.senses:
            return note.text
        sense = f" {note.text}".partition(REMARK)[0].strip()
        if len(sense.split()) > 1:
            cause = f"a predicate's note must be its sense, not {sense[:60]!r}."
            raise FormatError(self._file, note.line, f"{cause} Put a remark after #, as in 'run.01 # or 02?'.")
        return sense
