"""Returning freed memory to the system."""

import ctypes

import pyarrow as pa


def release_freed() -> None:
    """Arrow's allocator and the C library's, which NumPy uses, both keep freed memory for later."""
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # only glibc has it
        trim(0)
