"""The container of a model file: a zip whose comment is the SHA-256 of all bytes before it."""

import hashlib
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from .._util.errors import ModelFileError

FORMAT = 2
MAX_UNPACKED = 2 * 1024**3
MAX_DOCUMENT = 256 * 1024**2  # JSON takes many times its size once it is parsed
DOCUMENT, ARRAYS, FILES = "model.json", "arrays.bin", "files/"
_DIGEST_LENGTH = 64
# A zip member's header, which ends with the lengths of the two fields that precede the member's data.
_LOCAL_HEADER = struct.Struct("<26xHH")


def pack(members: Mapping[str, bytes | memoryview]) -> bytes:
    """Return a zip of these members. The same members always give the same bytes.

    Members under files/ are stored uncompressed, so that they can be read without copying.
    """
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in {"format": str(FORMAT).encode(), **members}.items():
            method = zipfile.ZIP_STORED if name.startswith(FILES) else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), data, method, compresslevel=1)
        archive.comment = b"0" * _DIGEST_LENGTH
    with packed.getbuffer() as view:
        view[-_DIGEST_LENGTH:] = _digest(view)
    return packed.getvalue()


def _digest(blob: memoryview) -> bytes:
    return hashlib.sha256(blob[:-_DIGEST_LENGTH]).hexdigest().encode()


def damaged(name: str) -> ModelFileError:
    return ModelFileError(f"{name} is damaged: it was cut short or altered. Export or fetch it again.")


def too_large(name: str) -> ModelFileError:
    return ModelFileError(f"{name} would unpack to more than 2 GB, or 256 MB of JSON, which is the limit for a model.")


class Archive:
    """A model file whose checksum and sizes have been verified. `name` identifies it in error messages."""

    def __init__(self, blob: bytes, name: str) -> None:
        self._blob, self.name = memoryview(blob), name
        if not blob.startswith(b"PK"):
            raise ModelFileError(f"{name} is not a srldb model. `srldb model export` writes one.")
        with self._reporting_damage():
            self._zip = zipfile.ZipFile(io.BytesIO(blob))
            self.format = self._checked_format()
            if _digest(self._blob) != blob[-_DIGEST_LENGTH:]:
                raise damaged(name)
            unpacked = sum(member.file_size for member in self._zip.infolist())
            if unpacked > MAX_UNPACKED or self._zip.getinfo(DOCUMENT).file_size > MAX_DOCUMENT:
                raise too_large(name)

    def _checked_format(self) -> int:
        if "format" not in self._zip.namelist():
            raise ModelFileError(f"{self.name} is a zip file but not a srldb model, or it is damaged.")
        # With other compression methods, zipfile does not limit the size of the decompressed data.
        if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in self._zip.filelist):
            raise damaged(self.name)
        if (version := int(self._zip.open("format").read(16))) > FORMAT:
            raise ModelFileError(
                f"{self.name} has model format {version}, from a newer srldb; this one reads up to {FORMAT}. "
                "Upgrade srldb."
            )
        return version

    def read(self, member: str) -> memoryview:
        """Return a member's content. For an uncompressed member this is a view of the file's bytes, not a copy."""
        with self._reporting_damage():
            info = self._zip.getinfo(member)
            if info.compress_type == zipfile.ZIP_STORED:
                lengths = _LOCAL_HEADER.unpack_from(self._blob, info.header_offset)
                start = info.header_offset + _LOCAL_HEADER.size + sum(lengths)
                return self._blob[start : start + info.file_size]
            with self._zip.open(info) as stream:
                return memoryview(stream.read(info.file_size))  # `ZipFile.read` would not stop at the stated size

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, struct.error, KeyError, ValueError, EOFError, RuntimeError) as error:
            raise damaged(self.name) from error
