"""Learnt argument pruning: drops the candidates whose kind of path almost never leads to an argument."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import betaincinv

from ..._util.arrays import Floats, Ints, Mask
from ...corpus.columns import Rows
from ...features.column import positions_in
from ...features.instances import Instances
from .options import Options

if TYPE_CHECKING:
    from .training.training_set import TrainingSet

SHAPE, RELATION = "PathShape", "ArgDeprel"

# With 95% confidence, at most this share of the arguments of unseen sentences is lost.
MAX_LOSS = 0.002
_FOLDS = 5
_SMOOTHING = 50.0  # the weight of the expected rate, as a number of candidates


@dataclass(frozen=True)
class Pruner:
    """Keeps or drops a candidate according to the shape of its path and its dependency relation."""

    shapes: pa.Array
    relations: pa.Array
    kept: Mask  # shapes by relations; the last row and column are for values unseen in training

    @classmethod
    def learn(cls, data: "TrainingSet") -> "Pruner | None":
        """Learn a pruner, or return None if the corpus is too small to show that any pruning is safe."""
        rows = data.instances.pairs(data.gold.predicate)
        is_argument = data.is_argument(rows)
        allowed_losses = _affordable_losses(int(is_argument.sum()))
        if allowed_losses < 0:
            return None
        shape, relation = data.instances.column(SHAPE, rows), data.instances.column(RELATION, rows)
        fold = (data.draws * _FOLDS).astype(np.int64)[data.instances.syntax.sentence[rows.predicate]]
        size = _FOLDS, len(shape.values) + 1, len(relation.values) + 1
        cell = np.ravel_multi_index((fold, shape.codes, relation.codes), size)
        candidates, arguments = (
            np.bincount(cells, minlength=int(np.prod(size))).reshape(size) for cells in (cell, cell[is_argument])
        )
        # To set the threshold, each argument's rate is estimated from the folds that do not contain its sentence.
        held_out = [_rates(arguments.sum(0) - arguments[n], candidates.sum(0) - candidates[n]) for n in range(_FOLDS)]
        threshold = np.sort(np.ravel(held_out)[cell[is_argument]])[allowed_losses]
        return cls(shape.values, relation.values, _rates(arguments.sum(0), candidates.sum(0)) >= threshold)

    @cached_property
    def dropped(self) -> pa.Table:
        """A table of the (`up`, `down`, `deprel`) combinations that are pruned, so that extraction can skip them."""
        steps = pc.extract_regex(self.shapes, "^(?P<up>[0-9]{1,2})↑(?P<down>[0-9]{1,2})↓$").flatten()
        shape, relation = np.nonzero(~self.kept[:-1, :-1])
        up, down = (each.cast(pa.int32()).take(shape) for each in steps)
        return pa.table({"up": up, "down": down, "deprel": self.relations.take(relation)})

    def keeps(self, instances: Instances, rows: Rows) -> Mask:
        shape, relation = instances.column(SHAPE, rows), instances.column(RELATION, rows)
        kept: Mask = self.kept[
            positions_in(self.shapes, shape.values)[shape.codes],
            positions_in(self.relations, relation.values)[relation.codes],
        ]
        return kept


def templates_read(options: Options) -> set[str]:
    return {SHAPE, RELATION} if options.prunes else set()


def candidates(pruner: Pruner | None, instances: Instances, predicates: Ints) -> Rows:
    rows = instances.pairs(predicates)
    return rows[pruner.keeps(instances, rows)] if pruner else rows


def _affordable_losses(arguments: int) -> int:
    """Return how many held-out arguments may be lost while the true loss rate stays within MAX_LOSS.

    Return -1 if there are too few arguments to show this even when none is lost.
    """
    losses = np.arange(int(arguments * MAX_LOSS))
    return int(np.count_nonzero(betaincinv(losses + 1, arguments - losses, 0.95) <= MAX_LOSS)) - 1


def _rates(arguments: Ints, candidates: Ints) -> Floats:
    """Estimate how often a candidate of each shape and relation is an argument.

    Each rate is smoothed toward the one expected if shape and relation were independent.
    """
    overall = (arguments.sum() + 1) / (candidates.sum() + 1)
    by_shape, by_relation = (
        (arguments.sum(axis, keepdims=True) + 0.5) / (candidates.sum(axis, keepdims=True) + 0.5 / overall)
        for axis in (1, 0)
    )
    expected = np.minimum(by_shape * by_relation / overall, 1)
    rates: Floats = (arguments + _SMOOTHING * expected) / (candidates + _SMOOTHING)
    return rates
