"""Data that is written once and read in batches, and that moves to a temporary file when it grows large."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import IO, Generic, TypeVar

import numpy as np
import pyarrow as pa

T = TypeVar("T")

_IN_MEMORY = 24 * 2**20  # bytes
_OPTIONS = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)


class Spool:
    """Tables with one schema. The first are kept as they are, and the others are compressed into a file."""

    def __init__(self) -> None:
        self._kept, self._bytes, self._sizes = list[pa.Table](), 0, list[int]()

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the spool
        weakref.finalize(self, file.close)
        return file

    def append(self, table: pa.Table) -> None:
        self._bytes += table.get_total_buffer_size()
        if self._bytes <= _IN_MEMORY:
            self._kept.append(table.take(np.arange(len(table))))  # a copy, as a view would keep a larger buffer alive
            return
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema, options=_OPTIONS) as writer:
            writer.write_table(table)
        self._file.seek(sum(self._sizes))
        self._sizes.append(self._file.write(sink.getvalue()))

    def __iter__(self) -> Iterator[pa.Table]:
        yield from self._kept
        start = 0
        for size in self._sizes:
            self._file.seek(start)
            yield pa.ipc.open_stream(self._file.read(size)).read_all()
            start += size


class ObjectSpool(Generic[T]):
    """A stream of objects that can be read more than once."""

    def __init__(self, batches: Iterable[list[T]]) -> None:
        self._spool, self._length = Spool(), 0
        for batch in batches:
            self._spool.append(pa.table({"pickle": [pickle.dumps(batch)]}))
            self._length += len(batch)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        for table in self._spool:
            yield from pickle.loads(table["pickle"][0].as_py())
