"""The trained CRF: senses from `pd`, then the best path through each predicate's candidates."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from ...._util.arrays import Floats, Ints
from ....corpus.columns import Rows, Semantics
from ....features.instances import Instances
from ....features.sets import ANY_POS
from ...decisions import Answer, Contribution, Decision
from ...protocol import Decoding, Labelling, Weights
from ..classifier import Classifier
from ..pruning import candidates
from ..system import LinearSystem
from .chain import decode

NO_ARGUMENT = "_"
TRANSITION = "(transition)"


@dataclass(frozen=True)
class Crf(LinearSystem):
    labels: list[str]
    states: Classifier
    transitions: Floats  # a row per previous label, a column per next label

    def chains(self, instances: Instances, predicates: Ints) -> tuple[Rows, Ints, Floats]:
        """Return the candidates, their labels on the best paths, and the marginal probability of every label."""
        rows = candidates(self.pruner, instances, predicates)
        lengths = np.bincount(np.searchsorted(predicates, rows.predicate), minlength=len(predicates))
        return rows, *decode(self.states.scores(instances.source(rows)), self.transitions, lengths)

    def label_arguments(
        self, instances: Instances, senses: Semantics, decoding: Decoding, gold: Semantics | None
    ) -> Labelling:
        predicates = senses.predicate
        rows, labels, marginals = self.chains(instances, predicates)
        label_names = np.array(self.labels, dtype=object)[labels]
        at = np.flatnonzero(label_names != NO_ARGUMENT)
        semantics = Semantics(
            predicates,
            senses.sense,
            np.searchsorted(predicates, rows.predicate[at]),
            rows.argument[at],
            label_names[at],
            senses.sense_probability,
            marginals[at, labels[at]].astype(np.float64),
        )
        return Labelling(semantics, rows)

    def explain_arguments(
        self, instances: Instances, semantics: Semantics, argument: int | None, decoding: Decoding
    ) -> list[Decision]:
        if argument is None:
            return []
        predicate = semantics.predicate
        row = Rows(predicate, np.array([argument]))
        rows, path, marginals = self.chains(instances, predicate)
        at, source, count = int(np.searchsorted(rows.argument, argument)), instances.source(row), len(self.labels)
        moves = {f"after {self.labels[label]}": self.transitions[label] for label in path[max(at - 1, 0) : at]}
        moves |= {f"before {self.labels[label]}": self.transitions[:, label] for label in path[at + 1 : at + 2]}
        scores, answers = self.states.scores(source)[0] + sum(moves.values()), []
        for label, terms in enumerate(self.states.contributions(source, [0] * count, range(count))):
            terms += [Contribution(TRANSITION, name, float(move[label])) for name, move in moves.items() if move[label]]
            terms.sort(key=lambda term: -term.weight)
            probability, chosen = float(marginals[at, label]), bool(label == path[at])
            answers.append(Answer(self.labels[label], probability, float(scores[label]), chosen, terms))
        return [Decision.among("crf", "Which label, between its neighbours on the best path?", answers)]

    def weights(self) -> Iterator[Weights]:
        yield from super().weights()
        yield Weights.of("crf", ANY_POS, self.states.space.describe(), self.labels, self.states.weights)
        previous = pa.table({"template": pa.repeat(TRANSITION, len(self.labels)), "value": self.labels})
        yield Weights.of("crf", ANY_POS, previous, self.labels, sparse.csr_matrix(self.transitions))
