"""Staging the sentences of files. Any process can read a batch and turn it into rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from .._util.errors import FormatError, SrldbError
from .._util.files import PathLike
from ..corpus.edits import checked
from ..corpus.rules import LABELS_ONLY
from ..corpus.sentence import Sentence
from ..formats.oddities import Oddities
from ..formats.reader import Blocks, Reader
from .staging import Form, StagedBatch

BATCH_ROWS = 10_000


def as_imported(sentence: Sentence) -> Sentence:
    """Imported labels count as checked, whatever their file says."""
    return replace(sentence, provenance=None) if sentence.provenance else sentence


class Read(NamedTuple):
    batch: StagedBatch | None  # None if every sentence is faulty
    faults: list[FormatError | None]  # of each sentence
    oddities: Oddities


@dataclass(frozen=True)
class Task:
    """A batch of a file, or else the end of the file, which may be an error."""

    path: PathLike
    blocks: Blocks | None = None
    error: SrldbError | None = None

    def __call__(self) -> tuple[PathLike, Read | None]:
        if self.error:
            raise self.error
        if not self.blocks:
            return self.path, None
        sentences, oddities = list(self.blocks), Oddities()
        valid = [each for each in sentences if not each.fault]
        for each in valid:
            oddities.add(each)
        if self.blocks.layout.name in LABELS_ONLY:
            valid = [checked(as_imported(each)) for each in valid]
        batch = StagedBatch.of(valid, Form(valid[0], self.blocks.layout)) if valid else None
        return self.path, Read(batch, [each.fault for each in sentences], oddities)


def tasks(paths: Sequence[PathLike], reader: Reader, format: str | None) -> Iterator[Task]:
    for path in paths:
        try:
            yield from (Task(path, blocks) for blocks in reader.batches(path, format, BATCH_ROWS))
        except SrldbError as error:  # raised in its turn, so that the first fault of a file is the one reported
            yield Task(path, error=error)
            return
        yield Task(path)
