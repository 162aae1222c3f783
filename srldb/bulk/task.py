"""What a worker does: read, label and render some parts of the inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby, islice, pairwise
from typing import NamedTuple

import numpy as np

from .._util.errors import FormatError, SrldbError
from ..corpus.columns import Semantics, Syntax
from ..corpus.sentence import Sentence
from ..formats.conll09 import as_submission
from ..formats.oddities import Oddities
from ..formats.reader import Blocks
from ..formats.sheet import Sheet
from ..formats.writer import Rendered, Target
from ..models.input_check import Tags, tags_of
from ..models.labeller import Labeller
from ..models.model import Model
from ..models.request import Request
from ..systems.protocol import Labelling
from .inputs import Piece


class Part(NamedTuple):
    """Consecutive sentences of one input."""

    input: int
    piece: Piece
    is_last: bool
    request: Request
    target: Target | None


@dataclass
class Counts:
    sentences: int = 0
    predicates: int = 0
    arguments: int = 0
    skipped: int = 0  # faulty sentences, which are not among the labelled ones

    def add(self, other: "Counts") -> None:
        self.sentences += other.sentences
        self.predicates += other.predicates
        self.arguments += other.arguments
        self.skipped += other.skipped


@dataclass
class Done:
    """The result of labelling one part."""

    input: int
    is_last: bool
    target: Target | None
    counts: Counts = field(default_factory=Counts)
    # Each with its sentence's number in the part, or None if each line is an input, which the fault names.
    faults: list[tuple[int | None, FormatError]] = field(default_factory=list)
    oddities: Oddities = field(default_factory=Oddities)
    tags: Tags = field(default_factory=dict)
    rendered: Rendered | None = None
    sentences: list[Sentence] = field(default_factory=list)


class _Read(NamedTuple):
    """A part that has been read: its plain sentences as columns, if the output needs no more, and the others."""

    part: Part
    sheet: Sheet | None
    sentences: list[Sentence]


@dataclass(frozen=True)
class Task:
    """The parts that a worker labels in one call. Short inputs share a task, since each batch has a fixed cost."""

    parts: list[Part]
    submission: bool
    keep_sentences: bool
    failure: SrldbError | None = None  # the error in the input that follows these parts, if any

    def __call__(self, model: Model, threads: int) -> tuple[list[Done], SrldbError | None]:
        """Label the parts, and return their results with any error.

        An input that cannot be read ends the task, but the results of the parts before it are still returned.
        """
        read, failure = [], self.failure
        try:
            for part in self.parts:
                read.append(self._read(part, model))
        except SrldbError as error:
            failure = error
        done: list[Done] = []
        for request, group in groupby(read, lambda each: each.part.request):
            done += self._labelled(model, request, list(group), threads)
        return done, failure

    def may_use_columns(self, model: Model) -> bool:
        """Return whether all parts can go from reader to writer in columns, as far as their sentences are plain."""
        return all(self._blocks_for_sheet(part, model) for part in self.parts)

    def _blocks_for_sheet(self, part: Part, model: Model) -> Blocks | None:
        given, request = part.piece.sentences, part.request
        adds_syntax = not {"tags", "trees"}.isdisjoint(model.system.gives)
        needs_sentences = self.keep_sentences or self.submission or request.verbs_only or adds_syntax
        if needs_sentences or not (part.target and isinstance(given, Blocks)):
            return None
        return given if Sheet.suits(given, part.target.name, find=request.predicates == "find") else None

    def _read(self, part: Part, model: Model) -> _Read:
        if (blocks := self._blocks_for_sheet(part, model)) and (sheet := Sheet.of(blocks)):
            return _Read(part, sheet, list(blocks.only(~sheet.is_plain)))
        return _Read(part, None, list(part.piece.sentences))

    def _labelled(self, model: Model, request: Request, read: list[_Read], threads: int) -> Iterator[Done]:
        sheets, sentences = [each.sheet for each in read if each.sheet], [s for each in read for s in each.sentences]
        if sheets:
            of_sheets, labelled, tags = _label_together(model.labeller, sheets, sentences, request, threads)
        else:
            of_sheets, (labelled, tags) = [], model.labeller.label_sentences(sentences, request, threads)
        remaining = iter(labelled)
        for part, sheet, given in read:
            done = Done(part.input, part.is_last, part.target, tags=tags)
            tags = {}  # the tags of the whole batch are returned with its first part
            numbers = (np.flatnonzero(~sheet.is_plain) + 1).tolist() if sheet else range(1, len(given) + 1)
            self._add_sentences(done, part, list(islice(remaining, len(given))), numbers)
            if sheet:
                _add_sheet(done, sheet, of_sheets.pop(0))
            yield done

    def _add_sentences(self, done: Done, part: Part, sentences: list[Sentence], numbers: Sequence[int]) -> None:
        for number, sentence in zip(numbers, sentences, strict=True):
            done.oddities.add(sentence)
            if sentence.fault:
                done.faults.append((None if part.piece.lines else number, sentence.fault))
        predicates = [each for sentence in sentences for each in sentence.predicates]
        arguments = sum(len(each.arguments) for each in predicates)
        done.counts = Counts(len(sentences) - len(done.faults), len(predicates), arguments, len(done.faults))
        if self.keep_sentences:
            done.sentences = [each for each in sentences if not each.fault]
        if self.submission:
            sentences = [as_submission(each, part.request.layer or "gold") for each in sentences]
        done.rendered = part.target.render(sentences, part.piece.lines) if part.target else None


def _label_together(
    labeller: Labeller, sheets: list[Sheet], sentences: list[Sentence], request: Request, threads: int
) -> tuple[list[Semantics], list[Sentence], Tags]:
    """Label sheets and sentences in one call, since each call has a fixed cost."""
    syntax, marked = labeller.syntax_and_marks(sentences, request)
    parts = [*((each.syntax, each.marked) for each in sheets), (syntax, marked)]
    whole, starts = Syntax.concatenate([each for each, _ in parts]), [0, *accumulate(len(each) for each, _ in parts)]
    all_marked = np.concatenate([marks + start for (_, marks), start in zip(parts, starts, strict=False)])
    semantics = labeller.label_columns(whole, all_marked, request, threads).semantics
    *of_sheets, of_sentences = (semantics.within(*bounds) for bounds in pairwise(starts))
    return of_sheets, labeller.with_labels(sentences, syntax, Labelling(of_sentences), request), tags_of(whole)


def _add_sheet(done: Done, sheet: Sheet, semantics: Semantics) -> None:
    """Put the plain sentences in their places among those that are rendered already."""
    assert done.rendered
    plain, others = iter(sheet.texts(semantics)), iter(done.rendered.content)
    texts = [next(plain if is_plain else others) for is_plain in sheet.is_plain.tolist()]
    done.rendered = Rendered(texts, len(texts), done.rendered.losses)
    arguments = sum(label.count("|") + 1 for label in semantics.label)
    done.counts.add(Counts(len(sheet.syntax.lengths), len(semantics.predicate), arguments))
