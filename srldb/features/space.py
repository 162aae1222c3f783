"""Turns columns into sparse matrices with one dimension per feature. Conjunctions are computed on integer codes.

A part is one template of a conjunction, such as ArgPOS in ArgPOS+Sense.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from .._util.arrays import Floats, Ints, Mask, offsets_of, owners_of, ranges
from .._util.index import Index
from .column import Column, Source, positions_in
from .templates import parts_of

# The template with no parts, whose one feature is always on.
BIAS = "(bias)"
# Up to this many values are looked up in a dict, since Arrow hashes the whole vocabulary on every call.
_FEW_VALUES = 64

# A template's entries in a matrix: their rows, or None if each row has one, and their features, or -1 if unknown.
_Entries = tuple[Ints | None, Ints]


def _unless_one_each(rows: Ints, columns: Sequence[Column]) -> Ints | None:
    return rows if any(column.offsets is not None for column in columns) else None


def _parts(template: str) -> list[str]:
    return [part for part in parts_of(template) if part != BIAS]


def conjoin(columns: Sequence[Column], size: int) -> tuple[Ints, list[Ints]]:
    """Form the cross product of each row's values. Return each combination's row, and each part's code in it."""
    rows: Ints = np.arange(size, dtype=np.int32)
    codes: list[Ints] = []
    child = None
    expanded = False
    for column in columns:
        if column.offsets is None:
            codes.append(column.codes[rows] if expanded else column.codes)
        elif column.by_child and child is not None:
            codes.append(column.codes[column.offsets[rows] + child])
        else:
            starts = column.offsets[rows]
            lengths = column.offsets[rows + 1] - starts
            members, repeat = ranges(starts, lengths), owners_of(lengths)
            if column.by_child:
                child = members - starts[repeat]
            elif child is not None:
                child = child[repeat]
            rows, expanded = rows[repeat], True
            codes = [*(earlier[repeat] for earlier in codes), column.codes[members]]
    return rows, codes


def encode(columns: Sequence[Column], size: int) -> tuple[Ints, list[Ints], pa.DictionaryArray]:
    """Return the result of `conjoin`, plus the combinations numbered in order of first appearance."""
    rows, codes = conjoin(columns, size)
    keys = _keys(codes, [len(column.values) for column in columns], len(rows))
    return rows, codes, pa.array(keys).dictionary_encode()


def _keys(codes: Sequence[Ints], sizes: Sequence[int], length: int) -> Ints:
    """Return one integer per combination, which sorts in the same order as the codes.

    A code may equal its part's size, which stands for an unseen value. Beyond 64 bits the integer overflows and acts as
    a hash. The base is odd so that every part still affects the result.
    """
    keys = codes[0].astype(np.int64) if codes else np.zeros(length, dtype=np.int64)
    for part, size in zip(codes[1:], sizes[1:], strict=True):
        keys *= _base(size)
        keys += part
    return keys


def _base(size: int) -> int:
    return (size + 1) | 1


