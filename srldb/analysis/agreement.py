"""How far two annotations of the same sentences agree."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from ..corpus.changes import label_changes
from ..corpus.heads import headed
from ..corpus.provenance import UNLABELLED, model_of
from ..corpus.rules import MASK
from ..corpus.sentence import Predicate, Sentence
from ..scoring.alignment import align
from ..scoring.scores import Counts, summarise
from ..scoring.spans import align_spans

_NONE = ""  # the label of a token that is no argument

# The ways to recognise a sentence, in the order in which they are tried. Each also requires the same words.
_KEYS: list[Callable[[Sentence], Hashable]] = [
    lambda sentence: sentence.uid,
    lambda sentence: sentence.sent_id,
    lambda sentence: set(sentence.forms) not in ({"_"}, {MASK}),  # the words alone, unless they are masked
]


class Pair(NamedTuple):
    """A sentence that both corpora have, with its number in each."""

    number: int
    other_number: int
    first: Sentence
    second: Sentence


@dataclass(frozen=True)
class Disagreement:
    """One difference. `first` and `second` are what each corpus has, and the kinds are those of `corpus diff`."""

    sentence: int  # its number in the first corpus, which `uid` and `sent_id` also come from
    other_sentence: int
    uid: str | None
    other_uid: str | None
    sent_id: str | None
    kind: str
    predicate: int | None
    pred_form: str | None
    argument: int | None
    text: str | None
    first: str | None
    second: str | None


@dataclass(frozen=True)
class Agreement:
    """Kappa runs from -1 to 1, and the other scores are percentages. A score that nothing bears on is None.

    In each `Counts`, `gold` counts the first corpus's items, `predicted` the second's, and `correct` those of both.
    """

    corpora: tuple[str, str]
    sentences: int  # those that were compared
    identical_sentences: int
    unmatched: tuple[int, int]  # of each corpus
    unlabelled: int  # matched, but left out because one side or both are unlabelled
    predicates: Counts
    arguments: Counts
    spans: Counts | None
    span_sentences: int
    kappa: float | None
    sense_agreement: float | None
    labels: dict[str, Counts]
    disagreements: list[Disagreement]

    @property
    def arg_f1(self) -> float | None:
        return _f1(self.arguments)

    @property
    def predicate_f1(self) -> float | None:
        """Agreement on which words are predicates, whatever their senses."""
        return _f1(self.predicates)

    @property
    def span_f1(self) -> float | None:
        return _f1(self.spans) if self.spans else None

    def as_dict(self) -> dict[str, Any]:
        counts = ("corpora", "sentences", "identical_sentences", "unmatched", "unlabelled")
        scores = ("arg_f1", "kappa", "sense_agreement", "predicate_f1", "span_f1", "span_sentences")
        return {name: getattr(self, name) for name in (*counts, *scores)} | {
            "predicates": _sides(self.predicates),
            "arguments": _sides(self.arguments),
            "spans": _sides(self.spans) if self.spans else None,
            "labels": {label: _sides(each) for label, each in self.labels.items()},
            "disagreements": list(map(asdict, self.disagreements)),
        }


def _f1(counts: Counts) -> float | None:
    return counts.f1 if counts.gold or counts.predicted else None


def _sides(counts: Counts) -> dict[str, float | None]:
    return {"first": counts.gold, "second": counts.predicted, "both": counts.correct, "f1": _f1(counts)}


def paired(first: Sequence[Sentence], second: Sequence[Sentence]) -> list[Pair]:
    """Pair the sentences that have the same words, in the first corpus's order. Repeats are paired in order."""
    left, right, pairs = dict(enumerate(first, 1)), dict(enumerate(second, 1)), []
    for key_of in _KEYS:
        waiting = defaultdict[Hashable, deque[int]](deque)
        for number, sentence in right.items():
            if key := key_of(sentence):
                waiting[key, *sentence.forms].append(number)
        for number, sentence in list(left.items()):
            if others := waiting.get((key_of(sentence), *sentence.forms)):
                other = others.popleft()
                pairs.append(Pair(number, other, left.pop(number), right.pop(other)))
    return sorted(pairs, key=lambda pair: pair.number)


