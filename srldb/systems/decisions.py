"""A model's decisions laid open: the answers that competed, and the weights that made their scores."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Contribution:
    template: str
    value: str | None
    weight: float


@dataclass(frozen=True)
class Answer:
    """`score` is the model's own, and the contributions add up to it."""

    answer: str
    probability: float
    score: float
    chosen: bool
    contributions: list[Contribution]


@dataclass(frozen=True)
class Decision:
    stage: str
    question: str
    answers: list[Answer]  # the likeliest first; none if no classifier was asked

    @classmethod
    def among(cls, stage: str, question: str, answers: Iterable[Answer]) -> "Decision":
        return cls(stage, question, sorted(answers, key=lambda answer: (-answer.probability, not answer.chosen)))