@dataclass(frozen=True)
class FeatureSpace:
    """The features of a classifier: for each template, the combinations of values seen in training."""

    values: dict[str, pa.Array]  # the sorted values of each part
    combinations: dict[str, Ints]  # for each template, a table of codes: a row per part, a column per feature

    @classmethod
    def fit(
        cls, templates: Sequence[str], source: Source, min_count: int = 1
    ) -> tuple["FeatureSpace", sparse.csr_matrix]:
        """Return the space of features that occur at least `min_count` times, and the source's matrix in it."""
        values: dict[str, pa.Array] = {}
        combinations: dict[str, Ints] = {}
        entries: list[_Entries] = []
        for template in dict.fromkeys(templates):
            columns = [source.column(part) for part in _parts(template)]
            values |= {part: column.values for part, column in zip(_parts(template), columns, strict=True)}
            rows, codes, encoded = encode(columns, source.size)
            seen = encoded.indices.to_numpy()
            order = np.argsort(encoded.dictionary.to_numpy())
            order = order[np.bincount(seen)[order] >= min_count]
            feature = np.full(len(encoded.dictionary), -1, dtype=np.int32)
            feature[order] = np.arange(len(order))
            example = np.empty(len(feature), dtype=np.int64)
            example[seen] = np.arange(len(seen))
            table = np.array([part[example[order]] for part in codes], dtype=np.int32)
            combinations[template] = table.reshape(len(codes), len(order))
            entries.append((_unless_one_each(rows, columns), feature[seen]))
        space = cls(values, combinations)
        return space, space._matrix(entries, source.size)

    @cached_property
    def starts(self) -> Ints:
        """The first dimension of each template, followed by the size of the space."""
        return offsets_of(np.array([table.shape[1] for table in self.combinations.values()], dtype=np.int64))

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def _indexes(self) -> dict[str, Index]:
        return {
            template: Index(
                _keys(list(table), self._sizes(template), table.shape[1]), math.prod(map(_base, self._sizes(template)))
            )
            for template, table in self.combinations.items()
        }

    def _sizes(self, template: str) -> list[int]:
        return [len(self.values[part]) for part in _parts(template)]

    @cached_property
    def _dictionaries(self) -> dict[str, dict[str | None, int]]:
        return {}

    def _codes(self, part: str, values: pa.Array) -> Ints:
        """Return each value's index among the part's known values. Unseen values get the number of known values."""
        known = self.values[part]
        if values is known:  # the same array, as in cross-validation, so no lookup is needed
            return np.arange(len(known), dtype=np.int32)
        if len(values) > _FEW_VALUES:
            return positions_in(known, values, missing=len(known))
        if part not in self._dictionaries:
            self._dictionaries[part] = dict(zip(known.to_numpy(zero_copy_only=False), count()))
        codes, unseen = self._dictionaries[part], len(known)
        return np.array([codes.get(value, unseen) for value in values.to_pylist()], dtype=np.int32)

    def _entries(self, source: Source) -> Iterator[_Entries]:
        columns = {}
        for part, known in self.values.items():
            column = source.column(part)
            codes = self._codes(part, column.values).take(column.codes)
            columns[part] = Column(known, codes, column.offsets, column.by_child)
        for template, index in self._indexes.items():
            part_columns = [columns[part] for part in _parts(template)]
            rows, parts = conjoin(part_columns, source.size)
            features = index.find(_keys(parts, self._sizes(template), len(rows)))
            yield _unless_one_each(rows, part_columns), features

    def transform(self, source: Source) -> sparse.csr_matrix:
        """Return the binary feature matrix of the source's rows. Unseen values activate no feature."""
        return self._matrix(list(self._entries(source)), source.size)

    def dot(self, source: Source, weights: Floats) -> Floats:
        """Compute `transform(source) @ weights` for one weight vector, without building the matrix."""
        total = np.zeros(source.size, dtype=np.float32)
        for (rows, features), (start, end) in zip(self._entries(source), pairwise(self.starts), strict=True):
            template_weights = weights[start:end]
            if rows is None:
                total += template_weights.take(features) * (features >= 0) if len(template_weights) else 0
            elif (known := np.flatnonzero(features >= 0)).size:
                lengths = np.bincount(rows[known], minlength=source.size)
                present = np.ones(len(known), dtype=bool), features[known], offsets_of(lengths)
                matrix = sparse.csr_matrix(present, (source.size, len(template_weights)))
                matrix.sum_duplicates()
                total += matrix @ template_weights
        return total

    def _matrix(self, entries: list[_Entries], size: int) -> sparse.csr_matrix:
        """Build the matrix, emptying `entries` along the way because they can be as large as the matrix."""
        starts, shape = self.starts[:-1].astype(np.int32), (size, len(self))
        is_single = np.array([rows is None for rows, _ in entries], dtype=bool)
        table = np.empty((is_single.sum(), size), dtype=np.int32)
        free_rows, set_rows, set_columns = iter(table), [], []
        for start in starts:
            rows, features = entries.pop(0)
            if rows is None:
                next(free_rows)[:] = features
            else:
                set_rows.append(rows[features >= 0])
                set_columns.append(features[features >= 0] + start)
        known = table >= 0
        table += starts[is_single, None]
        columns, offsets = table.T[known.T], offsets_of(known.sum(axis=0))
        del table, free_rows, known
        matrix = sparse.csr_matrix((np.ones(len(columns), dtype=bool), columns, offsets), shape)
        if not set_rows:
            return matrix
        # Adding booleans is a logical OR, so a value that is repeated in a set counts once.
        places = np.concatenate(set_rows), np.concatenate(set_columns)
        return matrix + sparse.csr_matrix((np.ones(len(places[0]), dtype=bool), places), shape)

    def keeping(self, kept: Mask) -> "FeatureSpace":
        """Return a space with only the `kept` features, in the same order, and only the values that they use."""
        tables = {
            template: table[:, kept[start : start + table.shape[1]]]
            for (template, table), start in zip(self.combinations.items(), self.starts.tolist(), strict=False)
        }
        tables = {template: table for template, table in tables.items() if table.shape[1]}
        used: dict[str, Mask] = {}
        for template, table in tables.items():
            for part, codes in zip(_parts(template), table, strict=True):
                used.setdefault(part, np.zeros(len(self.values[part]), dtype=bool))[codes] = True
        renumbered = {part: np.cumsum(mask) - 1 for part, mask in used.items()}
        for template, table in tables.items():
            for part, codes in zip(_parts(template), table, strict=True):
                codes[:] = renumbered[part][codes]
        return FeatureSpace({part: self.values[part].filter(mask) for part, mask in used.items()}, tables)

    def strings(self) -> Iterator[tuple[str, list[pa.Array]]]:
        """Yield each template with one array per part, which holds that part's value in each feature."""
        for template, table in self.combinations.items():
            yield (
                template,
                [self.values[part].take(codes) for part, codes in zip(_parts(template), table, strict=True)],
            )

    def describe(self) -> pa.Table:
        """Return a table with the `template` and human-readable `value` of each dimension."""
        values = [conjunction_value(parts) for _, parts in self.strings()]
        templates = pa.array(list(self.combinations), pa.string()).take(owners_of(np.diff(self.starts)))
        return pa.table({"template": templates, "value": pa.chunked_array(values, pa.string()).combine_chunks()})


def conjunction_value(parts: Sequence[pa.Array]) -> pa.Array:
    r"""Join the parts with ` & `, escaping `\` and `&` with a backslash and writing NULL ("no such token") as `\N`."""
    if len(parts) < 2:
        return parts[0] if parts else pa.nulls(1, pa.string())
    escaped = [pc.replace_substring(pc.replace_substring(part, "\\", "\\\\"), "&", "\\&") for part in parts]
    return pc.binary_join_element_wise(*(part.fill_null("\\N") for part in escaped), " & ")
