"""Importing corpus files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path

from .._util.errors import SrldbError
from .._util.files import PathLike, without_gz
from .._util.plurals import count_of
from .._util.printable import printable
from .._util.progress import Progress, counted
from ..corpus.sentence import Sentence
from ..formats.oddities import Oddities
from ..formats.reader import LeftOut, Paths, Reader, listed
from ..formats.span_files import with_spans
from ..parallel.workers import executor_for, job_count
from ..store import file_staging
from ..store.file_staging import ReadReport
from ..store.staging import Staged, StagedBatch
from .workspace import Workspace

_READING = "Reading sentences"
_FEW_TASKS = 8  # this many take less time in this process than starting workers does
_MAX_JOBS = 8  # one process splits the files, and cannot keep more workers busy


def name_of(path: PathLike) -> str:
    """Return the default name for the content of a file: its stem, ignoring .gz."""
    if path == "-":
        raise SrldbError("Standard input has no file name to use as a name. Give one with --name.")
    return without_gz(path).stem


def read_files(
    workspace: Workspace, paths: Sequence[PathLike], reader: Reader, format: str | None, spans: Paths | None
) -> Iterator[Sentence]:
    """Return the sentences of files, with the spans of any bracket files."""
    sentences: Iterable[Sentence] = chain.from_iterable(reader.valid(path, format) for path in paths)
    if span_paths := listed(spans):
        sentences = with_spans(sentences, span_paths, reader)
    return iter(counted(sentences, _READING, workspace.progress))


def describe_files(paths: Sequence[PathLike]) -> str:
    if not paths:
        raise SrldbError("There is no file to import.")
    first = "standard input" if paths[0] == "-" else printable(Path(paths[0]).name or str(paths[0]))
    return first if len(paths) == 1 else f"{first} and {count_of(len(paths) - 1, 'more file')}"


def staged_files(
    workspace: Workspace, paths: Sequence[PathLike], reader: Reader, format: str | None, jobs: int | None
) -> Staged:
    """Stage files as one corpus, in several processes if they are large."""
    tasks = (partial(file_staging.stage, each) for each in file_staging.parts(paths, reader, format))
    first = list(islice(tasks, _FEW_TASKS + 1))
    jobs = min(job_count(jobs), _MAX_JOBS if len(first) > _FEW_TASKS else 1)
    calls = chain(iter(first), tasks)
    del first  # so that these batches are freed once they are staged
    with (
        workspace.database.creating_meanwhile() if jobs > 1 else nullcontext(),
        executor_for(jobs, short_calls=True) as executor,
    ):
        return Staged.joining(_reported(executor.map(calls), workspace.progress))


def _reported(
    results: Iterable[tuple[list[StagedBatch], list[ReadReport]]], progress: Progress
) -> Iterator[StagedBatch]:
    left_out, oddities, done = LeftOut(), Oddities(), 0
    for batches, reports in results:
        for part in reports:
            for fault in part.faults:
                left_out.add(fault)
            oddities.update(part.oddities)
            done += part.faults.count(None)
            if part.is_end:
                oddities.warn()
                left_out.warn(part.path)
                left_out, oddities = LeftOut(), Oddities()
        progress(_READING, done, None)
        yield from batches
    progress(_READING, done, done)
