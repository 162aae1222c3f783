"""Held-out sentences, on which a trainer scores a system and calibrates its probabilities."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._util.arrays import Mask
from ..corpus.batch import Batch
from ..corpus.columns import Semantics, Syntax
from ..scoring.alignment import align
from ..scoring.spans import align_spans
from .span_decoding import rule_spans
from .training import TrainingData


@dataclass(frozen=True)
class DevSet:
    syntax: Syntax
    gold: Semantics
    by_spans: bool  # whether arguments are compared by their spans, because one side has no heads

    @classmethod
    def of(cls, data: TrainingData, *, has_heads: bool = True) -> "DevSet":
        """`has_heads` says whether the system that is to be scored learnt heads."""
        syntax, gold = data.compacted()
        dev = cls(syntax, gold, not (has_heads and marks_heads(syntax, gold)))
        return replace(dev, gold=dev.comparable(gold, syntax))

    def comparable(self, semantics: Semantics, syntax: Syntax) -> Semantics:
        """Add the rules' spans, if spans are compared and `semantics` has none."""
        lacks_spans = self.by_spans and semantics.span is None
        return replace(semantics, span=rule_spans(syntax, semantics)) if lacks_spans else semantics

    @cached_property
    def batch(self) -> Batch:
        return Batch(self.syntax, self.gold.predicate)

    def f1(self, found: Semantics) -> float:
        """Return the ArgF1, or else the span F1, of a labelling of `batch`."""
        gold, system = self.gold.by_sentence(self.syntax), found.by_sentence(self.syntax)
        if self.by_spans:
            labels = [
                (each.kind, each.gold, each.predicted)
                for each in align_spans(zip(range(len(gold)), gold, system, strict=True))
            ]
        else:
            labels = [(each.kind, each.gold, each.predicted) for each in align(gold, system) if each.argument]
        total = sum(bool(wanted) + bool(given) for _, wanted, given in labels)
        return 200 * sum(kind == "correct" for kind, _, _ in labels) / max(total, 1)

    def is_correct(self, found: Semantics) -> Mask:
        """Return whether each argument in a labelling of `batch` is correct."""
        wanted = set(self._keys(self.gold))
        return np.array([key in wanted for key in self._keys(found)], bool)

    def _keys(self, semantics: Semantics) -> list[tuple[object, ...]]:
        place = semantics.span.T if self.by_spans and semantics.span is not None else [semantics.argument]
        return list(zip(semantics.owner, semantics.label, *place, strict=True))


def marks_heads(syntax: Syntax, gold: Semantics) -> bool:
    """Return False for spans without a tree, whose labels are all on their first tokens."""
    return gold.span is None or bool((syntax.token[gold.argument] != gold.span[:, 0]).any())
