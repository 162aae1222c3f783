"""Predicate identification (`pi`): is this word a predicate?"""

import numpy as np

from ....corpus.columns import Rows
from ..stage import YES_OR_NO
from .fitting import Examples
from .training_set import TrainingSet


def examples(data: TrainingSet) -> Examples:
    words = np.flatnonzero(data.words)
    return Examples("pi", Rows.of_predicates(words), data.is_predicate.astype(np.int64), YES_OR_NO)
