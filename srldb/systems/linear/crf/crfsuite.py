"""Trains CRFsuite on a sparse matrix and reads the weights back from its model file.

Each CRFsuite attribute is named by its feature's number. This keeps equal strings from different templates distinct,
and no character in a word can be mistaken for CRFsuite syntax.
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
def training_folder(report: Callable[[int], None]) -> Iterator[Path]:
    """Yield a temporary folder for `fit`, and call `report` with the iteration number that `fit` writes there.

    Passing progress through a file works whichever process `fit` runs in.
    """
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
            with suppress(OSError):  # a write failure is reported later, when the model file is read
                (self.folder / _ITERATION).write_text(message.strip("*\n ").partition("#")[2])


def fit(
    matrix: sparse.csr_matrix, labels: Ints, lengths: Ints, width: int, options: Options, folder: Path
) -> tuple[sparse.csr_matrix, Floats]:
    """Train on consecutive chains of these lengths. Return the feature-by-label and the transition weights."""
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
    """Parse a CRFsuite model file into its feature-by-label and transition weights.

    CRFsuite reports no error when a write fails, and its reader crashes on the incomplete file.
    """
    label_count, attribute_count, *offsets = struct.unpack_from("<6I", model, 20)
    # CRFsuite writes a chunk's name once the chunk is complete. The fourth chunk is not used, but its name shows that
    # the first three were written.
    if [model[offset : offset + 4] for offset in offsets] != [b"FEAT", b"CQDB", b"CQDB", b"LFRF"]:
        raise ValueError("a chunk is missing")
    (count,) = struct.unpack_from("<I", model, offsets[0] + 8)
    weights = np.frombuffer(model, _WEIGHT, count, offsets[0] + 12)
    labels, attributes = _numbers(model, offsets[1], label_count), _numbers(model, offsets[2], attribute_count)

    def table(records: np.ndarray, sources: Ints, height: int) -> sparse.csr_matrix:
        cells = sources[records["source"]], labels[records["label"]]
        return sparse.csr_matrix((records["weight"].astype(np.float32), cells), (height, width))

    is_transition = weights["transition"] == 1
    states = weights[~is_transition & (np.abs(weights["weight"]) > NEAR_ZERO)]
    return table(states, attributes, features), table(weights[is_transition], labels, width).toarray()


def _numbers(model: bytes, start: int, count: int) -> Ints:
    """Map CRFsuite's ids to our feature or label numbers.

    The mapping is read from a dictionary whose records each hold an id, a length and a C string.
    """
    (index,) = struct.unpack_from("<I", model, start + 20)
    keys = (start + record + 8 for record in np.frombuffer(model, "<u4", count, start + index).tolist())
    return np.array([int(model[key : model.index(0, key)]) for key in keys], dtype=np.int64)
