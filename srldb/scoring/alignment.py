"""Aligning gold and system semantic dependencies. Both the scores and the errors are derived from the alignment."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..corpus.sentence import Predicate


class Outcome(NamedTuple):
    """The result of comparing one dependency: a predicate's sense if `argument` is None, or else one label."""

    sentence: int
    predicate: int
    argument: int | None
    kind: str  # correct, sense, missed_predicate, spurious_predicate, missed, spurious or label
    gold: str | None
    predicted: str | None


def sense_key(sense: str) -> str:
    """Return the part of a sense that eval09.pl compares.

    For a sense with exactly one dot, that is the suffix, and a suffix of digits is compared as a number.
    """
    parts = sense.split(".")
    if len(parts) != 2 or not parts[1]:
        return sense
    return str(int(parts[1])) if parts[1].isascii() and parts[1].isdigit() else parts[1]


def align(gold: Iterable[Sequence[Predicate]], system: Iterable[Sequence[Predicate]]) -> list[Outcome]:
    """Return all the outcomes of a corpus, given each sentence's gold and system predicates."""
    outcomes: list[Outcome] = []
    for sentence, sides in enumerate(zip(gold, system, strict=True), 1):
        # Only a token with a sense counts as a predicate.
        wanted, given = ({each.token: each for each in side if each.sense} for side in sides)
        for token in sorted(wanted.keys() | given.keys()):
            nothing = Predicate(token, None)
            outcomes += _proposition(sentence, wanted.get(token, nothing), given.get(token, nothing))
    return outcomes


def _proposition(sentence: int, gold: Predicate, system: Predicate) -> Iterator[Outcome]:
    if gold.sense and system.sense:
        kind = "correct" if sense_key(gold.sense) == sense_key(system.sense) else "sense"
    else:
        kind = "missed_predicate" if gold.sense else "spurious_predicate"
    yield Outcome(sentence, gold.token, None, kind, gold.sense, system.sense)

    gold_labels, system_labels = gold.labels_by_head(), system.labels_by_head()
    for head in sorted(gold_labels.keys() | system_labels.keys()):
        wanted, given = set(gold_labels.get(head, ())), set(system_labels.get(head, ()))
        for label in sorted(wanted & given):
            yield Outcome(sentence, gold.token, head, "correct", label, label)
        for missing, extra in zip_longest(sorted(wanted - given), sorted(given - wanted)):
            kind = "label" if missing and extra else "missed" if missing else "spurious"
            yield Outcome(sentence, gold.token, head, kind, missing, extra)
