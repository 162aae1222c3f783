"""The values that the network can predict. Their order is that of its outputs."""

from dataclasses import dataclass
from functools import cached_property

from .lemmas import Lemmatizer
from .senses import SenseInventory

TAG_COLUMNS = ("pos", "upos", "feats")


@dataclass(frozen=True)
class Vocabulary:
    labels: list[str]  # the network's label 0 is "no argument", and these follow it
    tags: dict[str, list[str | None]]  # for each of TAG_COLUMNS; [None] if the corpus lacks it
    deprels: list[str]  # empty if the corpus has no trees
    lemmatizer: Lemmatizer
    senses: SenseInventory
    has_lemmas: bool  # if not, only the predicates' lemmas were learnt, from their senses
    has_heads: bool  # if not, each label was learnt on the first word of its span
    has_spans: bool
    shared_labels: list[str]  # neighbouring heads with the same one of these labels are one phrase

    @cached_property
    def relations(self) -> frozenset[str]:
        """The dependency relations without their subtypes, by which a tree of another scheme is recognised."""
        return frozenset(map(without_subtype, self.deprels))


def without_subtype(deprel: str | None) -> str:
    return (deprel or "_").partition(":")[0]
