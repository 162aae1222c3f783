"""Files in which each line is a separate input: a text, or a JSON object with a text in one of its fields."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from .._util.errors import FormatError
from .._util.files import PathLike
from ..corpus.sentence import Origin, Sentence
from ..formats.blocks import UNDECODED, display_name, not_in
from .documents import Paragraph, numbered_lines, paragraphs
from .parser import Pipeline
from .splitter import Splitter
from .texts import UNKNOWN_SCRIPT, not_unicode
from .tokenized import placeholder

_KINDS = {
    type(None): "null",
    bool: "a boolean",
    float: "a number",
    str: "a string",
    list: "an array",
    dict: "an object",
}
_FIELDS_SHOWN = 8


class LineInput(NamedTuple):
    origin: Origin
    as_json: str  # what the output repeats: the line itself if it is JSON, so that no value in it can change
    paragraphs: Sequence[Paragraph] = ()  # of a document that is named after the file and the line
    fault: FormatError | None = None


@dataclass(frozen=True)
class LineReader:
    encoding: str
    field: str | None  # None if the whole line is the text
    splitter: Splitter | None  # the model's, unless spaCy will split the texts
    lenient: bool  # whether a bad line gets a `fault`, instead of raising it

    def read(self, path: PathLike, document: str) -> Iterator[LineInput]:
        """Yield an input for every line, including blank ones."""
        for number, line in numbered_lines(path, self.encoding):
            # A byte-order mark starts a later line where files were joined.
            text = line.lstrip("\ufeff").rstrip("\r\n")
            found = self._input(text, Origin(display_name(path), number), f"{document}:{number}")
            if found.fault and not self.lenient:
                raise found.fault
            yield found

    def _input(self, line: str, origin: Origin, document: str) -> LineInput:
        text, as_json = line, json.dumps(line, ensure_ascii=False)
        try:
            if UNDECODED.search(line):
                raise ValueError(not_in(self.encoding, line))
            if self.field is not None:
                if not line.strip():
                    return LineInput(origin, "null")
                value, as_json = _parsed(line), line.strip()
                text = _text_in(value, self.field, line)
            return LineInput(origin, as_json, self._paragraphs(text, document))
        except ValueError as error:
            return LineInput(origin, as_json, fault=FormatError(origin.file, origin.line, str(error)))

    def _paragraphs(self, text: str, document: str) -> list[Paragraph]:
        if cause := not_unicode(text):
            raise ValueError(f"the text {cause}")
        if "\0" in text:
            raise ValueError("the text has a NUL character, which no corpus can hold. Remove it.")
        found = list(paragraphs([text], document))
        if self.splitter and not all(self.splitter.words.segmenter.can_split(each.text) for each in found):
            raise ValueError(UNKNOWN_SCRIPT)
        return found


def _parsed(line: str) -> object:
    try:
        return json.loads(line, parse_int=float)  # numbers are not used, and `int` refuses very long ones
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise ValueError(f"this is not JSON ({cause} at column {error.colno}). {_advice(line)}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply.") from None


def _advice(line: str) -> str:
    conversion = " To convert an array of objects, use `jq -c '.[]'`." if line.lstrip().startswith("[") else ""
    return f"Each line must be one whole JSON object.{conversion}"


def _text_in(value: object, field: str, line: str) -> str:
    if not isinstance(value, dict):
        raise ValueError(f"this is {_KINDS[type(value)]}. {_advice(line)}")
    if field not in value:
        names = [repr(name[:40]) for name, text in value.items() if isinstance(text, str)][:_FIELDS_SHOWN]
        others = f" Its fields with text are {', '.join(names)}." if names else ""
        raise ValueError(f"the object has no field {field!r}.{others}")
    if not isinstance(text := value[field], str):
        raise ValueError(f"the field {field!r} must be a string, not {_KINDS[type(text)]}.")
    return text


def sentences_of_inputs(inputs: Sequence[LineInput], splitter: Splitter | Pipeline) -> Iterator[Sentence]:
    """Split the inputs in one batch. A sentence's `origin` is its input's line, and a bad line gets a placeholder."""
    split = splitter.sentences([paragraph for each in inputs for paragraph in each.paragraphs])
    by_document: dict[str | None, list[Sentence]] = {}
    for sentence in split:
        by_document.setdefault(sentence.document, []).append(sentence)
    for origin, _, its_paragraphs, fault in inputs:
        if fault:
            yield replace(placeholder(fault), origin=origin)
        for sentence in by_document.get(its_paragraphs[0].document, ()) if its_paragraphs else ():
            too_long = sentence.fault and FormatError(origin.file, origin.line, sentence.fault.cause)
            yield replace(sentence, origin=origin, fault=too_long)
