"""A labelling job, which sends parts of the input to workers and writes their results in order."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice

from .._util.errors import SrldbError
from .._util.progress import Progress
from ..corpus.sentence import Sentence
from ..formats.oddities import Oddities
from ..models.model import Model
from ..models.request import Request
from ..parallel.executor import Executor, InProcess, Threads
from ..parallel.processes import Processes
from ..systems.protocol import UsesThreads
from . import inputs
from .inputs import Input, Piece
from .outputs import OneOutput
from .task import Counts, Done, Part, Task

log = logging.getLogger(__name__)

_TASK = "Labelling sentences"
_FEW_TASKS = 3  # this many tasks take less time in this process than starting workers does
_THREADS = 2  # work in columns is mostly native code, so up to this many threads are quicker than processes


@dataclass
class Job:
    model: Model
    inputs: Sequence[Callable[[], Input]]
    output: OneOutput
    progress: Progress
    announce: bool  # whether to tell the user how the predicates are chosen
    submission: bool
    keep_sentences: bool
    counts: Counts = field(default_factory=Counts)
    resumed: int = 0  # inputs that an earlier run had finished
    _requests: dict[str, Request] = field(default_factory=dict)

    def run(self, executor: Executor) -> Iterator[Sentence]:
        """Run the job as the iterator is consumed.

        The labelled sentences are yielded only if `keep_sentences` is set.
        """
        self.model.labeller.warn_of_protocol()
        check, oddities, number = self.model.labeller.input_check(), Oddities(), 0
        with self.output:
            for done in self._results(executor):
                for within, fault in done.faults:
                    log.warning("%s labelled: %s", f"Sentence {number + within} is not" if within else "Not", fault)
                check.add(done.tags)
                oddities.update(done.oddities)
                self.output.add(done)
                self.counts.add(done.counts)
                number += done.counts.sentences + done.counts.skipped
                if done.is_last:
                    oddities.warn()
                    oddities, number = Oddities(), 0
                if len(self.inputs) > 1:
                    self.progress(f"{_TASK}: {self.counts.sentences:,}", done.input, len(self.inputs))
                else:
                    self.progress(_TASK, self.counts.sentences, None)
                yield from done.sentences
        self.progress(_TASK, 1, 1)
        if self.counts.sentences and not self.counts.predicates and "given" in self._requests:
            self._requests["given"].warn_of_no_marks()

    def _results(self, executor: Executor) -> Iterator[Done]:
        tasks, threads, system = self._tasks(), 1, self.model.system
        first = list(islice(tasks, _FEW_TASKS + 1))
        if isinstance(executor, Processes):
            has_threads = isinstance(system, UsesThreads) and executor.size <= system.useful_threads
            suits_threads = executor.size <= _THREADS and all(task.may_use_columns(self.model) for task in first)
            if suits_threads and len(first) > 1 and not has_threads:
                executor = Threads(executor.size)
            elif has_threads or len(first) <= _FEW_TASKS:
                executor, threads = InProcess(), executor.size
        tasks = chain(iter(first), tasks)
        del first  # so that the first tasks are also freed once they are done
        with executor.sharing(self.model) as model:
            for done, failure in executor.map(partial(task, model, threads) for task in tasks):
                yield from done
                if failure:
                    raise failure

    def _tasks(self) -> Iterator[Task]:
        parts, tokens, failure = list[Part](), 0, None
        try:
            for part in self._parts():
                parts.append(part)
                tokens += part.piece.tokens + 1
                if tokens >= inputs.PART_TOKENS:
                    yield Task(parts, self.submission, self.keep_sentences)
                    parts, tokens = [], 0
        except SrldbError as error:  # raised later, so that the inputs before a faulty one are still labelled
            failure = error
        if parts or failure:
            yield Task(parts, self.submission, self.keep_sentences, failure)

    def _parts(self) -> Iterator[Part]:
        for number, open_input in enumerate(self.inputs):
            if (earlier := self.output.finished(number)) and not self.keep_sentences:
                self.counts.add(earlier)
                self.resumed += 1
                continue
            layout, request, pieces = open_input()
            if self.announce and request.predicates not in self._requests:
                request.announce()
            self._requests[request.predicates] = request
            target = self.output.target(layout)
            target = target and target._replace(submission=self.submission)
            request = replace(request, phrases=not target or target.holds_spans or self.keep_sentences)
            piece = next(pieces, Piece([], 0))
            for following in pieces:
                yield Part(number, piece, False, request, target)
                piece = following
            yield Part(number, piece, True, request, target)
