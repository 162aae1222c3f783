"""Values passed between processes as files. Their arrays are memory-mapped, so all readers share one copy."""

import mmap
import pickle
from pathlib import Path
from typing import Any

_ALIGNMENT = 64  # bytes, as NumPy and Arrow prefer


def dump(value: object, path: Path) -> None:
    buffers: list[pickle.PickleBuffer] = []
    body = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    with path.open("wb") as file:
        pickle.dump((body, [buffer.raw().nbytes for buffer in buffers]), file)
        for buffer in buffers:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            file.write(buffer.raw())


def load(path: Path) -> Any:
    """Load a value saved by `dump`.

    The value stays valid after its file is deleted. Writing to one of its arrays changes a private copy.
    """
    with path.open("rb") as file:
        body, sizes = pickle.load(file)
        start, content = file.tell(), memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    buffers = []
    for size in sizes:
        start += -start % _ALIGNMENT
        buffers.append(content[start : start + size])
        start += size
    return pickle.loads(body, buffers=buffers)
