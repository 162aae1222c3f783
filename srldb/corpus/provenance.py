"""Where a sentence's labels come from: from nobody, from a model, or from a person who checked them."""

from collections.abc import Iterable
from typing import NamedTuple

CHECKED = "checked"
UNLABELLED = "unlabelled"
MODEL_PREFIX = "model:"


def from_model(reference: str) -> str:
    return MODEL_PREFIX + reference


def model_of(provenance: str | None) -> str | None:
    """Return the reference of the model that labelled a sentence, if one did."""
    return provenance.removeprefix(MODEL_PREFIX) if provenance and provenance.startswith(MODEL_PREFIX) else None


class ProvenanceCounts(NamedTuple):
    """How many sentences have each kind of provenance."""

    checked: int
    model_labelled: int
    unlabelled: int

    @classmethod
    def of(cls, provenances: Iterable[str]) -> "ProvenanceCounts":
        values = list(provenances)
        checked, unlabelled = values.count(CHECKED), values.count(UNLABELLED)
        return cls(checked, len(values) - checked - unlabelled, unlabelled)
