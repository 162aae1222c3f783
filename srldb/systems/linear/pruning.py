"""Learnt argument pruning: which paths are worth asking the classifiers about."""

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
_SMOOTHING = 50.0  # in candidates


@dataclass(frozen=True)
class Pruner:
    """A candidate is judged by the shape of its path and by its own relation."""

    shapes: pa.Array
    relations: pa.Array
    kept: Mask  # with a last row and column for what training never saw

    @classmethod
    def learn(cls, data: "TrainingSet") -> "Pruner | None":
        """None if the corpus is too small to show that any pruning is safe."""
        rows = data.instances.pairs(data.gold.predicate)
        is_argument = data.is_argument(rows)
        spare = _affordable_losses(int(is_argument.sum()))
        if spare < 0:
            return None
        shape, relation = data.instances.column(SHAPE, rows), data.instances.column(RELATION, rows)
        fold = (data.draws * _FOLDS).astype(np.int64)[data.instances.syntax.sentence[rows.predicate]]
        size = _FOLDS, len(shape.values) + 1, len(relation.values) + 1
        cell = np.ravel_multi_index((fold, shape.codes, relation.codes), size)
        candidates, arguments = (
            np.bincount(cells, minlength=int(np.prod(size))).reshape(size) for cells in (cell, cell[is_argument])
        )
        # The threshold is set on rates that were estimated without the argument's own sentence.
        held_out = [_rates(arguments.sum(0) - arguments[n], candidates.sum(0) - candidates[n]) for n in range(_FOLDS)]
        threshold = np.sort(np.ravel(held_out)[cell[is_argument]])[spare]
        return cls(shape.values, relation.values, _rates(arguments.sum(0), candidates.sum(0)) >= threshold)

    @cached_property
    def dropped(self) -> pa.Table:
        """The steps up, the steps down and the relation of the pairs whose features need not be extracted."""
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
    return {SHAPE, RELATION} if options.pruning == "learnt" else set()


def candidates(pruner: Pruner | None, instances: Instances, predicates: Ints) -> Rows:
    rows = instances.pairs(predicates)
    return rows[pruner.keeps(instances, rows)] if pruner else rows


def _affordable_losses(arguments: int) -> int:
    """How many held-out arguments may be lost while MAX_LOSS still bounds the true rate; -1 if not even none."""
    losses = np.arange(int(arguments * MAX_LOSS))
    return int(np.count_nonzero(betaincinv(losses + 1, arguments - losses, 0.95) <= MAX_LOSS)) - 1


def _rates(arguments: Ints, candidates: Ints) -> Floats:
    """How often each cell holds an argument, drawn toward what its shape and its relation say apart."""
    overall = (arguments.sum() + 1) / (candidates.sum() + 1)
    by_shape, by_relation = (
        (arguments.sum(axis, keepdims=True) + 0.5) / (candidates.sum(axis, keepdims=True) + 0.5 / overall)
        for axis in (1, 0)
    )
    expected = np.minimum(by_shape * by_relation / overall, 1)
    rates: Floats = (arguments + _SMOOTHING * expected) / (candidates + _SMOOTHING)
    return rates
