"""Learnt span boundaries: a softmax over the candidates for each end of an argument's span."""

from dataclasses import dataclass, replace

import numpy as np

from ...._util.arrays import log_softmax_within
from ....corpus.columns import Semantics, Syntax
from ...protocol import Weights
from ...span_decoding import decode_spans, with_shared_spans, without_opening_references
from ..classifier import Classifier
from .edges import Edges, Forest

# A phrase is given if its label and both its ends are right with this probability, which is about half of an F1.
_PHRASE_THRESHOLD = 0.4


@dataclass(frozen=True)
class Boundaries:
    classifier: Classifier
    shared_labels: list[str]  # neighbouring heads with the same one of these labels are one phrase

    def with_spans(self, syntax: Syntax, semantics: Semantics) -> Semantics:
        """Give each argument a span. A predicate's spans overlap neither each other nor the predicate."""
        if not len(semantics.argument):
            return replace(semantics, span=np.zeros((0, 2), dtype=np.int64))
        forest = Forest(syntax)
        semantics = _one_argument_per_name(forest, semantics)
        edges = Edges.of(forest, semantics)
        scores = log_softmax_within(edges.choice, self.classifier.scores(edges.source())[:, 0])
        ends = decode_spans(edges.choice, edges.word, scores, semantics.owner)
        ends_are_right = np.exp(scores[edges.word == ends.ravel()[edges.choice]].reshape(-1, 2).sum(axis=1))
        is_likely = semantics.probability * ends_are_right > _PHRASE_THRESHOLD
        likely = replace(semantics, span=syntax.token[ends]).of_arguments(is_likely)
        return with_shared_spans(without_opening_references(likely), self.shared_labels)

    def weights(self) -> Weights:
        return Weights.of("boundaries", "*", self.classifier.space.describe(), None, self.classifier.weights)


def _one_argument_per_name(forest: Forest, semantics: Semantics) -> Semantics:
    """Of a predicate's arguments in one name, keep the most probable, unless the predicate is in that name too."""
    assert semantics.probability is not None
    name = forest.name[semantics.argument]
    is_inside = name == forest.name[semantics.predicate[semantics.owner]]
    order = np.argsort(-semantics.probability, kind="stable")
    _, best = np.unique(np.column_stack([semantics.owner, name])[order], axis=0, return_index=True)
    return semantics.of_arguments(is_inside | np.isin(np.arange(len(name)), order[best]))
