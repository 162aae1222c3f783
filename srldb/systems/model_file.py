"""The model file: a zip of one JSON document and one block of arrays, and never a pickle.

The zip's comment is the SHA-256 of all bytes before it, so that any change to the file is noticed.
"""

import dataclasses
import hashlib
import io
import json
import math
import types
import typing
import zipfile
import zlib
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from scipy import sparse

from ..exceptions import ModelFileError

FORMAT = 2
MAX_UNPACKED = 2 * 1024**3
MAX_DOCUMENT = 256 * 1024**2  # JSON takes many times its size once it is parsed

_DIGEST_LENGTH = 64
_DTYPES = ("bool", "uint8", "uint16", "int32", "int64", "float32", "float64")
_JSON_TYPES: dict[object, type | types.UnionType] = {str: str, int: int, float: int | float, list: list, pa.Array: list}

T = TypeVar("T")


def pack(content: dict[str, Any]) -> bytes:
    """The same content always gives the same bytes."""
    arrays = io.BytesIO()
    document = json.dumps(_flatten(content, arrays), ensure_ascii=False, separators=(",", ":"))
    members = {"format": str(FORMAT).encode(), "model.json": document.encode(), "arrays.bin": arrays.getvalue()}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)
        archive.comment = b"0" * _DIGEST_LENGTH
    body = packed.getvalue()[:-_DIGEST_LENGTH]
    return body + hashlib.sha256(body).hexdigest().encode()


class Archive:
    """A model file that has been checked and unpacked in memory. `name` is what messages call it."""

    def __init__(self, blob: bytes, name: str) -> None:
        self._damaged = ModelFileError(f"{name} is damaged: it was cut short or altered. Export or fetch it again.")
        self._too_large = ModelFileError(
            f"{name} would unpack to more than 2 GB, or 256 MB of JSON, which is the limit for a model."
        )
        self._room = MAX_UNPACKED
        if not blob.startswith(b"PK"):
            raise ModelFileError(f"{name} is not a srldb model. `srldb model export` writes one.")
        try:
            with zipfile.ZipFile(io.BytesIO(blob)) as archive:
                if "format" not in archive.namelist():
                    raise ModelFileError(f"{name} is a zip file but not a srldb model, or it is damaged.")
                # zipfile puts no bound on what the other methods unpack to.
                if any(
                    each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in archive.filelist
                ):
                    raise self._damaged
                if (version := int(archive.open("format").read(16))) > FORMAT:
                    raise ModelFileError(
                        f"{name} has model format {version}, from a newer srldb; this one reads up to {FORMAT}. "
                        "Upgrade srldb."
                    )
                if hashlib.sha256(blob[:-_DIGEST_LENGTH]).hexdigest().encode() != blob[-_DIGEST_LENGTH:]:
                    raise self._damaged
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                    raise self._too_large
                if archive.getinfo("model.json").file_size > MAX_DOCUMENT:
                    raise self._too_large
                self._document = json.loads(_member(archive, "model.json"))
                self._arrays = _member(archive, "arrays.bin")
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError) as error:
            raise self._damaged from error

    def restore(self, key: str, kind: type[T]) -> T:
        """One part of the content. Its types come from `kind`'s annotations, never from the file."""
        try:
            restored: T = self._restore(self._document[key], kind)
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            raise self._damaged from error
        return restored

    def _restore(self, data: Any, kind: Any) -> Any:
        origin, arguments = typing.get_origin(kind), typing.get_args(kind)
        if origin in (types.UnionType, typing.Union):
            return None if data is None else self._restore(data, arguments[0])
        if data is None or not issubclass(type(data), _JSON_TYPES.get(origin or kind, object)):
            raise self._damaged
        if dataclasses.is_dataclass(kind) and isinstance(kind, type):
            hints = typing.get_type_hints(kind)
            return kind(**{name: self._restore(value, hints[name]) for name, value in data.items()})
        if origin is dict:
            return {key: self._restore(value, arguments[1]) for key, value in data.items()}
        if origin is list and arguments[0] is str and set(map(type, data)) <= {str}:
            return data  # a vocabulary, in one pass
        if origin is list:
            return [self._restore(value, arguments[0]) for value in data]
        if kind is pa.Array:
            return pa.array(data, pa.string())
        if kind is sparse.csr_matrix:
            weights, columns, lengths = (self._array(data[name]) for name in ("data", "indices", "lengths"))
            if max(data["shape"]) >= 2**31:
                raise self._damaged
            matrix = sparse.csr_matrix((weights, columns, np.append(0, np.cumsum(lengths))), tuple(data["shape"]))
            matrix.check_format(full_check=True)  # SciPy's C code trusts its indices
            return matrix
        return self._array(data) if isinstance(data, dict) and "dtype" in data else data

    def _array(self, entry: dict[str, Any]) -> Any:
        stored, dtype = (np.dtype(_DTYPES[_DTYPES.index(entry[key])]) for key in ("stored", "dtype"))
        if not all(0 <= length < 2**31 for length in entry["shape"]):
            raise self._damaged
        flat = np.frombuffer(self._arrays, stored.newbyteorder("<"), math.prod(entry["shape"]), entry["offset"])
        self._room -= flat.size * dtype.itemsize  # arrays are widened, and many could claim the same bytes
        if self._room < 0:
            raise self._too_large
        return flat.astype(dtype).reshape(entry["shape"])


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the stated size is unpacked, which `archive.read` does not promise."""
    with archive.open(name) as stream:
        return stream.read(archive.getinfo(name).file_size)


def _flatten(value: Any, arrays: io.BytesIO) -> Any:
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif sparse.issparse(value):
        value = {"shape": value.shape, "data": value.data, "indices": value.indices, "lengths": np.diff(value.indptr)}
    if isinstance(value, dict):
        return {key: _flatten(member, arrays) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_flatten(member, arrays) for member in value]
    if isinstance(value, pa.Array):
        return value.to_pylist()
    if isinstance(value, np.ndarray):
        stored = value.dtype
        if stored.kind == "i" and value.min(initial=0) >= 0 and value.max(initial=0) < 2**16:
            stored = np.min_scalar_type(value.max(initial=0))
        entry = {"dtype": value.dtype.name, "stored": stored.name, "shape": value.shape, "offset": arrays.tell()}
        arrays.write(value.astype(stored.newbyteorder("<")).tobytes())
        return entry
    return value