def agreement(pairs: Sequence[Pair], corpora: tuple[str, str], sizes: tuple[int, int]) -> Agreement:
    """Compare the pairs that both sides labelled. `sizes` are the corpora's numbers of sentences."""
    labelled = (each for each in pairs if UNLABELLED not in (each.first.provenance, each.second.provenance))
    compared = list(map(_with_comparable_heads, labelled))
    with_spans = [each for each in compared if _has_spans(each.first) and _has_spans(each.second)]
    scores = summarise(
        align((_all_counted(each.first) for each in compared), (_all_counted(each.second) for each in compared)),
        np.array([len(each.first) for each in compared]),
        None,
        align_spans((each.number, each.first.predicates, each.second.predicates) for each in with_spans),
    )
    senses = [(a.sense, b.sense) for each in compared for a, b in _shared_predicates(each) if a.sense or b.sense]
    disagreements = [each for pair in compared for each in _disagreements(pair)]
    return Agreement(
        corpora,
        sentences=len(compared),
        identical_sentences=len(compared) - len({each.sentence for each in disagreements}),
        unmatched=(sizes[0] - len(pairs), sizes[1] - len(pairs)),
        unlabelled=len(pairs) - len(compared),
        predicates=scores.unlabeled_predicates,
        arguments=scores.arguments,
        spans=scores.spans,
        span_sentences=len(with_spans) if scores.spans else 0,
        kappa=cohens_kappa(_label_pairs(compared)),
        sense_agreement=100 * sum(a == b for a, b in senses) / len(senses) if senses else None,
        labels=scores.labels,
        disagreements=disagreements,
    )


def cohens_kappa(counts: Counter[tuple[str, str]]) -> float | None:
    """Return kappa from the count of each pair of labels. It is undefined if chance alone gives full agreement."""
    total, first, second = counts.total(), Counter[str](), Counter[str]()
    for (one, other), count in counts.items():
        first[one] += count
        second[other] += count
    observed = total * sum(counts[label, label] for label in first)
    by_chance = sum(first[label] * second[label] for label in first)
    return (observed - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None


def _label_pairs(pairs: Sequence[Pair]) -> Counter[tuple[str, str]]:
    """Count the two labels of each shared predicate and token. Several labels on one token are one, such as A0|A1."""
    counts = Counter[tuple[str, str]]()
    for pair in pairs:
        for predicates in _shared_predicates(pair):
            first, second = (
                {head: "|".join(sorted(set(labels))) for head, labels in each.labels_by_head().items()}
                for each in predicates
            )
            heads = first.keys() | second.keys()
            counts.update((first.get(head, _NONE), second.get(head, _NONE)) for head in heads)
            counts[_NONE, _NONE] += len(pair.first) - len(heads)
    return counts


def _shared_predicates(pair: Pair) -> list[tuple[Predicate, Predicate]]:
    others = {each.token: each for each in pair.second.predicates}
    return [(each, others[each.token]) for each in pair.first.predicates if each.token in others]


def _all_counted(sentence: Sentence) -> list[Predicate]:
    """The scorer ignores a predicate that has no sense, but annotators may label roles before they have senses."""
    return [each._replace(sense=each.sense or "Y") for each in sentence.predicates]


def _has_spans(sentence: Sentence) -> bool:
    arguments = (each for predicate in sentence.predicates for each in predicate.arguments)
    return sentence.has_gold_spans or (bool(model_of(sentence.provenance)) and all(each.span for each in arguments))


def _with_comparable_heads(pair: Pair) -> Pair:
    """If only one side has a tree, take the other's heads from its spans and that tree."""
    first, second = pair.first, pair.second
    if first.written_layer.has_tree == second.written_layer.has_tree:
        return pair
    if first.written_layer.has_tree:
        return pair._replace(second=second.with_predicates(headed(second.predicates, first.written_layer)))
    return pair._replace(first=first.with_predicates(headed(first.predicates, second.written_layer)))


def _disagreements(pair: Pair) -> Iterator[Disagreement]:
    first, second = pair.first, pair.second
    for kind, predicate, argument, before, after, text in label_changes(first, second):
        if kind != "extent" or (first.has_gold_spans and second.has_gold_spans):  # head labels have no extents
            form = first.forms[predicate - 1] if predicate else None
            place = pair.number, pair.other_number, first.uid, second.uid, first.sent_id
            yield Disagreement(*place, kind, predicate, form, argument, text, before, after)
