"""The bracket files that give a corpus of head labels its gold spans."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from .._util.errors import SrldbError
from .._util.files import PathLike
from .._util.plurals import count_of
from ..corpus.edits import with_snapshot
from ..corpus.rules import is_bracketed
from ..corpus.sentence import Argument, Sentence
from .blocks import display_name, is_bracket_file
from .pairing import Key, paired
from .reader import Reader, sentence_of
from .span_matching import matched

log = logging.getLogger(__name__)

# For each kind of difference between the files: what is counted, and the warning.
_WARNINGS = {
    "unpaired": (
        "sentence",
        "left {count} without spans, since {files} has no sentence with the same words or, if they are masked, with "
        "the same id and length. Such sentences take no part in span training or span scores.",
    ),
    "predicate": (
        "sentence",
        "{files} lacks a predicate of {count}. Such sentences take no part in span scores.",
    ),
    "no_bracket": (
        "argument",
        "{files} has no bracket for {count}. Such arguments keep their head labels, and do not count in span scores.",
    ),
    "no_head": (
        "bracket",
        "no head label matches {count} of {files}. Such brackets are left out, and do not count in span scores.",
    ),
    "label": (
        "bracket",
        "the label differs from the head's in {count} of {files}. The head's label is kept, also in span scores.",
    ),
}


class _Brackets(NamedTuple):
    """What is used of a bracket sentence."""

    key: Key
    arguments: Mapping[int, Sequence[Argument]] | None  # by predicate; None if the sentence is faulty
    extents: Mapping[int, tuple[int, int]]


@dataclass
class _Differences:
    """The count of each kind of difference, with the place of the first."""

    found: dict[str, tuple[str, int]] = field(default_factory=dict)

    def add(self, kind: str, sentence: Sentence, count: int = 1) -> None:
        if count:
            place, earlier = self.found.get(kind, (sentence.place, 0))
            self.found[kind] = place, earlier + count

    def warn(self, files: str) -> None:
        for kind, (place, count) in self.found.items():
            counted, message = _WARNINGS[kind]
            log.warning("%s: %s", place, message.format(count=count_of(count, counted), files=files))


def with_spans(sentences: Iterable[Sentence], paths: Sequence[PathLike], reader: Reader) -> Iterator[Sentence]:
    """Yield the sentences with the spans and extents that the bracket files, or folders of them, have for them."""
    brackets = [each for path in paths for file in _files(path, reader.encoding) for each in _read(file, reader)]
    heads = list(map(_with_head_labels, sentences))
    pairs = paired([each.key for each in brackets], [Key.of_words(each.sent_id, each.forms) for each in heads])
    partners, differences = {other: brackets[at] for at, other in pairs.items()}, _Differences()
    for at, sentence in enumerate(heads):
        yield with_snapshot(_joined(sentence, partners.get(at), differences))
    differences.warn(display_name(paths[0]) if len(paths) == 1 else "--spans")


def _files(path: PathLike, encoding: str) -> Sequence[PathLike]:
    """Return the path itself or, for a folder, the bracket files below it."""
    if path == "-" or not Path(path).is_dir():
        return [path]
    below = sorted(each for each in Path(path).rglob("*") if each.is_file())
    visible = (each for each in below if not any(name[0] == "." for name in each.relative_to(path).parts))
    if not (found := [each for each in visible if is_bracket_file(each, encoding)]):
        raise SrldbError(f"The folder {path} holds no conll2012 or conll05 file for --spans.")
    return found


def _read(path: PathLike, reader: Reader) -> Iterator[_Brackets]:
    layout, blocks = reader.detected(path)
    if not is_bracketed(layout.name):
        raise SrldbError(f"--spans takes a conll2012 or conll05 file, and {display_name(path)} is {layout.format}.")
    for block in blocks:
        sentence = sentence_of(block, layout, marks_only=False, lenient=reader.skip_invalid)
        if sentence.fault:
            log.warning("Left out the spans of a sentence: %s", sentence.fault)
        arguments = None if sentence.fault else {each.token: each.arguments for each in sentence.predicates}
        yield _Brackets(Key.of_words(sentence.sent_id, sentence.forms), arguments, sentence.extents)


def _with_head_labels(sentence: Sentence) -> Sentence:
    if is_bracketed(sentence.layout) or sentence.layout.startswith("conllu"):
        raise SrldbError(
            f"{sentence.place}: --spans adds spans to head labels, and this file has none. "
            "To join brackets to trees, use `srldb import BRACKETS --syntax UD_FILE`."
        )
    return sentence


def _joined(sentence: Sentence, partner: _Brackets | None, differences: _Differences) -> Sentence:
    if not partner or partner.arguments is None:
        differences.add("unpaired", sentence)
        predicates = [each._replace(arguments=matched(each.arguments, ()).arguments) for each in sentence.predicates]
        return replace(sentence, predicates=predicates, joined_spans=False)
    brackets, predicates, is_complete = dict(partner.arguments), [], True
    extents = {each.token: partner.extents[each.token] for each in sentence.predicates if each.token in partner.extents}
    for predicate in sentence.predicates:
        result = matched(predicate.arguments, brackets.get(predicate.token, ()))
        predicates.append(predicate._replace(arguments=result.arguments))
        if brackets.pop(predicate.token, None) is None:
            is_complete = False
            continue
        # A particle may be C-V among the head labels, and a part of V in the brackets.
        differences.add("no_bracket", sentence, sum(not each.span and each.label != "C-V" for each in result.arguments))
        differences.add("no_head", sentence, result.unused)
        differences.add("label", sentence, result.relabelled)
    differences.add("no_head", sentence, sum(map(len, brackets.values())))
    differences.add("predicate", sentence, not is_complete)
    return replace(sentence, predicates=predicates, extents=extents, joined_spans=is_complete)
