"""Calibration: turns classifier scores into probabilities that are accurate on unseen sentences."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from .._util.arrays import Floats, Mask

# The strength of the prior toward the default, as a number of examples. It matters only when there is little data.
_PRIOR = 2.0


def log_odds(probabilities: Floats) -> Floats:
    clipped = np.clip(probabilities.astype(np.float64), 1e-6, 1 - 1e-6)
    odds: Floats = np.log(clipped) - np.log1p(-clipped)
    return odds


def sense_evidence(probability: Floats, seen: Floats) -> list[Floats]:
    """Return the evidence that chosen senses are correct. `seen` is how often each one's lemma was in training.

    A lemma with only one known sense gives it probability 1, which says little if the lemma is rare.
    """
    certain, rarity = probability == 1, 1 / np.sqrt(np.maximum(seen, 1))
    return [np.where(certain, 4.0, log_odds(probability)), certain * 1.0, certain * rarity, rarity, (seen == 0) * 1.0]


def fit_scale(log_likelihood: Callable[[float], float], default: float) -> float:
    """Return the inverse temperature that maximises the held-out likelihood, with a prior toward `default`."""
    from scipy.optimize import minimize_scalar  # slow to import, and labelling never needs it

    def loss(log_scale: float) -> float:
        return float(_PRIOR * (log_scale - np.log(default)) ** 2 - log_likelihood(float(np.exp(log_scale))))

    return round(float(np.exp(minimize_scalar(loss, bounds=(-2, 3), options={"xatol": 0.005}).x)), 3)


def fit_calibration(evidence: Sequence[Floats], correct: Mask) -> list[float]:
    """Fit a logistic regression that predicts from `evidence` whether an answer is correct, and return its weights.

    The first item of `evidence` must be the uncalibrated log-odds.
    """
    from scipy.optimize import minimize

    matrix = np.column_stack([*evidence, np.ones(len(correct))])
    raw = np.eye(matrix.shape[1])[0]

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores, drift = (matrix * weights).sum(axis=1), weights - raw
        value = np.logaddexp(0, np.where(correct, -scores, scores)).sum() + _PRIOR * (drift**2).sum() / 2
        return value, (matrix * (expit(scores) - correct)[:, None]).sum(axis=0) + _PRIOR * drift

    return [round(float(weight), 4) for weight in minimize(loss, raw, jac=True, method="BFGS").x]


def calibrated(weights: Sequence[float], evidence: Sequence[Floats]) -> Floats:
    """Return the probability that each answer is correct. If `weights` is empty, it is left uncalibrated."""
    if not weights:
        return np.asarray(expit(evidence[0]))
    scores = sum(weight * each for weight, each in zip(weights, evidence, strict=False))
    return np.asarray(expit(scores + weights[-1]))
