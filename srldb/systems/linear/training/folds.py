"""Folds of a training corpus, by sentence."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from .training_set import TrainingSet

MIN_SENTENCES_PER_FOLD = 4
# A fold used only for calibration is trained on at most about this many predicates, to keep training fast.
CALIBRATION_PREDICATES = 8_000
# Scoring on more held-out predicates than this would cost time without changing a choice.
ENOUGH_PREDICATES = 5_000


class Fold(NamedTuple):
    training: TrainingSet
    held_out: TrainingSet


def split(data: TrainingSet, count: int) -> list[Fold]:
    """Split the sentences into `count` folds. Return an empty list if too few distinct sentences have arguments."""
    if data.distinct_examples < count * MIN_SENTENCES_PER_FOLD:
        return []
    fold = data.folds(count)
    return [Fold(data.only(fold != number), data.only(fold == number)) for number in range(count)]


def with_rough_fits(folds: Sequence[Fold]) -> list[Fold]:
    return [Fold(replace(fold.training, rough=True), fold.held_out) for fold in folds]


def for_calibration(fold: Fold) -> Fold:
    share = CALIBRATION_PREDICATES / len(fold.training.gold.predicate)
    return Fold(*(part.only(part.draws < share * times) for part, times in zip(fold, (1, 2), strict=True)))


def enough_to_score(folds: Sequence[Fold]) -> list[Fold]:
    return list(folds[: math.ceil(ENOUGH_PREDICATES / len(folds[0].held_out.gold.predicate))])
