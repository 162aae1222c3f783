"""Staging the sentences of files. Any process can read a batch and turn it into rows."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from .._util.errors import FormatError, SrldbError
from .._util.files import PathLike
from ..corpus.edits import checked
from ..corpus.rules import LABELS_ONLY
from ..corpus.sentence import Sentence
from ..formats.detection import LAYOUTS
from ..formats.oddities import Oddities
from ..formats.reader import Blocks, Reader
from .staging import CorpusFormat, StagedBatch

BATCH_ROWS = 10_000


class FilePart(NamedTuple):
    """A batch of a file, or else the end of the file, which may be an error."""

    path: PathLike
    blocks: Blocks | None = None
    error: SrldbError | None = None

    def size(self) -> int:
        return sum(each.size() for each in self.blocks.blocks) if self.blocks else 0


class ReadReport(NamedTuple):
    """What there is to report of a part."""

    path: PathLike
    is_end: bool
    faults: list[FormatError | None]  # of each sentence
    oddities: Oddities


def parts(paths: Sequence[PathLike], reader: Reader, format: str | None) -> Iterator[list[FilePart]]:
    """Yield the parts of files in groups of about one batch. Small files share a group, as staging has a fixed cost."""
    group: list[FilePart] = []
    rows = 0
    for part in _parts(paths, reader, format):
        group.append(part)
        if (rows := rows + part.size()) > BATCH_ROWS // 2:
            yield group
            group, rows = [], 0
    yield group


def _parts(paths: Sequence[PathLike], reader: Reader, format: str | None) -> Iterator[FilePart]:
    for path in paths:
        try:
            yield from (FilePart(path, blocks) for blocks in reader.batches(path, format, BATCH_ROWS))
        except SrldbError as error:  # raised in its turn, so that the first fault of a file is the one reported
            yield FilePart(path, error=error)
            return
        yield FilePart(path)


def stage(group: Sequence[FilePart]) -> tuple[list[StagedBatch], list[ReadReport]]:
    valid: list[Sentence] = []
    reports = []
    for path, blocks, error in group:
        if error:
            raise error
        sentences, oddities = list(blocks or ()), Oddities()
        for each in sentences:
            if not each.fault:
                oddities.add(each)
                valid.append(checked(each) if each.layout in LABELS_ONLY else each)
        reports.append(ReadReport(path, not blocks, [each.fault for each in sentences], oddities))
    # Sentences that cannot share a corpus go into separate batches, so that the one unlike the corpus's first is named.
    runs = [list(run) for _, run in groupby(valid, lambda each: (each.layout, each.written_layer.has_tree))]
    return [StagedBatch.of(run, CorpusFormat(run[0], LAYOUTS[run[0].layout])) for run in runs], reports
