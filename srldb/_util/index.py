"""Vectorised lookup of integer keys."""

from functools import cached_property

import numpy as np

from .arrays import Ints

_MIN_NEEDLES_FOR_TABLE = 1_000  # with fewer needles than this, a binary search is quicker than building a table
_SLOTS_PER_KEY = 4  # the minimum, as the table size is rounded up to a power of two
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing: the product's high bits depend on every bit of the key
_COLLISION = -2  # marks a slot that several keys hash to


class Index:
    """Finds the positions of integers ("needles") in an array of distinct keys.

    Keys and needles must be in `range(bound)`, unless `bound` exceeds 64 bits, in which case they may wrap around.
    """

    def __init__(self, keys: Ints, bound: int = 2**64) -> None:
        self._keys, self._bound = keys.astype(np.int64, copy=False), bound
        self._bits = (_SLOTS_PER_KEY * len(keys) - 1).bit_length()

    def find(self, needles: Ints) -> Ints:
        """Return the position of each needle among the keys, or -1 where it is absent."""
        needles = needles.astype(np.int64, copy=False)
        if not len(self._keys):
            return np.full(len(needles), -1, dtype=np.int32)
        if len(needles) < _MIN_NEEDLES_FOR_TABLE:
            return self._search(needles)
        if self._bound <= max(2**self._bits, 2**16):
            return self._direct.take(needles)
        found = self._hashed.take(self._slots(needles))
        shared = np.flatnonzero(found == _COLLISION)
        found = np.where(self._keys.take(found, mode="clip") == needles, found, -1)
        found[shared] = self._search(needles[shared])
        return found

    def _search(self, needles: Ints) -> Ints:
        found: Ints = self._keys.searchsorted(needles, sorter=self._order).astype(np.int32)
        found = found if self._order is None else self._order.take(found, mode="clip")
        found[self._keys.take(found, mode="clip") != needles] = -1
        return found

    @cached_property
    def _order(self) -> Ints | None:
        """The indices that sort the keys, or None if they are sorted already, as they are unless they overflowed."""
        return None if (self._keys[:-1] < self._keys[1:]).all() else np.argsort(self._keys).astype(np.int32)

    def _slots(self, keys: Ints) -> Ints:
        slots = keys.view(np.uint64) * _GOLDEN
        slots >>= np.uint64(64 - self._bits)
        return slots.view(np.int64)

    @cached_property
    def _direct(self) -> Ints:
        table = np.full(self._bound, -1, dtype=np.int32)
        table[self._keys] = np.arange(len(self._keys))
        return table

    @cached_property
    def _hashed(self) -> Ints:
        table, slots = np.full(2**self._bits, -1, dtype=np.int32), self._slots(self._keys)
        positions = np.arange(len(slots))
        table[slots] = positions
        table[slots[table[slots] != positions]] = _COLLISION
        return table
