"""The values of one template over many rows, as integer codes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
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
    """`codes` index the distinct `values`, where NULL ("no such token") is a value like any other.

    A set template has several codes a row, delimited by `offsets`; with `by_child`, one for each child.
    """

    values: pa.Array
    codes: Ints
    offsets: Ints | None = None
    by_child: bool = False

    @classmethod
    def encode(cls, array: pa.Array, *, sort: bool = True) -> "Column":
        """From an array of strings, or of lists of strings. Training needs the values sorted, to be repeatable."""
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
        """With the values sorted."""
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

    def strings(self) -> pa.Array:
        return self.values.take(self.codes)


class Source(NamedTuple):
    """Some rows, and the way to get any template's column over them."""

    size: int
    column: Callable[[str], Column]


def positions_in(values: pa.Array, wanted: pa.Array, missing: int = -1) -> Ints:
    """Where each wanted string stands among the values, or `missing`."""
    positions: Ints = pc.index_in(wanted, value_set=values).fill_null(missing).to_numpy()
    return positions
