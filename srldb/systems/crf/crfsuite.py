"""CRFsuite, fed from a matrix and read back as weights.

An attribute is a feature's number. So equal strings from two templates stay apart, and no character of a word can
be taken for CRFsuite's own syntax.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite
from scipy import sparse

from ...arrays import Floats, Ints, offsets_of
from ...exceptions import SrldbError
from ..liblinear import NEAR_ZERO
from ..options import Options

_MODEL, _ITERATION = "model.crfsuite", "iteration"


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
        raise _unwritable(error) from error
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
    return _read(folder / _MODEL, matrix.shape[1], width)


def _read(path: Path, features: int, width: int) -> tuple[sparse.csr_matrix, Floats]:
    # CRFsuite says nothing when a write fails. Its header, written last, holds the file's size.
    if not path.exists() or np.fromfile(path, "<u4", 2)[1:].tolist() != [path.stat().st_size]:
        raise _unwritable(f"{path} is missing or cut short")
    tagger = pycrfsuite.Tagger()
    with tagger.open(str(path)):
        dump = tagger.info()
    states = {key: weight for key, weight in dump.state_features.items() if abs(weight) > NEAR_ZERO}
    return _matrix(states, (features, width)), _matrix(dump.transitions, (width, width)).toarray()


def _matrix(weights: dict[tuple[str, str], float], shape: tuple[int, int]) -> sparse.csr_matrix:
    cells = np.array([int(number) for key in weights for number in key], dtype=np.int64).reshape(-1, 2)
    return sparse.csr_matrix((np.array([*weights.values()], dtype=np.float32), tuple(cells.T)), shape)
