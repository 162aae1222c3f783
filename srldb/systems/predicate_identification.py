"""Predicate identification (`pi`): is this word a predicate?"""

import numpy as np

from ..arrays import Ints
from ..features.instances import Instances, Rows
from .decisions import Decision
from .stage import YES_OR_NO, Examples, Stage
from .system import TrainingSet


def examples(data: TrainingSet) -> Examples:
    words = np.flatnonzero(data.words)
    marked = np.isin(words, data.corpus_gold.predicate)
    return Examples("pi", Rows.of_predicates(words), marked.astype(np.int64), YES_OR_NO)


def find_predicates(stage: Stage, instances: Instances) -> Ints:
    return np.flatnonzero(stage.margins(instances, Rows.of_predicates(np.arange(len(instances.syntax)))) > 0)


def explain(stage: Stage, instances: Instances, word: int) -> Decision:
    row = Rows.of_predicates(np.array([word]))
    found = stage.margins(instances, row)[0] > 0
    return Decision.among("pi", "Is it a predicate?", stage.answers(instances, row, YES_OR_NO[int(found)]))
