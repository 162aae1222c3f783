"""The values of one template over many rows, as integer codes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._util.arrays import Ints, offsets_of, ranges
from .._util.errors import SrldbError

MAX_TEXT = 2**31 - 2  # bytes in one of Arrow's arrays of strings


def too_much_text() -> SrldbError:
    return SrldbError(
        "A template's values take more than 2 GB, which is the limit. Split the longest sentences, shorten the longest "
        "words and tags, or use a template with shorter values."
    )


@dataclass(frozen=True)
class Column:
    """A dictionary-encoded column, in which `codes` are indexes into the distinct `values`.

    NULL ("no such token") is a value like any other. A set-valued template has several codes per row, delimited by
    `offsets`. If `by_child` is true, a row has one code for each child of the predicate.
    """

    values: pa.Array
    codes: Ints
    offsets: Ints | None = None
    by_child: bool = False

    @classmethod
    def encode(cls, array: pa.Array, *, sort: bool = True) -> "Column":
        """Encode an array of strings, or of lists of strings.

        Training needs the values sorted in order to be reproducible.
        """
        offsets = None
        if pa.types.is_list(array.type):
            offsets = offsets_of(pc.list_value_length(array).fill_null(0).to_numpy())
            array = array.flatten()
        encoded = array.dictionary_encode(null_encoding="encode")
        if not sort:
            return cls(encoded.dictionary, encoded.indices.to_numpy(), offsets)
        values = encoded.dictionary.sort()
        return cls(values, positions_in(values, encoded.dictionary)[encoded.indices.to_numpy()], offsets)

    @classmethod
    def concatenate(cls, columns: Sequence["Column"]) -> "Column":
        """Join the rows of several columns into one column with sorted values."""
        if sum(pc.sum(pc.binary_length(column.values)).as_py() or 0 for column in columns) > MAX_TEXT:
            raise too_much_text()
        merged = cls.encode(pa.concat_arrays([column.values for column in columns]))
        starts = offsets_of(np.array([len(column.values) for column in columns]))
        codes = [merged.codes[start + column.codes] for start, column in zip(starts, columns, strict=False)]
        lengths = [np.diff(column.offsets) for column in columns if column.offsets is not None]
        return cls(merged.values, np.concatenate(codes), offsets_of(np.concatenate(lengths)) if lengths else None)

    def take(self, rows: Ints) -> "Column":
        if self.offsets is None:
            return Column(self.values, self.codes.take(rows))
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        return Column(self.values, self.codes[ranges(starts, lengths)], offsets_of(lengths), self.by_child)

    def compacted(self) -> "Column":
        """Return the column without the values that no row has."""
        used = np.zeros(len(self.values), dtype=bool)
        used[self.codes] = True
        if used.all():
            return self
        return replace(self, values=self.values.filter(used), codes=(used.cumsum(dtype=np.int32) - 1)[self.codes])

    def strings(self) -> pa.Array:
        return self.values.take(self.codes)


class Source(NamedTuple):
    """A number of rows, and a function that returns a template's column for those rows."""

    size: int
    column: Callable[[str], Column]


def positions_in(values: pa.Array, wanted: pa.Array, missing: int = -1) -> Ints:
    """Return the index of each `wanted` string in `values`, or `missing` if it is absent."""
    positions: Ints = pc.index_in(wanted, value_set=values).fill_null(missing).to_numpy()
    return positions
