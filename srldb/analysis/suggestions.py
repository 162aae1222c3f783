"""Choosing the sentences that are most worth correcting: those that a model doubts most, for their length."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from ..corpus.columns import in_batches
from ..corpus.sentence import Argument, Predicate, Sentence
from ..models.input_check import InputCheck
from ..models.model import Model
from ..models.request import Request

# A sense is of use only to its own lemma, so it weighs less than a role.
_SENSE_WEIGHT = 0.3
# Even a sure answer is worth checking: a model has no probability for an argument that it missed.
_PER_PREDICATE, _PER_ARGUMENT = 0.15, 0.1
_VARIETY = 0.15  # how fast a lemma loses its worth as it is chosen again and again


@dataclass(frozen=True)
class Suggestion:
    """A sentence to correct. `predicate` is the position of the one that the model is least sure of, if it has any."""

    sentence: int
    uid: str | None
    sent_id: str | None
    text: str
    tokens: int
    score: float
    predicate: int | None
    reason: str
    labelled: Sentence = field(repr=False)  # with the model's labels

    @classmethod
    def of(cls, number: int, score: float, labelled: Sentence) -> "Suggestion":
        predicate = min(labelled.predicates, key=lambda each: _weakest(labelled, each), default=None)
        token, reason = (predicate.token, _reason(labelled, predicate)) if predicate else (None, "no predicate found")
        return cls(number, labelled.uid, labelled.sent_id, labelled.text, len(labelled), score, token, reason, labelled)

    def as_dict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name != "labelled"}


def _weakest(sentence: Sentence, predicate: Predicate) -> tuple[float, str]:
    """Return the probability of the least sure part of a proposition, and its description."""
    answers = [(_certainty(each), f"{each.label} '{sentence.forms[each.head - 1]}'") for each in predicate.arguments]
    return min([(_certainty(predicate), f"sense {predicate.sense}"), *answers])


def _reason(sentence: Sentence, predicate: Predicate) -> str:
    probability, answer = _weakest(sentence, predicate)
    return f"{sentence.forms[predicate.token - 1]}: {answer} {probability:.0%}"


class Doubts(NamedTuple):
    """What the ranking needs of a labelled sentence, so that a large corpus need not stay in memory."""

    words: int  # a hash, to recognise a repeated sentence
    tokens: int
    predicates: Sequence[tuple[str, float]]  # the lemma and the doubt of each

    @classmethod
    def of(cls, labelled: Sentence) -> "Doubts":
        lemmas = labelled.layer(labelled.default_layer).lemma
        predicates = [
            ((lemmas[each.token - 1] or labelled.forms[each.token - 1]).lower(), doubt(each))
            for each in labelled.predicates
        ]
        return cls(hash(tuple(labelled.forms)), len(labelled), predicates)

    def score(self, chosen: Counter[str]) -> float:
        """Return the doubt per token. A lemma counts for less the more often it has been `chosen` already."""
        total = sum(each / (1 + chosen[lemma]) ** _VARIETY for lemma, each in self.predicates)
        return float(total / (self.tokens + 1))


def doubt(predicate: Predicate) -> float:
    """Return how much there is to learn from a proposition, mainly from the chances that its parts are wrong."""
    arguments = sum(_PER_ARGUMENT + 1 - _certainty(each) for each in predicate.arguments)
    return _PER_PREDICATE + _SENSE_WEIGHT * (1 - _certainty(predicate)) + arguments


def _certainty(answer: Predicate | Argument) -> float:
    return 1.0 if answer.probability is None else answer.probability


def ranked(doubts: Sequence[Doubts]) -> Iterator[tuple[int, float]]:
    """Yield the index and the score of every sentence, best first. A repeat of an earlier sentence scores 0."""
    chosen, seen = Counter[str](), set[int]()
    queue = [(-each.score(chosen), index) for index, each in enumerate(doubts)]
    heapq.heapify(queue)
    while queue:
        # Scores only fall, so the best one is right as soon as it is up to date.
        earlier, index = heapq.heappop(queue)
        sentence = doubts[index]
        score = 0.0 if sentence.words in seen else sentence.score(chosen)
        if score < -earlier:
            heapq.heappush(queue, (-score, index))
            continue
        seen.add(sentence.words)
        chosen.update(lemma for lemma, _ in sentence.predicates)
        yield index, score


def labelled_again(model: Model, sentences: Iterable[Sentence], check: InputCheck | None = None) -> Iterator[Sentence]:
    """Yield the sentences with the model's labels. It looks for predicates only in a sentence that has none."""
    search = "find" if "predicates" in model.system.gives else "given"
    for batch in in_batches(sentences):
        request, results = Request(layer=batch[0].default_layer), {}
        for is_marked, mode in ((True, "given"), (False, search)):
            part = [each for each in batch if bool(each.predicates) == is_marked]
            labelled, tags = model.labeller.label_sentences(part, replace(request, predicates=mode))
            if check:
                check.add(tags)
            results[is_marked] = iter(labelled)
        yield from (next(results[bool(each.predicates)]) for each in batch)
