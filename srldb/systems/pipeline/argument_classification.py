"""Argument classification (`ac`): which label has this argument? It learns from the gold arguments."""

import numpy as np

from ..stage import Examples
from ..system import TrainingSet


def examples(data: TrainingSet) -> Examples:
    labels, targets = np.unique(data.gold.label, return_inverse=True)
    return Examples("ac", data.arguments, targets, labels.tolist())
