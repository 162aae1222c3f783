"""Scoring one sequence of sentences against another."""

import logging
import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from .._util.errors import SrldbError
from .._util.files import PathLike
from .._util.plurals import count_of
from ..corpus.edits import checked
from ..corpus.heads import headed
from ..corpus.rules import MASK, is_bracketed, token_on_cycle
from ..corpus.sentence import Layer, Predicate, Sentence
from ..corpus.spans import Tree
from ..formats.conll09 import without_spaces
from ..formats.reader import Paths, Reader
from .alignment import align
from .label_sets import warn_of_other_labels
from .scores import Scores, summarise
from .spans import SpanOutcome, align_spans, with_rule_spans

log = logging.getLogger(__name__)

Side = PathLike | Iterable[Sentence]

NO_HEADS = (
    "The gold side has spans and no trees, so ArgF1 and SemF1 compare only the first token of each span. Use SpanF1."
)


class Scored(NamedTuple):
    scores: Scores
    spans: list[SpanOutcome]  # the outcomes behind the span scores


def score(
    gold: Side, system: Side, *, encoding: str = "utf-8", syntax: Paths | None = None, skip_invalid: bool = False
) -> Scores:
    """Score a system's file or sentences as eval09.pl does, and as srl-eval.pl does if the gold side has spans.

    `syntax` is the UD file for stand-off up2 or bracket files. With `skip_invalid`, a sentence that is faulty on either
    side is not scored.
    """
    return score_pairs(lined_up(gold, system, Reader(encoding, syntax, skip_invalid))).scores


def score_pairs(pairs: Iterable[tuple[Sentence, Sentence]]) -> Scored:
    wanted, given, lengths, attachment_errors, with_spans = [], [], [], [], []
    lacks_heads = False
    for number, (expected, actual) in enumerate(pairs, 1):
        lacks_heads |= _lacks_heads(expected)
        if expected.has_gold_spans:
            with_spans.append((number, expected.predicates, _spanned(actual)))
        wanted.append(expected.predicates)
        given.append(actual.predicates)
        lengths.append(len(expected))
        if expected.gold.has_tree and actual.written_layer.has_tree:
            # A labelled test file has no HEAD column: its tree is the predicted one.
            tree = actual.written_layer
            arcs = zip(expected.gold.head, expected.gold.deprel, tree.head, tree.deprel, strict=True)
            attachment_errors.append(sum(arc[:2] != arc[2:] for arc in arcs))
    spans = align_spans(with_spans)
    if not spans and not any(predicate.sense for predicates in wanted for predicate in predicates):
        raise SrldbError("The gold file has no senses or arguments to score against. Give it first.")
    tree_errors = np.array(attachment_errors) if len(attachment_errors) == len(lengths) else None
    scores = summarise(align(wanted, given), np.array(lengths), tree_errors, spans)
    warn_of_other_labels(scores)
    if lacks_heads:
        log.info(NO_HEADS)
    return Scored(scores, spans)


def is_tree(layer: Layer) -> bool:
    return layer.has_tree and not token_on_cycle([head or 0 for head in layer.head])


def _spanned(sentence: Sentence) -> list[Predicate]:
    """Return a system's predicates with a span on each argument. Without a tree, the rule gives the head alone."""
    layer = next(filter(is_tree, (sentence.predicted, sentence.gold)), Layer.empty(len(sentence)))
    return with_rule_spans(sentence.predicates, Tree(sentence.forms, layer.head, layer.deprel, layer.upos))


def _lacks_heads(sentence: Sentence) -> bool:
    """Return whether the sentence has spans alone and no tree, so that each argument is on its first token."""
    return (is_bracketed(sentence.layout) or bool(sentence.headless)) and not sentence.written_layer.has_tree


def _with_comparable_heads(actual: Sentence, expected: Sentence) -> Sentence:
    """Take the system's heads from its spans and the gold side's tree, if either side has no real heads."""
    if not (_lacks_heads(actual) or _lacks_heads(expected)):
        return actual
    return actual.with_predicates(headed(_spanned(actual), expected.written_layer))


def _lacks_words(sentence: Sentence) -> bool:
    """Return whether the sentence comes from a bracket file that has only props, or that masks its words."""
    return is_bracketed(sentence.layout) and set(sentence.forms) in ({"_"}, {MASK})


def _require_same_words(number: int, expected: Sentence, actual: Sentence) -> None:
    """Refuse sentences whose words differ. If either has no words, only their lengths are compared."""
    has_words = not (_lacks_words(expected) or _lacks_words(actual))
    for token, forms in enumerate(zip_longest(expected.forms, actual.forms), 1):
        if None in forms or (has_words and forms[0] != forms[1] and without_spaces(forms[0]) != forms[1]):
            first, second = ("nothing" if form is None else f"'{form}'" for form in forms)
            raise SrldbError(
                f"The files do not line up at sentence {number}, token {token}: "
                f"{first} ({expected.place}) against {second} ({actual.place})."
            )


def lined_up(gold: Side, system: Side, reader: Reader) -> Iterator[tuple[Sentence, Sentence]]:
    """Pair each gold sentence with the system's, dropping the system's labels where gold was never annotated."""
    if gold == system == "-":
        raise SrldbError("Only one of the two files can be standard input.")
    # As in eval09.pl, a system's heads are only compared with gold, so they need not form a tree.
    sides = (
        reader.in_place(side, allow_cycles=is_system)
        if isinstance(side, str | os.PathLike)
        else map(partial(checked, allow_cycles=is_system), side)
        for side, is_system in ((gold, False), (system, True))
    )
    number, left_out, unscored = 0, 0, 0
    for number, (expected, actual) in enumerate(zip_longest(*sides), 1):
        if expected is None or actual is None:
            longer, shorter = (actual, "gold") if expected is None else (expected, "system")
            raise SrldbError(
                f"The files do not line up: the {shorter} file ends before sentence {number} ({longer.place})."
            )
        if fault := expected.fault or actual.fault:
            left_out += 1
            log.warning("Left sentence %d out of both files: %s", number, fault)
            continue
        _require_same_words(number, expected, actual)
        if actual.predicates and not expected.annotated:
            unscored, actual = unscored + 1, actual.with_predicates(())
        yield expected, _with_comparable_heads(actual, expected)
    if unscored:
        log.info("Never annotated in the gold file, and so not scored: %s.", count_of(unscored, "sentence"))
    if left_out and left_out == number:
        raise SrldbError("Every sentence is faulty in one of the files, so there is nothing to score.")
    if left_out:
        log.warning("The scores leave out %d of %s.", left_out, count_of(number, "sentence"))
