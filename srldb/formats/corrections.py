"""Applying a person's labels to a stored sentence, which keeps its trees, comments and whatever was not edited.

An exchange format shows each argument as a phrase, whether or not the corpus has spans. So the given labels are
compared with the stored ones as they were shown, and only the differences are applied.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from .._util.errors import SrldbError
from ..corpus.edits import checked
from ..corpus.heads import head_of
from ..corpus.rules import LABELS_ONLY, holds_spans, is_bracketed
from ..corpus.sentence import Argument, Predicate, Sentence
from ..corpus.spans import Tree

log = logging.getLogger(__name__)

Span = tuple[int, int]


class _Phrase(NamedTuple):
    """An argument as a person sees it. A given one may lack its head or its span."""

    label: str
    head: int | None
    span: Span | None

    def has_place_of(self, shown: "_Phrase") -> bool:
        return self.head in (None, shown.head) and self.span in (None, shown.span)


def has_only_labels(sentence: Sentence) -> bool:
    """Return whether a sentence was read from jsonl or brat, which hold no syntax."""
    return sentence.layout in LABELS_ONLY and not sentence.written_layer.has_tree


def corrected(stored: Sentence, given: Sentence) -> Sentence:
    """Return `stored` with the labels of `given`, or `stored` itself if they were not edited."""
    given = checked(given)
    _require_same_words(stored, given)
    if not given.annotated:
        return stored
    old, predicates = {each.token: each for each in stored.predicates}, []
    for predicate in given.predicates:
        phrases = _given_phrases(given, predicate)
        was = old.get(predicate.token, Predicate(predicate.token, None))
        probability = was.probability if was.sense == predicate.sense else None
        predicates.append(Predicate(was.token, predicate.sense, _arguments(stored, given, was, phrases), probability))
    is_same = predicates == [each._replace(arguments=list(each.arguments)) for each in stored.predicates]
    extents = given.extents
    if given.origin and not (extents or _lines_hold_extents(given) or given.joined_spans):
        extents = {each.token: stored.extents[each.token] for each in predicates if each.token in stored.extents}
    if is_same and extents == stored.extents:
        return stored
    return _with_labels(replace(stored, extents=dict(extents)), predicates)


def as_checked(sentence: Sentence) -> Sentence:
    """Return the sentence as one that a person has checked: without probabilities, and with the phrases that it showed.

    Spans that a model chose become gold spans. Those that follow from the tree go on doing so.
    """
    probabilities = [each.probability for each in sentence.predicates]
    probabilities += [each.probability for predicate in sentence.predicates for each in predicate.arguments]
    if sentence.annotated and not sentence.learnt_spans and all(each is None for each in probabilities):
        return sentence
    keeps_spans, predicates = _annotates_spans(sentence), []
    for predicate in sentence.predicates:
        by_rule = _rule_spans(sentence, predicate)
        arguments = [
            Argument(each.head, each.label, span=each.span)
            if keeps_spans or each.has_gold_span or each.span != by_rule[each.head]
            else Argument(each.head, each.label)
            for each in predicate.arguments
        ]
        predicates.append(Predicate(predicate.token, predicate.sense, arguments))
    joined = True if sentence.learnt_spans and not _lines_hold_spans(sentence) else sentence.joined_spans
    return _with_labels(replace(sentence, learnt_spans=False, joined_spans=joined), predicates)


def _require_same_words(stored: Sentence, given: Sentence) -> None:
    for token, (old, new) in enumerate(zip_longest(stored.forms, given.forms), 1):
        # A bracket file has _ for a space within a word.
        if new != old and not (old and is_bracketed(given.layout) and new == old.replace(" ", "_")):
            now, was = ("missing" if form is None else f"'{form[:40]}'" for form in (new, old))
            raise SrldbError(
                f"{given.place}: token {token} is {now}, but in the corpus it is {was}. This format can correct only "
                "labels. To change the words, export the corpus in its own format, and edit that."
            )


def _given_phrases(given: Sentence, predicate: Predicate) -> list[_Phrase]:
    lacks_heads = is_bracketed(given.layout)
    return [
        _Phrase(
            label, None if span and (lacks_heads or (predicate.token, head, label) in given.headless) else head, span
        )
        for head, label, _, span, *_ in predicate.arguments
    ]


def _rule_spans(sentence: Sentence, predicate: Predicate) -> dict[int, Span]:
    return Tree.of(sentence, sentence.default_layer).spans(predicate) if predicate.arguments else {}


def _arguments(stored: Sentence, given: Sentence, was: Predicate, phrases: Sequence[_Phrase]) -> list[Argument]:
    """Return the arguments of one predicate after the correction. Those that were there keep their order."""
    by_rule = _rule_spans(stored, was)
    shown = [_Phrase(each.label, each.head, each.span or by_rule[each.head]) for each in was.arguments]
    unedited = {at for at, each in enumerate(shown) if _is_hidden(stored, given, was, at, each)}
    edited = []
    for phrase in phrases:
        if not _matches(phrase, shown):
            phrase = _without_stale_head(stored, given, phrase, shown)
        unedited.update(same := _matches(phrase, shown))
        edited += [] if same else [phrase]
    if not edited and len(unedited) == len(shown):
        return list(was.arguments)

    # Each argument is paired with the phrase that the person saw or gave, and keyed by its position.
    result = {(at, 0): (was.arguments[at], shown[at].span) for at in unedited}
    for number, phrase in enumerate(edited, 1):
        places = [at for at, each in enumerate(shown) if phrase.has_place_of(each)]
        for at in places:  # a new label on a phrase that was there
            gold_span = shown[at].span if was.arguments[at].has_gold_span else None
            argument = Argument(was.arguments[at].head, phrase.label, span=gold_span)
            result[at, number] = _with_span_if_annotated(stored, argument, shown[at].span), shown[at].span
        if not places:
            head = phrase.head or head_of(phrase.span or (0, 0), stored.written_layer)
            at = next((at for at, each in enumerate(was.arguments) if each.head >= head), len(shown))
            argument = _with_span_if_annotated(stored, Argument(head, phrase.label), phrase.span)
            result[at, number - len(edited) - 1] = argument, phrase.span
    return _with_seen_spans(stored, given, was, [result[key] for key in sorted(result)])


def _matches(phrase: _Phrase, shown: Sequence[_Phrase]) -> list[int]:
    """Return the indices of the stored arguments that a phrase stands for. Several heads may share one phrase."""
    return [at for at, each in enumerate(shown) if phrase.label == each.label and phrase.has_place_of(each)]


def _is_hidden(stored: Sentence, given: Sentence, was: Predicate, at: int, shown: _Phrase) -> bool:
    """Return whether a bracket file could not show this argument, so that its absence is no edit."""
    if not is_bracketed(given.layout):
        return False
    (first, last), span = stored.extent(was), shown.span or (0, 0)
    is_no_phrase = bool(stored.joined_spans) and not was.arguments[at].span
    return is_no_phrase or first <= span[0] <= span[1] <= last


def _without_stale_head(stored: Sentence, given: Sentence, phrase: _Phrase, shown: Sequence[_Phrase]) -> _Phrase:
    """Drop a head that cannot head the given span, as when only the span was edited."""
    head, span, layer = phrase.head, phrase.span, stored.written_layer
    if not head or not span or any(map(phrase.has_place_of, shown)):
        return phrase
    if span[0] <= head <= span[1] and not span[0] <= (layer.head[head - 1] or 0) <= span[1]:
        return phrase
    if any(each.span == span and each.label == phrase.label for each in shown):
        log.warning(
            "%s: token %d is not the head of the span %d-%d of %s, so the span was followed. "
            "To place an argument by its head alone, remove its span.",
            *(given.place, head, *span, phrase.label),
        )
    return phrase._replace(head=None)


def _with_span_if_annotated(stored: Sentence, argument: Argument, span: Span | None) -> Argument:
    return argument._replace(span=span) if _annotates_spans(stored) else argument


def _with_seen_spans(
    stored: Sentence, given: Sentence, was: Predicate, pairs: Sequence[tuple[Argument, Span | None]]
) -> list[Argument]:
    """Give each argument the span that the person saw, unless the rules give it that one anyway."""
    by_rule = _rule_spans(stored, was._replace(arguments=[argument for argument, _ in pairs]))
    distinct: dict[tuple[int, str], Argument] = {}
    for argument, seen in pairs:
        head, label = argument.head, argument.label
        if not argument.span and seen != by_rule[head]:
            argument = argument._replace(span=seen)
        if (other := distinct.setdefault((head, label), argument)).span != argument.span:
            one, two = ("{}-{}".format(*(each.span or by_rule[head])) for each in (other, argument))
            raise SrldbError(
                f"{given.place}: '{stored.forms[was.token - 1]}' has two {label} arguments, on tokens {one} and {two}, "
                f"that both have the head '{stored.forms[head - 1]}'. Remove one, or change it."
            )
    return list(distinct.values())


def _lines_hold_spans(sentence: Sentence) -> bool:
    if sentence.declared and sentence.layout.startswith("up2"):
        return "UP:ARGSPANS" in sentence.declared.columns
    return holds_spans(sentence.layout)


def _lines_hold_extents(sentence: Sentence) -> bool:
    return is_bracketed(sentence.layout) or sentence.layout in LABELS_ONLY


def _annotates_spans(sentence: Sentence) -> bool:
    """Return whether each argument of the sentence is meant to have a span, instead of following the rules."""
    return _lines_hold_spans(sentence) or sentence.learnt_spans or bool(sentence.joined_spans)


def _with_labels(sentence: Sentence, predicates: Sequence[Predicate]) -> Sentence:
    """Return the sentence with these predicates. What its lines cannot hold is kept beside them, as joined spans are.

    Such a sentence counts as annotated with spans only if it did before.
    """
    result = sentence.with_predicates(predicates)
    has_spans = any(each.has_gold_span for predicate in predicates for each in predicate.arguments)
    loses_extents = sentence.extents and not _lines_hold_extents(sentence)
    needs_more = (has_spans and not _lines_hold_spans(sentence)) or loses_extents
    if needs_more and sentence.joined_spans is None:
        return replace(result, joined_spans=_lines_hold_spans(sentence) and result.has_gold_spans)
    return result
