"""Aligning gold and system phrases as CoNLL-2005's srl-eval.pl does, for both the span scores and the span errors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ..corpus.sentence import Predicate
from ..corpus.spans import Tree

Pieces = tuple[tuple[int, int], ...]  # the first and last token of each piece of a phrase


class Phrase(NamedTuple):
    """A whole argument. It has several pieces if it is discontinuous."""

    label: str
    pieces: Pieces
    probability: float | None  # that of its first piece


class SpanOutcome(NamedTuple):
    """The result of comparing a gold phrase with a predicted one. Either may be absent."""

    sentence: int
    predicate: int
    kind: str  # correct, label, boundary, missed or spurious
    gold: str | None
    predicted: str | None
    gold_span: Pieces | None
    predicted_span: Pieces | None
    probability: float | None


def with_rule_spans(predicates: Sequence[Predicate], tree: Tree) -> list[Predicate]:
    """Return the predicates with the rule's span on each argument that has none."""
    result = []
    for predicate in predicates:
        spans = {} if all(each.span for each in predicate.arguments) else tree.spans(predicate)
        arguments = [each._replace(span=each.span or spans[each.head]) for each in predicate.arguments]
        result.append(predicate._replace(arguments=arguments))
    return result


def phrases_of(predicate: Predicate) -> list[Phrase]:
    """Return the phrases that count in the scores, with each C-X joined to the latest X before it."""
    pieces = {(each.span, each.label): each.probability for each in predicate.arguments if each.span}
    phrases: list[Phrase] = []
    latest: dict[str, int] = {}
    for span, written in sorted(pieces):
        label = written.removeprefix("C-")
        if label != written and label in latest:
            begun = phrases[latest[label]]
            phrases[latest[label]] = begun._replace(pieces=(*begun.pieces, span))
        elif label != "V":
            latest[label] = len(phrases)
            phrases.append(Phrase(label, (span,), pieces[span, written]))
    return phrases


def align_spans(sentences: Iterable[tuple[int, Sequence[Predicate], Sequence[Predicate]]]) -> list[SpanOutcome]:
    """Return the outcomes of the sentences, each given as its number, gold predicates and system predicates.

    There are none if no gold argument has a span, since there is then nothing to score against.
    """
    outcomes: list[SpanOutcome] = []
    for sentence, *sides in sentences:
        wanted, given = ({each.token: phrases_of(each) for each in side} for side in sides)
        for token in sorted(wanted.keys() | given.keys()):
            for kind, gold, system in _paired(wanted.get(token, []), given.get(token, [])):
                label, span, _ = gold or (None, None, None)
                answer, answer_span, probability = system or (None, None, None)
                outcomes.append(SpanOutcome(sentence, token, kind, label, answer, span, answer_span, probability))
    return outcomes if any(each.gold for each in outcomes) else []


def _overlap(a: Phrase, b: Phrase) -> int:
    return sum(max(min(one[1], two[1]) - max(one[0], two[0]) + 1, 0) for one, two in product(a.pieces, b.pieces))


# How well a gold and a predicted phrase fit each kind, where 0 means not at all. Earlier kinds are paired first.
_FIT: dict[str, Callable[[Phrase, Phrase], int]] = {
    "correct": lambda gold, system: gold.pieces == system.pieces and gold.label == system.label,
    "label": lambda gold, system: gold.pieces == system.pieces,
    "boundary": lambda gold, system: gold.label == system.label and _overlap(gold, system),
}


def _paired(gold: list[Phrase], system: list[Phrase]) -> Iterator[tuple[str, Phrase | None, Phrase | None]]:
    """Yield each phrase of one predicate exactly once, with the kind of outcome and its partner if it has one."""
    wanted, given = dict(enumerate(gold)), dict(enumerate(system))
    for kind, fit in _FIT.items():
        fits = [(-size, a, b) for a, b in product(wanted, given) if (size := fit(wanted[a], given[b]))]
        for _, a, b in sorted(fits):
            if a in wanted and b in given:
                yield kind, wanted.pop(a), given.pop(b)
    yield from (("missed", each, None) for each in wanted.values())
    yield from (("spurious", None, each) for each in given.values())
