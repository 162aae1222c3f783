"""Where a sentence's labels come from: from nobody, from a model, or from a person who checked them."""

from collections.abc import Iterable
from typing import NamedTuple

from .sentence import Sentence

CHECKED = "checked"
UNLABELLED = "unlabelled"
MODEL_PREFIX = "model:"


def from_model(reference: str) -> str:
    return MODEL_PREFIX + reference


def model_of(provenance: str | None) -> str | None:
    """Return the reference of the model that labelled a sentence, if one did."""
    return provenance.removeprefix(MODEL_PREFIX) if provenance and provenance.startswith(MODEL_PREFIX) else None


def provenance_of(sentence: Sentence) -> str:
    """Return the provenance to store. Labels that are not known to come from a model count as checked."""
    if not sentence.annotated:
        return UNLABELLED
    if sentence.provenance and (sentence.provenance == CHECKED or model_of(sentence.provenance)):
        return sentence.provenance
    is_only_marked = sentence.predicates and not any(each.sense or each.arguments for each in sentence.predicates)
    return UNLABELLED if is_only_marked else CHECKED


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
