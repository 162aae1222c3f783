"""One linear classifier: a feature space and its weights."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ..._util.arrays import Floats, Ints
from ...features.column import Source
from ...features.space import FeatureSpace
from ..decisions import Contribution

_MIN_DENSE_LABELS = 8  # a feature with weights for this many labels or more is stored as a dense row


@dataclass(frozen=True)
class Classifier:
    space: FeatureSpace
    weights: sparse.csr_matrix  # a row per feature, a column per label
    labels: Ints  # indexes into the stage's labels

    def compacted(self) -> "Classifier":
        kept = np.diff(self.weights.indptr) > 0
        return replace(self, space=self.space.keeping(kept), weights=self.weights[kept])

    @cached_property
    def _vector(self) -> Floats | None:
        """The last label's weights if no other label has any, as in a binary classifier. Otherwise None."""
        count = self.weights.shape[1]
        return self.weights[:, -1].toarray().ravel() if count and (self.weights.indices == count - 1).all() else None

    @cached_property
    def _dense_and_sparse(self) -> tuple[Ints, Floats, sparse.csr_matrix]:
        """The weights split into each feature's row in a dense table, that table, and the sparse remainder.

        The few features that have weights for many labels are also the most frequent, and dense rows are much faster to
        sum.
        """
        is_dense = np.diff(self.weights.indptr) >= _MIN_DENSE_LABELS
        dense = np.vstack([np.zeros((1, self.weights.shape[1]), np.float32), self.weights[is_dense].toarray()])
        rest = sparse.diags((~is_dense).astype(np.float32), format="csr") @ self.weights
        return (np.cumsum(is_dense) * is_dense).astype(np.int32), dense, rest

    def scores(self, source: Source) -> Floats:
        if self._vector is None:
            matrix, (dense_rows, dense, rest) = self.space.transform(source), self._dense_and_sparse
            remapped = sparse.csr_matrix(
                (matrix.data, dense_rows[matrix.indices], matrix.indptr), (source.size, len(dense))
            )
            return np.asarray(remapped @ dense + (matrix @ rest).toarray())
        scores = np.zeros((source.size, self.weights.shape[1]), dtype=np.float32)
        scores[:, -1] = self.space.dot(source, self._vector)
        return scores

    def contributions(self, source: Source, rows: Iterable[int], labels: Iterable[int]) -> list[list[Contribution]]:
        """For each row and its label, return the weights that add up to the score, largest first."""
        matrix = self.space.transform(source)
        active = np.bincount(matrix.indices, minlength=len(self.space)) > 0
        features = self.space.keeping(active).describe().to_pylist()
        present, weights = matrix[:, active].toarray(), self.weights[active].toarray()
        terms = (present[row] * weights[:, label] for row, label in zip(rows, labels, strict=True))
        return [
            [
                Contribution(**features[at], weight=float(term[at]))
                for at in np.argsort(-term, kind="stable")
                if term[at]
            ]
            for term in terms
        ]
