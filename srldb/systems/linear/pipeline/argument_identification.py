"""Argument identification (`ai`): is this word an argument of this predicate?"""

import numpy as np

from ..pruning import Pruner, candidates
from ..stage import YES_OR_NO
from ..training.fitting import Examples
from ..training.training_set import TrainingSet


def examples(data: TrainingSet, pruner: Pruner | None) -> Examples:
    rows = candidates(pruner, data.instances, data.gold.predicate)
    return Examples("ai", rows, data.is_argument(rows).astype(np.int64), YES_OR_NO)
