"""Importing corpus files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from .._util.errors import SrldbError
from .._util.files import PathLike, without_gz
from .._util.plurals import count_of
from .._util.printable import printable
from .._util.progress import Progress, counted
from ..corpus.sentence import Sentence
from ..formats.oddities import Oddities
from ..formats.reader import LeftOut, Reader
from ..formats.span_files import with_spans
from ..parallel.workers import executor_for, job_count
from ..store import file_staging
from ..store.corpora import Corpus
from ..store.file_staging import ReadReport
from ..store.notes import Note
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


class Files(NamedTuple):
    """What to import, and how to read it."""

    paths: Sequence[PathLike]
    reader: Reader
    format: str | None
    spans: Sequence[PathLike]

    def describe(self) -> str:
        path = self.paths[0]
        first = "standard input" if path == "-" else printable(Path(path).name or str(path))
        return first if len(self.paths) == 1 else f"{first} and {count_of(len(self.paths) - 1, 'more file')}"

    def sentences(self, progress: Progress) -> Iterator[Sentence]:
        sentences: Iterable[Sentence] = chain.from_iterable(self.reader.valid(path, self.format) for path in self.paths)
        if self.spans:
            sentences = with_spans(sentences, self.spans, self.reader)
        return iter(counted(sentences, _READING, progress))


@dataclass(frozen=True)
class Mode:
    """What to do if the corpus exists already."""

    replace: bool
    append: bool
    update: bool
    checked: bool
    based_on: int | None

    def __post_init__(self) -> None:
        if self.replace + self.append + self.update > 1:
            raise SrldbError("Choose one of --replace, --append and --update.")
        if self.checked and not self.update:
            raise SrldbError("--checked goes with --update. The labels of any other import count as checked anyway.")
        if self.based_on is not None and not self.update:
            raise SrldbError("--based-on goes with --update.")


def import_files(
    workspace: Workspace, files: Files, name: str | None, mode: Mode, note: Note, language: str | None, jobs: int | None
) -> Corpus:
    if not files.paths:
        raise SrldbError("There is no file to import.")
    name = name_of(files.paths[0]) if name is None else name
    note = note.or_else(f"{'Update from' if mode.update else 'Append' if mode.append else 'Import'} {files.describe()}")
    staged = None if files.spans or mode.append or mode.update else _staged(workspace, files, name, jobs)
    from . import corpora, updating  # only now, so that the workers need not wait for SQLAlchemy to be imported

    if staged:
        return corpora.put(workspace, staged, name, note, language=language, replace=mode.replace)
    sentences = files.sentences(workspace.progress)
    if mode.update:
        return updating.update(
            workspace, name, sentences, note, checked=mode.checked, based_on=mode.based_on, language=language
        )
    return corpora.add(
        workspace, sentences, name, language=language, replace=mode.replace, append=mode.append, **asdict(note)
    )


def _staged(workspace: Workspace, files: Files, name: str, jobs: int | None) -> Staged:
    """Stage files as one corpus, in several processes if they are large."""
    workspace.check_can_store(name)
    tasks = (partial(file_staging.stage, each) for each in file_staging.parts(files.paths, files.reader, files.format))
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
