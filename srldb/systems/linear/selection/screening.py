"""A cheap estimate of the gain from adding a template: one Newton step on the current model's residuals."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import expit

from ...._util.arrays import Floats, Ints, Mask
from ....features.column import Column, Source
from ....features.space import encode
from ....features.templates import parts_of
from ...calibration import log_odds

SMALL_RESIDUAL = 0.1  # decisions with a smaller residual than this are subsampled
REGULARISATION = 2.0  # the L2 penalty on the Newton step


class Residuals(NamedTuple):
    """Binary decisions, each about one label in one row. After subsampling, each stands for `weight` of them."""

    row: Ints
    label: Ints
    answer: Floats
    probability: Floats
    weight: Floats
    held_out: Mask

    @classmethod
    def of(cls, row: Ints, label: Ints, answer: Floats | Mask, probability: Floats, held_out: Mask) -> "Residuals":
        chance = np.minimum(np.abs(answer - probability) / SMALL_RESIDUAL, 1)
        kept = np.flatnonzero(np.random.default_rng(0).random(len(row)) < chance)
        return cls(row[kept], label[kept], answer[kept] * 1.0, probability[kept], 1 / chance[kept], held_out[kept])

    def columns(self, source: Source) -> Callable[[str], Column]:
        return cache(lambda part: source.column(part).take(self.row))

    def recalibrated(self, templates: Sequence[str], source: Source) -> "Residuals":
        """Return the residuals after one Newton step for the bias and for each template that the model already has.

        SVM margins are not log-odds, and a candidate template should get no credit merely for correcting that.
        """
        residuals, column = self, self.columns(source)
        for parts in [[], *map(parts_of, templates)]:
            change, _ = _Stepper(residuals).step([*map(column, parts)])
            residuals = residuals._replace(probability=expit(log_odds(residuals.probability) + change))
        return residuals


class _Stepper:
    def __init__(self, residuals: Residuals) -> None:
        _, label, answer, probability, weight, held_out = residuals
        self.labels = Column(pa.nulls(label.max(initial=0) + 1), label)
        gradient = weight * (answer - probability)
        # A confidently wrong decision has almost no curvature, so without this floor its step would be unbounded.
        curvature = np.maximum(weight * probability * (1 - probability), np.abs(gradient) / 4)
        self.training = gradient * ~held_out, curvature * ~held_out
        self.held_out = gradient * held_out, curvature * held_out

    def step(self, columns: Sequence[Column]) -> tuple[Floats, float]:
        """Take one Newton step. Return the change in each decision's log-odds, and the decrease in held-out loss.

        The training rows give the direction. The held-out rows give the step length, since the members of a set-valued
        template overlap.
        """
        size = len(self.labels.codes)
        rows, _, encoded = encode([self.labels, *columns], size)
        feature, expanded = encoded.indices.to_numpy(), any(column.offsets is not None for column in columns)
        gradient, curvature = (np.bincount(feature, each[rows] if expanded else each) for each in self.training)
        change = (gradient / (curvature + REGULARISATION))[feature]
        change = np.bincount(rows, change, size) if expanded else change
        slope, bend = self.held_out[0] @ change, self.held_out[1] @ change**2
        length = float(np.clip(slope / max(bend, 1e-9), 0, 1.5))
        return length * change, float(length * slope - length**2 * bend / 2)


def estimates(templates: Sequence[str], source: Source, residuals: Residuals) -> Floats:
    """Estimate the decrease in held-out log loss from one Newton step on each template's weights."""
    stepper, column = _Stepper(residuals), residuals.columns(source)
    return np.array([stepper.step([*map(column, parts_of(template))])[1] for template in templates])
