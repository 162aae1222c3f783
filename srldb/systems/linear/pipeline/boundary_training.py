"""Training the boundary classifier on the gold arguments that have gold spans."""

import numpy as np
from scipy import sparse

from ....features.space import FeatureSpace
from ...span_decoding import labels_that_share_spans
from ...training import TrainingData
from ..classifier import Classifier
from ..training.liblinear import NEAR_ZERO
from .boundaries import Boundaries
from .edges import TEMPLATES, Edges, Forest
from .reranker_training import MIN_COUNT, Design

COST = 0.3
# The share of gold arguments that is hidden. Otherwise the classifier would never see a missed neighbour, and would
# learn to extend a phrase over it.
_HIDDEN = 0.2


def fit(data: TrainingData, seed: int) -> Boundaries | None:
    """Return None if no span of the training sentences leaves a choice to learn from."""
    gold = data.gold.of_arguments(np.random.default_rng(seed % 2**64).random(len(data.gold.label)) >= _HIDDEN)
    if gold.span is None or not gold.span.any():
        return None
    every = Edges.of(Forest(data.syntax), gold)
    is_right = data.syntax.token[every.word] == gold.span.ravel()[every.choice]
    # An end teaches nothing if it is the only candidate, or if the right word is not among the candidates.
    is_useful = (np.bincount(every.choice, is_right) > 0) & (np.bincount(every.choice) > 1)
    if not is_useful.any():
        return None
    used = is_useful[every.choice]
    edges = every.only(used)
    space, matrix = FeatureSpace.fit(TEMPLATES, edges.source(), MIN_COUNT)
    if not len(space):
        return None
    design = Design.of_choices(np.unique(edges.choice, return_inverse=True)[1], edges.predicate, is_right[used], matrix)
    weights = design.fit(data.words, COST)
    kept = np.where(np.abs(weights) > NEAR_ZERO, weights, 0).astype(np.float32)
    return Boundaries(
        Classifier(space, sparse.csr_matrix(kept[:, None]), np.arange(1)).compacted(),
        labels_that_share_spans(data.gold),
    )
