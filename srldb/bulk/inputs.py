"""Splitting inputs into parts that a worker can read independently."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from .._util.errors import SrldbError
from .._util.files import PathLike
from .._util.printable import printable
from ..corpus.columns import in_batches
from ..corpus.rules import LABELS_ONLY
from ..corpus.sentence import Sentence
from ..formats.blocks import Block, display_name
from ..formats.detection import LOOKAHEAD
from ..formats.reader import Blocks, Reader, sentence_of
from ..models.request import Request
from ..text.documents import Paragraph, read_paragraphs
from ..text.line_inputs import LineInput, LineReader, sentences_of_inputs
from ..text.parser import Pipeline, load_pipeline
from ..text.splitter import Splitter
from ..text.tokenized import read_lines, sentence_of_line

log = logging.getLogger(__name__)

PART_TOKENS = 20_000  # each part has a fixed cost in queries; larger ones take more memory and are hardly quicker
# Characters of raw text allowed per token of PART_TOKENS. A word has about 5, but spaCy needs memory too.
_CHARACTER_BUDGET = 2
_JSON_DISCOUNT = 20  # this many characters that are only copied to the output count as one that is labelled


class File(NamedTuple):
    path: PathLike
    name: str  # relative to the input folder, or else the path as given
    in_folder: bool = False


class Piece(NamedTuple):
    sentences: Iterable[Sentence]  # read lazily, when a worker iterates over them
    tokens: int  # an estimate
    lines: Mapping[int, str] | None = None  # if each line is a separate input: its JSON, by line number


class Input(NamedTuple):
    layout: str
    request: Request  # with its defaults resolved by `Request.resolved`
    pieces: Iterator[Piece]


def files_of(paths: Sequence[PathLike], *, text: bool) -> list[File]:
    """List the input files. A folder is expanded recursively, in order of name, skipping hidden entries.

    Unless the input is `text`, a brat folder is one input.
    """
    files = []
    for path in paths:
        if path == "-" or not Path(path).is_dir():
            files.append(File(path, display_name(path)))
            continue
        top = Path(path).resolve().name if len(paths) > 1 else ""  # two folders may use the same names
        below = _files_below(Path(path), [Path(path).resolve()])
        found = [File(each, Path(top, each.relative_to(path)).as_posix(), True) for each in below]
        if not found:
            raise SrldbError(f"The folder {path} holds no file.")
        is_brat = not text and any(each.name.endswith(".ann") for each in found)
        files += [File(path, Path(path).resolve().name)] if is_brat else found
    return files


def _files_below(folder: Path, roots: list[Path]) -> Iterator[Path]:
    """Yield the files below a folder, following links to folders unless that would read files twice.

    `roots` are the folders that are being read.
    """
    for path in sorted(each for each in folder.iterdir() if not each.name.startswith(".")):
        if not path.is_dir():
            yield path
            continue
        if path.is_symlink():
            target = path.resolve()
            if any(target.is_relative_to(root) or root.is_relative_to(target) for root in roots):
                log.warning("Skipped the link %s: it leads to %s, which overlaps the rest of the input.", path, target)
                continue
            roots.append(target)
        yield from _files_below(path, roots)


@dataclass(frozen=True)
class _Paragraphs:
    paragraphs: list[Paragraph]
    splitter: Splitter | str  # the model's, or the name or folder of a spaCy pipeline

    def __iter__(self) -> Iterator[Sentence]:
        return _loaded(self.splitter).sentences(self.paragraphs)


@dataclass(frozen=True)
class _LineInputs:
    inputs: list[LineInput]
    splitter: Splitter | str

    def __iter__(self) -> Iterator[Sentence]:
        return sentences_of_inputs(self.inputs, _loaded(self.splitter))


def _loaded(splitter: Splitter | str) -> Splitter | Pipeline:
    return load_pipeline(splitter) if isinstance(splitter, str) else splitter


@dataclass(frozen=True)
class _Lines:
    lines: list[Paragraph]
    pipeline: str | None
    lenient: bool

    def __iter__(self) -> Iterator[Sentence]:
        sentences = [sentence_of_line(line, lenient=self.lenient) for line in self.lines]
        return load_pipeline(self.pipeline).parse_words(sentences) if self.pipeline else iter(sentences)


def corpus_file(file: File, reader: Reader, format: str | None, request: Request, needs_trees: bool) -> Input:
    layout, blocks = reader.blocks(file.path, format)
    seen, layer, marks = [], request.layer, layout.name
    if layout.name in LABELS_ONLY:  # records with only tokens mark no predicates, as plain CoNLL-U does not
        seen = list(islice(blocks, LOOKAHEAD))
        marks = layout.name if any(each.sentence and each.sentence.predicates for each in seen) else "conllu"
        layer = layer or "gold"
    while not layer and (block := next(blocks, None)):
        seen.append(block)
        sentence = sentence_of(block, layout, marks_only=True, lenient=reader.skip_invalid, needs_tree=needs_trees)
        layer = None if sentence.fault else sentence.default_layer
    batches = in_batches(chain(seen, blocks), PART_TOKENS, Block.size)
    with_tree = (layer or "gold") if needs_trees else None
    parts = (Blocks(each, layout, lenient=reader.skip_invalid, marks_only=True, layer=with_tree) for each in batches)
    pieces = (Piece(each, each.size()) for each in parts)
    return Input(layout.name, request.resolved(marks, layer or "gold"), pieces)


def text_file(file: File, encoding: str, splitter: Splitter | str, request: Request) -> Input:
    paragraphs = read_paragraphs(file.path, encoding, _document_name(file))
    return _text_input(paragraphs, partial(_Paragraphs, splitter=splitter), request)


def tokenized_file(file: File, encoding: str, pipeline: str | None, request: Request, *, lenient: bool) -> Input:
    """Open a file with one sentence on each line. Without a pipeline, its sentences have only words."""
    lines = read_lines(file.path, encoding, _document_name(file))
    return _text_input(lines, partial(_Lines, pipeline=pipeline, lenient=lenient), request)


def file_of_lines(file: File, reader: LineReader, splitter: Splitter | str, request: Request) -> Input:
    """Open a file in which each line is a separate input."""
    pieces = (
        Piece(
            _LineInputs(batch, splitter),
            sum(map(_characters, batch)) // _CHARACTER_BUDGET,
            {each.origin.line: each.as_json for each in batch},
        )
        for batch in in_batches(
            reader.read(file.path, _document_name(file)), PART_TOKENS * _CHARACTER_BUDGET, _characters
        )
    )
    return Input("conllu", request.resolved("conllu", "gold"), pieces)


def _characters(line: LineInput) -> int:
    return 1 + sum(len(each.text) for each in line.paragraphs) + len(line.as_json) // _JSON_DISCOUNT


def _document_name(file: File) -> str:
    # The name is written in a comment line, so it must be valid text on one line, which a file name may not be.
    return printable(os.fsencode(file.name).decode(errors="replace")).replace("\n", "\\n").replace("\t", "\\t")


def _text_input(
    paragraphs: Iterator[Paragraph], sentences_of: Callable[[list[Paragraph]], Iterable[Sentence]], request: Request
) -> Input:
    pieces = (
        Piece(sentences_of(batch), sum(len(each.text) for each in batch) // _CHARACTER_BUDGET)
        for batch in in_batches(paragraphs, PART_TOKENS * _CHARACTER_BUDGET, lambda each: len(each.text))
    )
    return Input("conllu", request.resolved("conllu", "gold"), pieces)


def stored_corpus(sentences: Iterator[Sentence], request: Request) -> Input:
    first = next(sentences)
    pieces = (Piece(batch, sum(map(len, batch))) for batch in in_batches(chain([first], sentences), PART_TOKENS))
    marks = "conllu" if first.layout in LABELS_ONLY and not first.annotated else first.layout
    return Input(first.layout, request.resolved(marks, first.default_layer), pieces)
