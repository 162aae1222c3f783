"""The second step of labelling a sentence: the heads, labels and spans of its predicates' arguments."""

from typing import NamedTuple

import numpy as np

from ..._util.arrays import Floats, Ints, Mask, log_softmax
from ..span_decoding import decode_spans
from .distances import distances_from
from .graphs import Graphs
from .words import Encoded

# The probability from which a label is given. In theory F1 is best at about 0.42, but the network is overconfident.
THRESHOLD = 0.5
SMALL_CORPUS_THRESHOLD = 0.35  # a model with less to learn from spreads its probability over more labels
_SURE = 0.7  # an argument of this probability is kept even inside another's phrase, which may have several heads


class Arguments(NamedTuple):
    """Arguments in text order, by predicate. Words count from 0."""

    owner: Ints  # an index into the predicates
    head: Ints
    label: Ints  # an index into the vocabulary's labels
    probability: Floats
    span: Ints  # a row per argument, with its first and last word

    def only(self, kept: Mask) -> "Arguments":
        return Arguments._make(column[kept] for column in self)


def role_probabilities(
    graphs: Graphs, sentence: Encoded, predicates: Ints, senses: Ints, paths: Ints
) -> tuple[Floats, Floats]:
    """Return the probability of each label for each predicate and word, and the vectors that spans are chosen from."""
    log_probabilities, pairs = graphs.run(
        "roles",
        states=sentence.states[None],
        sentences=np.zeros_like(predicates),
        predicates=predicates,
        senses=senses,
        distances=distances_from(predicates, len(sentence.states)),
        tree=sentence.tree.pair_features(predicates),
        paths=paths,
    )
    return np.exp(log_probabilities[:, :, 1:]), pairs


def likely_arguments(probabilities: Floats, threshold: float) -> Arguments:
    """Return the words whose best label is likely enough, each with a span of one word."""
    owner, head = np.nonzero(probabilities.max(axis=2) >= threshold)
    chosen = probabilities[owner, head]
    return Arguments(owner, head, chosen.argmax(axis=1), chosen.max(axis=1), np.column_stack([head, head]))


def with_spans(graphs: Graphs, sentence: Encoded, predicates: Ints, pairs: Floats, found: Arguments) -> Arguments:
    """Give each argument a span. A predicate's spans overlap neither each other nor the predicate."""
    if not len(found.head):
        return found
    words = np.arange(len(sentence.states))
    (scores,) = graphs.run(
        "spans",
        pairs=pairs,
        owners=found.owner,
        heads=found.head,
        distances=distances_from(found.head, len(words)),
        tree=sentence.tree.span_features(predicates[found.owner], found.head),
    )
    is_predicate = words == predicates[found.owner, None]
    scores = log_softmax(np.where(_possible_ends(found.head, is_predicate), scores, -np.inf))
    kept = ~_inside_a_likelier_span(found, np.exp(scores))
    found, is_head = found.only(kept), np.zeros((len(predicates), len(words)), bool)
    is_head[found.owner, found.head] = True
    possible = _possible_ends(found.head, is_head[found.owner] | is_predicate[kept])
    choice, word = np.nonzero(possible.reshape(-1, len(words)))
    return found._replace(span=decode_spans(choice, word, scores[kept][possible], found.owner))


def _possible_ends(heads: Ints, barriers: Mask) -> Mask:
    """For each argument, return which words can start its span and which can end it, without passing a barrier."""
    words, heads = np.arange(barriers.shape[1]), heads[:, None]
    before = np.where(barriers & (words < heads), words, -1).max(axis=1, keepdims=True)
    after = np.where(barriers & (words > heads), words, len(words)).min(axis=1, keepdims=True)
    return np.stack([(before < words) & (words <= heads), (heads <= words) & (words < after)], axis=1)


def _inside_a_likelier_span(found: Arguments, ends: Floats) -> Mask:
    """Return which arguments are more likely to be a part of another argument's phrase than to be arguments."""
    covers = np.minimum(ends[:, 0].cumsum(axis=1), ends[:, 1, ::-1].cumsum(axis=1)[:, ::-1])
    is_rival = (found.owner[:, None] == found.owner) & (found.probability[:, None] > found.probability)
    claims = covers[:, found.head] * found.probability[:, None] * is_rival
    return np.asarray((claims.max(axis=0) > found.probability) & (found.probability < _SURE))
