"""Explanations of a model's decisions: the competing answers, and the weights that make up their scores."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Contribution:
    template: str
    value: str | None
    weight: float


@dataclass(frozen=True)
class Answer:
    """One possible answer to a decision. `score` is the model's raw score, which is the sum of the contributions."""

    answer: str
    probability: float
    score: float
    chosen: bool
    contributions: list[Contribution]


@dataclass(frozen=True)
class Decision:
    stage: str
    question: str
    answers: list[Answer]  # most probable first; empty if no classifier was used

    @classmethod
    def among(cls, stage: str, question: str, answers: Iterable[Answer]) -> "Decision":
        return cls(stage, question, sorted(answers, key=lambda answer: (-answer.probability, not answer.chosen)))
