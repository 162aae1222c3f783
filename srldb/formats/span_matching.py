"""Giving the head labels of one predicate the spans that a bracket file has for it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..corpus.sentence import Argument
from .labels import spelt


class Matched(NamedTuple):
    arguments: list[Argument]  # the head labels, each with its span if it has one
    unused: int  # brackets that no head label took
    relabelled: int  # brackets that went to a head with another label


def matched(heads: Sequence[Argument], brackets: Sequence[Argument]) -> Matched:
    """Match head labels with brackets, leaving their heads, labels and order as they are.

    A head takes the bracket around it that has its label. Several heads can share one, since a phrase that is not a
    subtree has several heads. Each bracket that is left goes to the nearest free head with its label, or else to a
    free head inside it.
    """
    labels = [spelt(each.label, "short") for each in heads]
    spans: dict[int, tuple[int, int]] = {}
    left = [(spelt(each.label, "short"), each.span) for each in brackets if each.span]

    def free(span: tuple[int, int]) -> list[tuple[int, int]]:
        """Return the distance and the index of each head that has no span yet, nearest first."""
        distances = (max(span[0] - each.head, each.head - span[1], 0) for each in heads)
        return sorted((distance, at) for at, distance in enumerate(distances) if at not in spans)

    for label, span in [*left]:
        if inside := [at for distance, at in free(span) if not distance and labels[at] == label]:
            spans |= dict.fromkeys(inside, span)
            left.remove((label, span))
    for label, span in [*left]:
        if outside := [at for _, at in free(span) if labels[at] == label]:
            spans[outside[0]] = span
            left.remove((label, span))
    relabelled = 0
    for _, span in left:
        if inside := [at for distance, at in free(span) if not distance]:
            spans[inside[0]] = span
            relabelled += 1
    arguments = [each._replace(span=spans.get(at)) for at, each in enumerate(heads)]
    return Matched(arguments, len(left) - relabelled, relabelled)
