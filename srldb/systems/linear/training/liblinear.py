"""A wrapper around liblinear that takes and returns NumPy and SciPy arrays."""

import ctypes
import threading
import zlib
from dataclasses import dataclass, replace

import numpy as np
from liblinear import liblinear as c
from numpy.typing import NDArray
from scipy import sparse

from ...._util.arrays import Ints, Mask
from ...._util.errors import SrldbError
from ..options import Solver

# Weights up to this size are dropped: they hardly affect any decision, but would make up most of a model's size.
NEAR_ZERO = 0.002
MAX_WEIGHTS = 2**31  # liblinear indexes them with a C int

_NODE = np.dtype(c.feature_node)
_ROWS_AT_ONCE = 20_000
# The dual solvers use C's global rand(), so fits are reproducible only if they run one at a time.
_RAND = threading.Lock()


@dataclass(frozen=True)
class Matrix:
    """A binary matrix in liblinear's own layout. A subset of its rows, such as a fold, shares its memory."""

    nodes: NDArray[np.void]  # each row's features, counted from 1 and followed by -1
    starts: Ints
    features: int

    @classmethod
    def of(cls, matrix: sparse.csr_matrix) -> "Matrix":
        """Convert a matrix, avoiding the Python loop over rows in liblinear's constructor."""
        size, offsets = matrix.shape[0], matrix.indptr.astype(np.int64)
        nodes = np.empty(matrix.nnz + size, dtype=_NODE)
        for first in range(0, size, _ROWS_AT_ONCE):
            ends, start = offsets[first + 1 : first + 1 + _ROWS_AT_ONCE], offsets[first]
            indices = np.insert(matrix.indices[start : ends[-1]] + 1, ends - start, -1)
            part = nodes[start + first : start + first + len(indices)]
            part["index"], part["value"] = indices, 1
        return cls(nodes, offsets[:-1] + np.arange(size), matrix.shape[1])

    def only(self, rows: Mask) -> "Matrix":
        return replace(self, starts=self.starts[rows])


def seed_of(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode()) >> 1


def check_size(stage: str, features: int, labels: int) -> None:
    if features * labels >= MAX_WEIGHTS:
        raise SrldbError(
            f"{stage} has {features:,} features and {labels} labels, and liblinear needs their product to stay "
            "below 2^31. Drop conjunctions of words from that stage with `srldb features derive --drop`, "
            "or train on a part of the corpus."
        )


def fit(
    matrix: Matrix, labels: Ints, solver: Solver, cost: float, seed: int, *, rough: bool = False
) -> tuple[Ints, sparse.csr_matrix]:
    """Fit a classifier. Return the sorted labels that occur, and a weight matrix with a column for each.

    A `rough` SVM stops earlier. That saves a quarter of the time, and hardly changes the accuracy.
    """
    present = np.unique(labels)
    features = matrix.features
    if len(present) < 2 or not features:
        return present, sparse.csr_matrix((features, len(present)), dtype=np.float32)
    # liblinear's solvers: 0 is primal logistic regression, 1 the dual L2-loss SVM, 4 Crammer and Singer's multiclass
    # SVM.
    number = 0 if solver == "logistic" else 1 if len(present) == 2 else 4
    parameter = c.parameter(f"-s {number} -c {cost} -q" + (" -e 0.5" if rough and solver == "svm" else ""))
    problem = _problem(matrix, labels)
    with _RAND:
        c.liblinear.set_print_string_function(parameter.print_func)
        c.liblinear.srand(seed)
        model = c.toPyModel(c.liblinear.train(problem, parameter))
    order = np.searchsorted(present, model.get_labels())  # liblinear orders labels by first appearance
    width = 1 if len(present) == 2 else len(present)
    dense = np.ctypeslib.as_array(model.w, (features * width,))
    kept = np.flatnonzero((dense > NEAR_ZERO) | (dense < -NEAR_ZERO))
    weights, (rows, columns) = dense[kept].astype(np.float32), np.divmod(kept, width)
    # A binary model has one weight vector, for liblinear's first label. Store it under our last label, so that the
    # other label scores 0.
    if width == 1:
        weights, columns = weights if order[0] == 1 else -weights, columns + 1
    else:
        columns = order[columns]
    return present, sparse.csr_matrix((weights, (rows, columns)), shape=(features, len(present)))


def _problem(matrix: Matrix, labels: Ints) -> c.problem:
    pointers = matrix.nodes.ctypes.data + matrix.starts * _NODE.itemsize
    targets = labels.astype(np.float64)

    problem = c.problem.__new__(c.problem)
    problem.l, problem.n, problem.bias = len(pointers), matrix.features, -1
    problem.y = targets.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
    problem.x = pointers.ctypes.data_as(ctypes.POINTER(ctypes.POINTER(c.feature_node)))
    problem.buffers = matrix, pointers, targets  # kept alive for as long as C reads them
    return problem
