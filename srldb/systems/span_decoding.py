"""Choosing the ends of a predicate's spans together, so that the spans do not overlap."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._util.arrays import Floats, Ints, Mask, best_of_each, offsets_of
from ..corpus.columns import Semantics, Syntax
from ..corpus.spans import Tree


def decode_spans(choice: Ints, word: Ints, scores: Floats, owner: Ints) -> Ints:
    """Return the first and last word of each argument, with the best total score among spans that do not overlap.

    Each `word` is a candidate for one `choice`, which is 2a for the start of argument a and 2a + 1 for its end.
    A candidate never passes another head, so only an argument's end and the next argument's start can conflict.
    """
    chosen, offsets = word[best_of_each(choice, scores)], offsets_of(np.bincount(choice))
    for argument in np.flatnonzero((owner[:-1] == owner[1:]) & (chosen[1:-1:2] >= chosen[2::2])):
        end = 2 * argument + 1
        ends, starts = (slice(offsets[each], offsets[each + 1]) for each in (end, end + 1))
        totals = np.where(word[ends, None] < word[starts], scores[ends, None] + scores[starts], -np.inf)
        row, column = np.unravel_index(totals.argmax(), totals.shape)
        chosen[end], chosen[end + 1] = word[ends][row], word[starts][column]
    return chosen.reshape(-1, 2)


def rule_spans(syntax: Syntax, semantics: Semantics) -> Ints:
    """Return the first and the last token of each argument's span, as the rules give it."""
    spans = []
    columns = [syntax.words[name].to_pylist() for name in ("form", "head", "deprel", "upos")]
    for start, end, predicates in zip(syntax.starts, syntax.starts[1:], semantics.by_sentence(syntax), strict=False):
        if any(each.arguments for each in predicates):
            tree = Tree(*(column[start:end] for column in columns))
            for predicate in predicates:
                by_head = tree.spans(predicate)
                spans += [by_head[head] for head in predicate.labels_by_head()]
    return np.array(spans, dtype=np.int64).reshape(-1, 2)


def labels_that_share_spans(gold: Semantics) -> list[str]:
    """Return the labels for which two neighbouring heads are usually parts of one phrase.

    A phrase that is not a subtree can have several heads. In "Let [me know]", both words depend on "Let".
    """
    if gold.span is None:
        return []
    pairs = np.flatnonzero(_continues(gold) & gold.span[1:].any(axis=1))
    is_shared, label = (gold.span[pairs] == gold.span[pairs + 1]).all(axis=1), gold.label[pairs]
    return [each for each in sorted(set(label)) if is_shared[label == each].mean() > 0.5]


def with_shared_spans(semantics: Semantics, labels: Sequence[str]) -> Semantics:
    """Give neighbouring heads with the same one of these labels a single span."""
    if semantics.span is None or not len(semantics.label):
        return semantics
    starts = np.append(True, ~(_continues(semantics) & np.isin(semantics.label[1:], labels)))
    phrase, first, last = np.cumsum(starts) - 1, semantics.span[starts, 0], semantics.span[np.roll(starts, -1), 1]
    return replace(semantics, span=np.column_stack([first[phrase], last[phrase]]))


def with_one_phrase_each(semantics: Semantics, labels: Sequence[str]) -> Semantics:
    """Where a predicate has several phrases with the same one of these labels, keep only the most probable."""
    if semantics.span is None or semantics.probability is None:
        return semantics
    keys, starts = list(zip(semantics.owner.tolist(), semantics.label, strict=True)), semantics.span[:, 0].tolist()
    best = {keys[at]: starts[at] for at in np.argsort(semantics.probability, kind="stable")}
    kept = [key[1] not in labels or best[key] == start for key, start in zip(keys, starts, strict=True)]
    return semantics.of_arguments(np.array(kept, bool))


def without_opening_references(semantics: Semantics) -> Semantics:
    """Turn R-X into X where it opens the sentence and the predicate has no X.

    R-X refers back to an X, as a relative pronoun does. The "Who" of a question looks the same, but is the X itself.
    """
    if semantics.span is None:
        return semantics
    labels = semantics.label.copy()
    for at in np.flatnonzero(semantics.span[:, 0] == 1):
        if labels[at].startswith("R-") and labels[at][2:] not in labels[semantics.owner == semantics.owner[at]]:
            labels[at] = labels[at][2:]
    return replace(semantics, label=labels)


def _continues(semantics: Semantics) -> Mask:
    """For each argument but the first: whether the one before has the same predicate, label and side of it."""
    columns = semantics.owner, semantics.label, np.sign(semantics.argument - semantics.predicate[semantics.owner])
    return np.asarray(np.logical_and.reduce([each[1:] == each[:-1] for each in columns]))
