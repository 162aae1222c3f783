"""The ids that git gives to files and folders, computed without git."""

import hashlib
from collections.abc import Mapping


def blob_id(content: bytes) -> str:
    return _object_id(b"blob", content)


def tree_id(blob_ids: Mapping[str, str]) -> str:
    """Return the id of a folder of ordinary files, given each file's name and id.

    Permissions are ignored, since archives and some file systems do not keep them.
    """
    entries = sorted((name.encode(errors="surrogateescape"), bytes.fromhex(id)) for name, id in blob_ids.items())
    return _object_id(b"tree", b"".join(b"100644 %s\0%s" % entry for entry in entries))


def _object_id(kind: bytes, content: bytes) -> str:
    return hashlib.sha1(b"%s %d\0%s" % (kind, len(content), content)).hexdigest()
