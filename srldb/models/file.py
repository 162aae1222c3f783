"""Serialisation of a model's description and system to a model file and back. Nothing is pickled.

msgspec converts the dataclasses to and from JSON, and validates each value against srldb's type annotations. The hooks
here handle values that JSON cannot hold: the JSON gets a reference, and the data goes into another member of the
archive.
"""

import io
import math
from typing import Annotated, Any, Literal, get_origin

import msgspec
import numpy as np
import pyarrow as pa
from scipy import sparse

from .._util.errors import ModelFileError
from ..systems import registry
from ..systems.protocol import File, System
from . import archive
from .archive import ARRAYS, DOCUMENT, FILES, Archive, damaged, too_large
from .description import Description
from .upgrade import from_format_1

_Type = Literal["bool", "uint8", "uint16", "int32", "int64", "float32", "float64"]
_Length = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class _Array(msgspec.Struct):
    dtype: _Type
    stored: _Type  # small integers are stored in a narrower type
    shape: list[_Length]
    offset: Annotated[int, msgspec.Meta(ge=0)]  # in arrays.bin


class _Matrix(msgspec.Struct):
    shape: tuple[_Length, _Length]
    data: _Array
    indices: _Array
    lengths: _Array  # of the rows


def to_bytes(description: Description, system: System) -> bytes:
    writer = _Writer()
    document = msgspec.json.encode({"description": description, "system": system}, enc_hook=writer.encode)
    return archive.pack({DOCUMENT: document, ARRAYS: writer.arrays.getbuffer(), **writer.files})


def from_bytes(blob: bytes, name: str) -> tuple[Description, System]:
    """Read the description and the system from a model file's bytes. `name` identifies it in error messages."""
    members = Archive(blob, name)
    reader = _Reader(members)
    try:
        document = msgspec.json.decode(members.read(DOCUMENT))
        if members.format == 1:
            document = from_format_1(document)
        description = msgspec.convert(document["description"], Description, dec_hook=reader.decode)
        if description.system not in registry.KINDS:
            raise ModelFileError(
                f"{name} is a {description.system} model, which this srldb does not know. "
                "Upgrade srldb, or register that system if it is one of yours."
            )
        kind = registry.system_class(description.system)
        return description, msgspec.convert(document["system"], kind, str_keys=True, dec_hook=reader.decode)
    except (
        msgspec.MsgspecError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise damaged(name) from error


class _Writer:
    def __init__(self) -> None:
        self.arrays, self.files = io.BytesIO(), dict[str, memoryview]()

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, pa.Array):
            return value.to_pylist()
        if sparse.issparse(value):
            return _Matrix(value.shape, *map(self._array, (value.data, value.indices, np.diff(value.indptr))))
        if isinstance(value, File):
            member = FILES + value.name
            if self.files.setdefault(member, value.content) is not value.content:
                raise ValueError(f"A system has two files called {value.name}.")
            return {"file": value.name}
        raise NotImplementedError(f"A model file cannot hold a {type(value).__name__}.")

    def _array(self, array: Any) -> _Array:
        stored = array.dtype
        if stored.kind == "i" and array.min(initial=0) >= 0 and array.max(initial=0) < 2**16:
            stored = np.min_scalar_type(array.max(initial=0))
        entry = {"dtype": array.dtype.name, "stored": stored.name, "shape": array.shape, "offset": self.arrays.tell()}
        self.arrays.write(array.astype(stored.newbyteorder("<"), copy=False).tobytes())
        return msgspec.convert(entry, _Array)


class _Reader:
    def __init__(self, members: Archive) -> None:
        self._members, self._arrays, self._bytes_left = members, members.read(ARRAYS), archive.MAX_UNPACKED

    def decode(self, kind: Any, data: Any) -> Any:
        kind = get_origin(kind) or kind
        if kind is np.ndarray:
            return self._array(msgspec.convert(data, _Array))
        if kind is pa.Array:
            return pa.array(msgspec.convert(data, list[str | None]), pa.string())
        if kind is sparse.csr_matrix:
            return self._matrix(msgspec.convert(data, _Matrix))
        if kind is File:
            return File(data["file"], self._members.read(FILES + data["file"]))
        raise NotImplementedError(kind)

    def _array(self, entry: _Array) -> Any:
        flat = np.frombuffer(
            self._arrays, np.dtype(entry.stored).newbyteorder("<"), math.prod(entry.shape), entry.offset
        )
        # Count the unpacked size: arrays are widened on loading, and in a crafted file many could point at the same
        # bytes.
        self._bytes_left -= flat.size * np.dtype(entry.dtype).itemsize
        if self._bytes_left < 0:
            raise too_large(self._members.name)
        return flat.astype(entry.dtype).reshape(entry.shape)

    def _matrix(self, entry: _Matrix) -> sparse.csr_matrix:
        weights, columns, lengths = map(self._array, (entry.data, entry.indices, entry.lengths))
        matrix = sparse.csr_matrix((weights, columns, np.append(0, np.cumsum(lengths))), entry.shape)
        matrix.check_format(full_check=True)  # SciPy's C code does not check that indices are in bounds
        return matrix
