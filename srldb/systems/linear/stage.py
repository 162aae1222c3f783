"""A stage: linear classifiers over one set of labels, one for each group of predicate POS tags."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_expit, log_softmax

from ..._util.arrays import Floats, Ints, Mask, pieces
from ...corpus.columns import PAIRS_AT_ONCE, Rows
from ...features.instances import Instances
from ...features.sets import ANY_POS
from ..calibration import fit_scale
from ..decisions import Answer
from ..protocol import Weights
from .classifier import Classifier

POS = "PredPOS"
YES_OR_NO = ["no", "yes"]
SVM_SCALE = 4.0  # the default factor from SVM margins to log-odds, used when there is too little data to fit one
IMPOSSIBLE = -1e4  # the score of a label that a classifier never saw


def pos_groups(prefixes: Iterable[str], instances: Instances, rows: Rows) -> dict[str, Mask]:
    """Return a mask of rows for each POS prefix.

    A row belongs to the longest prefix of its predicate's tag, or to ANY_POS if none matches.
    """
    ordered = sorted(set(prefixes) - {ANY_POS}, key=lambda prefix: (-len(prefix), prefix))
    tags = instances.column(POS, rows)
    groups = [
        next((each for each in ordered if (tag or "").startswith(each)), ANY_POS) for tag in tags.values.to_pylist()
    ]
    return {group: (np.array(groups, dtype=object) == group)[tags.codes] for group in [*ordered, ANY_POS]}


@dataclass(frozen=True)
class Stage:
    labels: list[str]
    classifiers: dict[str, Classifier]
    logistic: bool
    scale: float

    def scores(self, instances: Instances, rows: Rows) -> Floats:
        scores = np.full((len(rows), len(self.labels)), IMPOSSIBLE, dtype=np.float32)
        for group, members in pos_groups(self.classifiers, instances, rows).items():
            if not (classifier := self.classifiers.get(group)):
                continue
            for at in pieces(np.flatnonzero(members), PAIRS_AT_ONCE):
                group_scores = classifier.scores(instances.source(rows[at]))
                if self.logistic and len(classifier.labels) > 2:
                    group_scores = log_expit(
                        group_scores
                    )  # liblinear's multiclass probabilities are normalised sigmoids
                scores[np.ix_(at, classifier.labels)] = group_scores
        return scores

    def log_probabilities(self, instances: Instances, rows: Rows) -> Floats:
        return np.asarray(log_softmax(self.scale * self.scores(instances, rows).astype(np.float64), axis=1))

    def margins(self, instances: Instances, rows: Rows) -> Floats:
        """Return the score of "yes" minus the score of "no" for each row of a binary stage."""
        scores = self.scores(instances, rows).astype(np.float64)
        return scores[:, 1] - scores[:, 0]

    def answers(self, instances: Instances, row: Rows, chosen: str | None) -> list[Answer]:
        """Explain one row: return each label of its classifier with its probability, score and contributions."""
        (group,) = (group for group, members in pos_groups(self.classifiers, instances, row).items() if members[0])
        classifier, source = self.classifiers[group], instances.source(row)
        count, probabilities = len(classifier.labels), np.exp(self.log_probabilities(instances, row)[0])
        per_label = (
            classifier.labels,
            classifier.scores(source)[0],
            classifier.contributions(source, [0] * count, range(count)),
        )
        return [
            Answer(self.labels[label], float(probabilities[label]), float(score), self.labels[label] == chosen, terms)
            for label, score, terms in zip(*per_label, strict=True)
        ]

    def fitted_scale(self, scores: Floats, labels: Ints) -> float:
        """Return the factor from scores to log-odds that best fits these held-out scores and their gold labels."""
        possible = scores[np.arange(len(labels)), labels] > IMPOSSIBLE
        scores, labels = scores[possible], labels[possible]
        if self.logistic or not len(labels):
            return self.scale
        gaps = scores - scores.max(axis=1, keepdims=True)
        right = float(gaps[np.arange(len(labels)), labels].sum(dtype=np.float64))
        return fit_scale(
            lambda scale: scale * right - np.log(np.exp(scale * gaps).sum(axis=1)).sum(dtype=np.float64), self.scale
        )

    def compacted(self) -> "Stage":
        return replace(self, classifiers={group: each.compacted() for group, each in self.classifiers.items()})

    def weights(self, stage: str) -> Iterator[Weights]:
        for group, classifier in self.classifiers.items():
            labels = [self.labels[label] for label in classifier.labels]
            yield Weights.of(stage, group, classifier.space.describe(), labels, classifier.weights)
