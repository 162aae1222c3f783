"""The trained CRF: senses from `pd`, then the best path through each predicate's candidates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pyarrow as pa
from scipy import sparse

from ...arrays import Floats, Ints
from ...corpus.columns import Semantics
from ...exceptions import SrldbError
from ...features.instances import Instances, Rows
from ...features.sets import ANY_POS, FeatureSet
from ...features.space import FeatureSpace
from ...features.templates import SENSE
from .. import predicate_identification, pruning
from ..decisions import Answer, Contribution, Decision
from ..disambiguation import LEMMA, Disambiguator
from ..options import Decoding, Options
from ..pruning import Pruner, candidates
from ..stage import POS, Classifier, Stage
from ..system import Labelling, TrainingSet, Weights
from ..workers import Workers
from .chain import decode

NO_ARGUMENT = "_"
TRANSITION = "(transition)"
ITERATIONS = 100  # under Tosik's protocol, CRFsuite's own test of convergence decides


def attributes(feature_set: FeatureSet) -> list[str]:
    """One step does the work of ai and ac, so it reads the templates of both."""
    return list(dict.fromkeys([*feature_set.union("ai"), *feature_set.union("ac")]))


@dataclass(frozen=True)
class Crf:
    DEFAULT_FEATURES: ClassVar[str] = "crf-default"

    options: Options
    pi: Stage
    pd: Disambiguator
    pruner: Pruner | None
    labels: list[str]
    states: Classifier
    transitions: Floats  # from a row's label to a column's

    @classmethod
    def resolve(cls, feature_set: FeatureSet, options: Options) -> Options:
        if options.reranker == "none":
            options = replace(options, reranker=None)
        options.refuse("reranker", "core_labels", "c_ai", "c_ac", "c_reranker", "ai_beam", "ac_beam", "alpha", "tuned")
        return replace(
            replace(options, reranker="none").resolved(feature_set),
            core_labels=None,
            c_ai=None,
            c_ac=None,
            c1=options.c1 or 0.0,
            c2=1.0 if options.c2 is None else options.c2,
            iterations=options.iterations or (None if options.protocol else ITERATIONS),
        )

    @classmethod
    def complete(cls, feature_set: FeatureSet, options: Options) -> FeatureSet:
        usual = {stage: feature_set.own_or_usual(stage) for stage in ("pi", "pd")}
        return replace(feature_set, templates=usual | feature_set.with_recipe(reranker="none").templates)

    @classmethod
    def reads(cls, feature_set: FeatureSet, options: Options) -> set[str]:
        return feature_set.parts() | {POS, LEMMA, SENSE} | pruning.reads(options)

    @classmethod
    def train(cls, data: TrainingSet, feature_set: FeatureSet, options: Options, workers: Workers) -> "Crf":
        from .training import train  # it imports CRFsuite, which labelling can do without

        return train(data, feature_set, options, workers)

    def find_predicates(self, instances: Instances) -> Ints:
        return predicate_identification.find_predicates(self.pi, instances)

    def chains(self, instances: Instances, predicates: Ints) -> tuple[Rows, Ints, Floats]:
        """The candidates, their labels on the best paths, and every label's marginal."""
        rows = candidates(self.pruner, instances, predicates)
        lengths = np.bincount(np.searchsorted(predicates, rows.predicate), minlength=len(predicates))
        return rows, *decode(self.states.scores(instances.source(rows)), self.transitions, lengths)

    def label(self, instances: Instances, predicates: Ints, decoding: Decoding, gold: Semantics | None) -> Labelling:
        if decoding.oracle or decoding.keep_pool:
            raise SrldbError("A CRF has no pool of propositions, so it has no oracle and none to store.")
        senses, sense_probabilities = self.pd.senses_of(instances, predicates, gold if decoding.gold_senses else None)
        rows, labels, marginals = self.chains(instances.with_senses(predicates, senses), predicates)
        spelt = np.array(self.labels, dtype=object)[labels]
        at = np.flatnonzero(spelt != NO_ARGUMENT)
        semantics = Semantics(
            predicates,
            senses,
            np.searchsorted(predicates, rows.predicate[at]),
            rows.argument[at],
            spelt[at],
            sense_probabilities,
            marginals[at, labels[at]].astype(np.float64),
        )
        return Labelling(semantics, rows)

    def explain_predicate(self, instances: Instances, word: int) -> Decision:
        return predicate_identification.explain(self.pi, instances, word)

    def explain(
        self, instances: Instances, semantics: Semantics, argument: int | None, decoding: Decoding
    ) -> list[Decision]:
        predicate = semantics.predicate
        if argument is None:
            return [self.pd.explain(instances, predicate, semantics.sense[0])]
        row = Rows(predicate, np.array([argument]))
        if pruned := pruning.explain(self.pruner, instances, row):
            return [pruned]
        rows, path, marginals = self.chains(instances, predicate)
        at, source, count = int(np.searchsorted(rows.argument, argument)), instances.source(row), len(self.labels)
        moves = {f"after {self.labels[label]}": self.transitions[label] for label in path[max(at - 1, 0) : at]}
        moves |= {f"before {self.labels[label]}": self.transitions[:, label] for label in path[at + 1 : at + 2]}
        scores, answers = self.states.scores(source)[0] + sum(moves.values()), []
        for label, terms in enumerate(self.states.contributions(source, [0] * count, range(count))):
            terms += [Contribution(TRANSITION, name, float(own[label])) for name, own in moves.items() if own[label]]
            terms.sort(key=lambda term: -term.weight)
            probability, chosen = float(marginals[at, label]), bool(label == path[at])
            answers.append(Answer(self.labels[label], probability, float(scores[label]), chosen, terms))
        return [Decision.among("crf", "Which label, between its neighbours on the best path?", answers)]

    def spaces(self) -> Iterator[FeatureSpace]:
        return (each.space for each in (*self.pi.classifiers.values(), self.states))

    def lemma_counts(self) -> dict[str, int]:
        return self.pd.lemma_counts()

    def weights(self) -> Iterator[Weights]:
        yield from self.pi.weights("pi")
        yield from self.pd.weights()
        yield Weights.of("crf", ANY_POS, self.states.space.describe(), self.labels, self.states.weights)
        previous = pa.table({"template": pa.repeat(TRANSITION, len(self.labels)), "value": self.labels})
        yield Weights.of("crf", ANY_POS, previous, self.labels, sparse.csr_matrix(self.transitions))
