"""Building many strings at once, as Arrow arrays."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .arrays import Ints, offsets_of


def joined(strings: pa.Array, lengths: Ints, separator: str) -> pa.Array:
    """Join consecutive strings into rows, given how many each row has."""
    return pc.binary_join(pa.ListArray.from_arrays(offsets_of(lengths).astype(np.int32), strings), separator)


def json_values(values: pa.Array) -> pa.Array:
    """Return what `json.dumps` gives for each string or integer."""
    if not pa.types.is_string(values.type):
        return values.cast(pa.string()).fill_null("null")
    coded = values.dictionary_encode(null_encoding="encode")
    # One call is far quicker than one for each value. JSON writes any line break in a value as an escape.
    dumped = json.dumps(coded.dictionary.to_pylist(), separators=("\n", ":"))[1:-1]
    return pc.split_pattern(pa.array([dumped]), "\n").values.take(coded.indices)


def json_lists(items: pa.Array, lengths: Ints) -> pa.Array:
    """Join consecutive JSON values into lists, given how many each list has."""
    return _bracketed(joined(items, lengths, ", "))


def json_rows(*columns: pa.Array | str) -> pa.Array:
    """Join columns of JSON values into a list for each row. A string stands for a column of that one value."""
    return _bracketed(pc.binary_join_element_wise(*columns, ", "))


def _bracketed(strings: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise("[", strings, "]", "")
