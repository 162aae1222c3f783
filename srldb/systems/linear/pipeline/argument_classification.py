"""Argument classification (`ac`): chooses the label of each argument. It is trained on the gold arguments."""

import numpy as np

from ..training.fitting import Examples
from ..training.training_set import TrainingSet


def examples(data: TrainingSet) -> Examples:
    labels, targets = np.unique(data.gold.label, return_inverse=True)
    return Examples("ac", data.arguments, targets, labels.tolist())
