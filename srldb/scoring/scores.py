"""Counts of gold, predicted and correct items, and the scores computed from them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from .._util.arrays import Ints
from .alignment import Outcome
from .spans import SpanOutcome


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def _harmonic_mean(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0.0


@dataclass(frozen=True)
class Counts:
    gold: int = 0
    predicted: int = 0
    correct: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.gold + other.gold, self.predicted + other.predicted, self.correct + other.correct)

    @property
    def precision(self) -> float:
        return _percent(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return _percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return _harmonic_mean(self.precision, self.recall)

    def as_dict(self) -> dict[str, float]:
        names = ("gold", "predicted", "correct", "precision", "recall", "f1")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Scores:
    """The scores of a corpus, as percentages. Those that need gold trees or gold spans are None without them."""

    arguments: Counts
    unlabeled_arguments: Counts
    predicates: Counts
    rolesets: Counts  # senses compared as whole strings
    unlabeled_predicates: Counts
    propositions: Counts  # correct only if the sense and every argument are right
    labels: dict[str, Counts]
    sentences: int
    exact_sentences: int
    las: float | None
    spans: Counts | None = None
    span_labels: dict[str, Counts] = field(default_factory=dict)

    @property
    def semantics(self) -> Counts:
        return self.arguments + self.predicates

    @property
    def arg_f1(self) -> float:
        return self.arguments.f1

    @property
    def pred_f1(self) -> float:
        return self.predicates.f1

    @property
    def sem_f1(self) -> float:
        return self.semantics.f1

    @property
    def roleset_f1(self) -> float:
        return self.rolesets.f1

    @property
    def unlabeled_arg_f1(self) -> float:
        return self.unlabeled_arguments.f1

    @property
    def span_f1(self) -> float | None:
        return self.spans.f1 if self.spans else None

    @property
    def span_precision(self) -> float | None:
        return self.spans.precision if self.spans else None

    @property
    def span_recall(self) -> float | None:
        return self.spans.recall if self.spans else None

    @property
    def macro_f1(self) -> float | None:
        """The shared task's joint score, in which syntax and semantics weigh the same."""
        if self.las is None:
            return None
        return _harmonic_mean((self.semantics.precision + self.las) / 2, (self.semantics.recall + self.las) / 2)

    def measures(self) -> dict[str, Counts]:
        """Return the counts behind each F1 on heads, keyed by the prefix that `as_dict` uses for it."""
        return {
            "arg": self.arguments,
            "pred": self.predicates,
            "sem": self.semantics,
            "roleset": self.rolesets,
            "unlabeled_arg": self.unlabeled_arguments,
            "unlabeled_pred": self.unlabeled_predicates,
            "unlabeled_sem": self.unlabeled_arguments + self.unlabeled_predicates,
            "proposition": self.propositions,
        }

    def as_dict(self) -> dict[str, Any]:
        flat = {
            f"{prefix}_{name}": value
            for prefix, counts in self.measures().items()
            for name, value in counts.as_dict().items()
        }
        spans = self.spans.as_dict() if self.spans else dict.fromkeys(Counts().as_dict())
        return flat | {
            "las": self.las,
            "macro_f1": self.macro_f1,
            "sentences": self.sentences,
            "exact_sentences": self.exact_sentences,
            "labels": {label: counts.as_dict() for label, counts in self.labels.items()},
            **{f"span_{name}": value for name, value in spans.items()},
            "span_labels": {label: counts.as_dict() for label, counts in self.span_labels.items()},
        }


def _by_label(outcomes: Sequence[Outcome | SpanOutcome]) -> dict[str, Counts]:
    gold = Counter(o.gold for o in outcomes if o.gold)
    predicted = Counter(o.predicted for o in outcomes if o.predicted)
    correct = Counter(o.gold for o in outcomes if o.kind == "correct")
    return {label: Counts(gold[label], predicted[label], correct[label]) for label in sorted(gold | predicted)}


def summarise(
    outcomes: Sequence[Outcome], lengths: Ints, attachment_errors: Ints | None, spans: Sequence[SpanOutcome] = ()
) -> Scores:
    """Score a corpus, given each sentence's length and its number of tokens with a wrong head or relation."""
    senses = [outcome for outcome in outcomes if outcome.argument is None]
    arguments = [outcome for outcome in outcomes if outcome.argument is not None]
    errors = [outcome for outcome in outcomes if outcome.kind != "correct"]
    wrong_propositions = {(error.sentence, error.predicate) for error in errors}
    wrong_sentences = {error.sentence for error in errors}
    las = None
    if attachment_errors is not None:
        las = 100 - _percent(int(attachment_errors.sum()), int(lengths.sum()))
        wrong_sentences.update((attachment_errors.nonzero()[0] + 1).tolist())

    def counts(among: Sequence[Outcome], correct: int) -> Counts:
        return Counts(sum(bool(o.gold) for o in among), sum(bool(o.predicted) for o in among), correct)

    labels, span_labels = _by_label(arguments), _by_label(spans)
    return Scores(
        arguments=sum(labels.values(), Counts()),
        unlabeled_arguments=counts(arguments, sum(o.kind in ("correct", "label") for o in arguments)),
        predicates=counts(senses, sum(o.kind == "correct" for o in senses)),
        rolesets=counts(senses, sum(o.gold == o.predicted for o in senses)),
        unlabeled_predicates=counts(senses, sum(o.kind in ("correct", "sense") for o in senses)),
        propositions=counts(senses, len(senses) - len(wrong_propositions)),
        labels=labels,
        sentences=len(lengths),
        exact_sentences=len(lengths) - len(wrong_sentences),
        las=las,
        spans=sum(span_labels.values(), Counts()) if spans else None,
        span_labels=span_labels,
    )
