"""Staging the sentences of files. Any process can read a batch and turn it into rows."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from .._util.arrays import Mask
from .._util.errors import FormatError, SrldbError
from .._util.files import PathLike
from ..corpus.edits import checked
from ..corpus.rules import LABELS_ONLY
from ..corpus.sentence import Sentence
from ..formats.cells import CellTable, Plain, plain_cells
from ..formats.detection import LAYOUTS
from ..formats.losses import Losses
from ..formats.oddities import Oddities
from ..formats.reader import Blocks, Reader
from . import cell_staging
from .staging import CorpusFormat, StagedBatch

BATCH_ROWS = 10_000
_MIN_COLUMN_ROWS = 1_000  # fewer are quicker to read as sentences


class FilePart(NamedTuple):
    """A batch of a file, or else the end of the file, which may be an error."""

    path: PathLike
    blocks: Blocks | None = None
    error: SrldbError | None = None

    def size(self) -> int:
        return self.blocks.size() if self.blocks else 0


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
    staged, reports = list[StagedBatch](), []
    waiting: list[Sentence] = []  # those of small files, which are staged together
    for path, blocks, error in group:
        if error:
            raise error
        if not blocks:
            reports.append(ReadReport(path, True, [], Oddities()))
        elif plain := _plain_cells(blocks):
            others = list(blocks.only(~plain.is_plain))
            faults = (each.fault for each in others)
            all_faults = [None if is_plain else next(faults) for is_plain in plain.is_plain.tolist()]
            reports.append(ReadReport(path, False, all_faults, _oddities(others)))
            order = plain.is_plain[[not fault for fault in all_faults]]
            together = _staged_together(blocks.only(plain.is_plain), plain.cells, _valid(others), order)
            staged, waiting = [*staged, *_staged(waiting), together], []
        else:
            sentences = list(blocks)
            reports.append(ReadReport(path, False, [each.fault for each in sentences], _oddities(sentences)))
            waiting += _valid(sentences)
    return [*staged, *_staged(waiting)], reports


def _plain_cells(blocks: Blocks) -> Plain | None:
    return plain_cells(blocks) if blocks.needs_tree and blocks.size() >= _MIN_COLUMN_ROWS else None


def _valid(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [checked(each) if each.layout in LABELS_ONLY else each for each in sentences if not each.fault]


def _oddities(sentences: Sequence[Sentence]) -> Oddities:
    oddities = Oddities()
    for each in sentences:
        oddities.add(each)
    return oddities


def _staged(sentences: Sequence[Sentence]) -> list[StagedBatch]:
    # Sentences that cannot share a corpus go into separate batches, so that the one unlike the corpus's first is named.
    runs = [list(run) for _, run in groupby(sentences, lambda each: (each.layout, each.written_layer.has_tree))]
    return [StagedBatch.of(run, CorpusFormat(run[0], LAYOUTS[run[0].layout])) for run in runs]


def _staged_together(plain: Blocks, cells: CellTable, others: Sequence[Sentence], is_plain: Mask) -> StagedBatch:
    """Stage the plain sentences and the others of one part. `is_plain` gives their order."""
    format = CorpusFormat(next(iter(plain)) if is_plain[0] else others[0], plain.layout)
    tables = cell_staging.tables_of(plain, cells)
    if not others:
        return StagedBatch(format, tables, Losses())
    rest = StagedBatch.of(others, format)
    for name in tables:
        both = pa.concat_tables([_placed(tables[name], is_plain), _placed(rest.tables[name], ~is_plain)])
        tables[name] = both.take(np.argsort(both["sentence"].to_numpy(), kind="stable"))
    return rest._replace(tables=tables)


def _placed(table: pa.Table, places: Mask) -> pa.Table:
    """Renumber a table's sentences, so that they take these places among others."""
    numbers = np.flatnonzero(places)[table["sentence"].to_numpy() - 1] + 1
    return table.set_column(0, table.field(0), pa.array(numbers, table.field(0).type))
