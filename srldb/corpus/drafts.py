"""A draft: the labels that a person has given a stored sentence, but not yet committed."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from .provenance import CHECKED
from .sentence import Argument, Layer, Predicate, Sentence
from .spans import with_phrases


@dataclass(frozen=True)
class Phrase:
    """An argument as an editor shows it. Without a `head`, it gets the head of its span."""

    label: str
    span: tuple[int, int]
    head: int | None = None
    probability: float | None = None


@dataclass(frozen=True)
class Proposition:
    token: int
    sense: str | None
    extent: tuple[int, int]
    arguments: list[Phrase]
    probability: float | None = None


@dataclass(frozen=True)
class Draft:
    id: str  # new at each save, so that a save can name the very drafts that it replaces
    uid: str
    base: str  # the `state_of` the stored sentence when the editing began
    words: list[str]  # so that the draft can be read even after the sentence's words have changed
    propositions: list[Proposition]
    checked: bool = False

    @classmethod
    def of(cls, id: str, stored: Sentence, edited: Sentence, *, checked: bool = False) -> "Draft":
        """Return the draft that gives `stored` the labels of `edited`."""
        assert stored.uid
        return cls(id, stored.uid, state_of(stored), list(stored.forms), propositions_of(edited), checked)

    def has_labels_of(self, other: "Draft") -> bool:
        return self.words == other.words and _labels(self.propositions) == _labels(other.propositions)

    def changes_labels_of(self, stored: Sentence) -> bool:
        return not self.has_labels_of(Draft.of("", stored, stored))

    def changes(self, stored: Sentence) -> bool:
        return self.changes_labels_of(stored) or (self.checked and stored.provenance != CHECKED)

    def is_outdated_by(self, stored: Sentence) -> bool:
        """Return whether committing it would overwrite a change that was made to the sentence meanwhile."""
        return self.base != state_of(stored) and self.changes_labels_of(stored)

    def as_correction(self) -> Sentence:
        """Return a sentence that has only words and labels, as if it had been read from jsonl."""
        predicates = [
            Predicate(p.token, p.sense, [Argument(a.head or a.span[0], a.label, span=a.span) for a in p.arguments])
            for p in self.propositions
        ]
        headless = [(p.token, a.span[0], a.label) for p in self.propositions for a in p.arguments if not a.head]
        length = len(self.words)
        return Sentence(
            self.words,
            Layer.empty(length),
            Layer.empty(length),
            predicates,
            [None] * length,
            [None] * length,
            layout="jsonl",
            extents={each.token: each.extent for each in self.propositions},
            headless=frozenset(headless),
            uid=self.uid,
        )


def propositions_of(sentence: Sentence) -> list[Proposition]:
    return [
        Proposition(
            each.token,
            each.sense,
            sentence.extent(each),
            [Phrase(a.label, a.span_or_head, a.head, a.probability) for a in each.arguments],
            each.probability,
        )
        for each in with_phrases(sentence).predicates
    ]


def state_of(sentence: Sentence) -> str:
    """Return a digest of all that a draft relies on: the words, the tree and the labels."""
    state = list(sentence.forms), list(sentence.written_layer.head), _labels(propositions_of(sentence))
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:32]


def _labels(propositions: Sequence[Proposition]) -> list[object]:
    """Return the labels in a fixed order, without their probabilities."""
    return [
        (each.token, each.sense, *each.extent, sorted((*a.span, a.head or 0, a.label) for a in each.arguments))
        for each in sorted(propositions, key=lambda each: each.token)
    ]
