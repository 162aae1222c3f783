"""Checking an argument that should be a list."""

from collections.abc import Iterable, Mapping, Set


def is_list(value: object) -> bool:
    """Return whether a value holds items in an order of the caller's choice, as a list, array or generator does."""
    is_scalar_array = getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not (isinstance(value, str | bytes | Mapping | Set) or is_scalar_array)
