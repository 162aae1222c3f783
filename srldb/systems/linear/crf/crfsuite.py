"""CRFsuite, fed from a matrix and read back as weights.

An attribute is a feature's number. So equal strings from two templates stay apart, and no character of a word can
be taken for CRFsuite's own syntax.
"""

import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite
from scipy import sparse

from ...._util.arrays import Floats, Ints, offsets_of
from ...._util.errors import SrldbError
from ..options import Options
from ..training.liblinear import NEAR_ZERO

_MODEL, _ITERATION = "model.crfsuite", "iteration"
_WEIGHT = np.dtype([("transition", "<u4"), ("source", "<u4"), ("label", "<u4"), ("weight", "<f8")])


def _unwritable(cause: object) -> SrldbError:
    return SrldbError(
        f"CRFsuite trains into a temporary file, which could not be written: {cause}. "
        "Set TMPDIR to a writable folder with free space."
    )


@contextmanager
def workplace(report: Callable[[int], None]) -> Iterator[Path]:
    """A folder for `fit`, through which its iterations are reported, from whichever process it runs in."""
    try:
        folder = TemporaryDirectory(prefix="srldb-")
    except OSError as error:
        raise _unwritable(error.strerror) from error
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(0.2):
            with suppress(OSError, ValueError):  # the file is being written
                report(int(Path(folder.name, _ITERATION).read_text()))

    watcher = threading.Thread(target=watch, daemon=True)
    with folder:
        watcher.start()
        try:
            yield Path(folder.name)
        finally:
            ended.set()
            watcher.join()


class _Trainer(pycrfsuite.BaseTrainer):  # type: ignore[misc]
    folder: Path

    def message(self, message: str) -> None:
        if message.startswith("***** Iteration #"):
            with suppress(OSError):  # the model's own file will tell
                (self.folder / _ITERATION).write_text(message.strip("*\n ").partition("#")[2])


def fit(
    matrix: sparse.csr_matrix, labels: Ints, lengths: Ints, width: int, options: Options, folder: Path
) -> tuple[sparse.csr_matrix, Floats]:
    """The weights of features by labels, and of transitions, from consecutive chains of these lengths."""
    settings = {"c1": options.c1, "c2": options.c2, "max_iterations": options.iterations}
    trainer = _Trainer("lbfgs", {name: value for name, value in settings.items() if value is not None})
    trainer.folder = folder
    names = np.arange(max(matrix.shape[1], width)).astype("S").astype(object)
    for start, end in pairwise(offsets_of(lengths).tolist()):
        items = [names[matrix.indices[a:b]].tolist() for a, b in pairwise(matrix.indptr[start : end + 1].tolist())]
        trainer.append(items, names[labels[start:end]].tolist())
    trainer.train(str(folder / _MODEL))
    trainer.clear()
    try:
        return _read((folder / _MODEL).read_bytes(), matrix.shape[1], width)
    except (OSError, ValueError, IndexError, struct.error) as error:
        raise _unwritable("it is missing or cut short") from error


def _read(model: bytes, features: int, width: int) -> tuple[sparse.csr_matrix, Floats]:
    """CRFsuite says nothing when a write fails, and its own reader crashes on the file that is left."""
    label_count, attribute_count, *offsets = struct.unpack_from("<6I", model, 20)
    # A chunk gets its name when it is complete. The fourth is not read, but shows that the writing got past the rest.
    if [model[offset : offset + 4] for offset in offsets] != [b"FEAT", b"CQDB", b"CQDB", b"LFRF"]:
        raise ValueError("a chunk is missing")
    (count,) = struct.unpack_from("<I", model, offsets[0] + 8)
    weights = np.frombuffer(model, _WEIGHT, count, offsets[0] + 12)
    labels, attributes = _numbers(model, offsets[1], label_count), _numbers(model, offsets[2], attribute_count)

    def table(own: np.ndarray, sources: Ints, height: int) -> sparse.csr_matrix:
        cells = sources[own["source"]], labels[own["label"]]
        return sparse.csr_matrix((own["weight"].astype(np.float32), cells), (height, width))

    moves = weights["transition"] == 1
    states = weights[~moves & (np.abs(weights["weight"]) > NEAR_ZERO)]
    return table(states, attributes, features), table(weights[moves], labels, width).toarray()


def _numbers(model: bytes, start: int, count: int) -> Ints:
    """Our number for each of CRFsuite's, from a dictionary whose records are an id, a length and a C string."""
    (index,) = struct.unpack_from("<I", model, start + 20)
    keys = (start + record + 8 for record in np.frombuffer(model, "<u4", count, start + index).tolist())
    return np.array([int(model[key : model.index(0, key)]) for key in keys], dtype=np.int64)
