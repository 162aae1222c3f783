"""What a worker does: read, label and render some parts of the inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import NamedTuple

from .._util.errors import FormatError, SrldbError
from ..corpus.sentence import Sentence
from ..formats.conll09 import as_submission
from ..formats.oddities import Oddities
from ..formats.writer import Rendered, Target
from ..models.input_check import Tags
from ..models.model import Model
from ..models.request import Request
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
                read.append((part, list(part.piece.sentences)))
        except SrldbError as error:
            failure = error
        done: list[Done] = []
        for request, group in groupby(read, lambda each: each[0].request):
            done += self._labelled(model, request, list(group), threads)
        return done, failure

    def _labelled(
        self, model: Model, request: Request, read: list[tuple[Part, list[Sentence]]], threads: int
    ) -> Iterator[Done]:
        labelled, tags = model.labeller.label_sentences(
            [each for _, part_sentences in read for each in part_sentences], request, threads
        )
        remaining = iter(labelled)
        for part, given in read:
            sentences = list(islice(remaining, len(given)))
            done = Done(part.input, part.is_last, part.target, tags=tags)
            tags = {}  # the tags of the whole batch are returned with its first part
            for number, sentence in enumerate(sentences, 1):
                done.oddities.add(sentence)
                if sentence.fault:
                    done.faults.append((None if part.piece.lines else number, sentence.fault))
            predicates = [each for sentence in sentences for each in sentence.predicates]
            arguments = sum(len(each.arguments) for each in predicates)
            done.counts = Counts(len(sentences) - len(done.faults), len(predicates), arguments, len(done.faults))
            if self.keep_sentences:
                done.sentences = [each for each in sentences if not each.fault]
            if self.submission:
                sentences = [as_submission(each, request.layer or "gold") for each in sentences]
            done.rendered = part.target.render(sentences, part.piece.lines) if part.target else None
            yield done
