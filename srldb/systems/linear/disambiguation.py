"""Predicate disambiguation (`pd`): one classifier for each lemma that has several senses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ..._util.arrays import Floats, Ints, Strings, best_of_each, log_softmax_within, owners_of
from ..._util.index import Index
from ...corpus.columns import Rows, Semantics, Syntax
from ...features.column import positions_in
from ...features.instances import Instances
from ...features.sets import ANY_POS
from ...features.space import conjunction_value
from ..calibration import calibrated, fit_calibration, sense_evidence
from ..decisions import Answer, Decision
from ..particles import has_particle
from ..protocol import Weights
from ..unseen_lemmas import SenseGuesser
from .classifier import Classifier
from .stage import pos_groups

LEMMA = "PredKey"


@dataclass(frozen=True)
class LemmaClassifiers:
    """The sense classifiers of all lemmas, in one weight matrix: every feature is conjoined with the lemma."""

    classifier: Classifier
    counts: sparse.csr_matrix  # a row per lemma, a column per sense


class Candidates(NamedTuple):
    group: str
    predicates: Ints  # indexes into the predicates passed to `Disambiguator.candidates`
    owner: Ints  # for each candidate, an index into `predicates`
    sense: Ints
    seen: Ints  # how often the lemma had this sense in training
    score: Floats
    log_probability: Floats


class Choice(NamedTuple):
    senses: Strings
    evidence: list[Floats]  # for calibration


@dataclass(frozen=True)
class Disambiguator:
    lemmas: pa.Array
    senses: list[str]
    groups: dict[str, LemmaClassifiers]
    guesser: SenseGuesser
    scale: float
    calibration: list[float]
    # The particle of each phrasal sense, such as `down` for tear_down.05. Without it, that sense is no candidate.
    particles: dict[str, str] = field(default_factory=dict)

    def candidates(self, instances: Instances, predicates: Ints) -> Iterator[Candidates]:
        """Yield the scored candidate senses, by POS group. A predicate whose lemma was unseen in training has none."""
        rows = Rows.of_predicates(predicates)
        column = instances.column(LEMMA, rows)
        lemma = positions_in(self.lemmas, column.values)[column.codes]
        unassigned = lemma >= 0
        for group, members in pos_groups(self.groups, instances, rows).items():
            # The fallback comes last, and also takes lemmas that training saw only under other tags.
            at = np.flatnonzero((members | (group == ANY_POS)) & unassigned)
            classifiers = self.groups[group]
            counts = self._possible(classifiers.counts[lemma[at]], instances.syntax, predicates[at])
            has_senses = np.diff(counts.indptr) > 0
            at, counts = at[has_senses], counts[has_senses]
            unassigned[at] = False
            if len(at):
                owners = owners_of(np.diff(counts.indptr))
                product = (
                    classifiers.classifier.space.transform(instances.source(rows[at])) @ classifiers.classifier.weights
                )
                scores = np.asarray(product[owners, counts.indices], dtype=np.float64).ravel()
                scores += 1e-6 * np.log(counts.data)  # the commoner sense wins a tie
                log_p = log_softmax_within(owners, self.scale * scores)
                yield Candidates(group, at, owners, counts.indices, counts.data, scores, log_p)

    def _possible(self, counts: sparse.csr_matrix, syntax: Syntax, predicates: Ints) -> sparse.csr_matrix:
        """Return the counts of each predicate's senses, without the phrasal senses whose particle is absent."""
        if not self.particles:
            return counts
        phrasal = np.flatnonzero(self._particle[counts.indices].astype(bool))
        words = predicates[owners_of(np.diff(counts.indptr))[phrasal]]
        counts.data[phrasal[~has_particle(syntax, words, self._particle[counts.indices[phrasal]])]] = 0
        counts.eliminate_zeros()
        return counts

    @cached_property
    def _particle(self) -> Strings:
        return np.array([self.particles.get(sense) for sense in self.senses], dtype=object)

    def choose(self, instances: Instances, predicates: Ints) -> Choice:
        sense = np.full(len(predicates), -1)
        probability, seen = np.full(len(predicates), 0.5), np.zeros(len(predicates))
        for each in self.candidates(instances, predicates):
            best = best_of_each(each.owner, each.log_probability)
            sense[each.predicates] = each.sense[best]
            probability[each.predicates] = np.exp(each.log_probability[best])
            seen[each.predicates] = np.bincount(each.owner, each.seen)
        senses = np.array([*self.senses, None], dtype=object)[sense]
        senses[sense < 0] = self.guesser.guess(instances.column(LEMMA, Rows.of_predicates(predicates[sense < 0])))
        return Choice(senses, sense_evidence(probability, seen))

    def senses_of(self, instances: Instances, predicates: Ints, given: Semantics | None) -> tuple[Strings, Floats]:
        """Return each predicate's sense and its probability. A sense in `given` is used as is, with probability 1."""
        senses, evidence = self.choose(instances, predicates)
        probabilities = calibrated(self.calibration, evidence)
        if given:
            at = Index(given.predicate).find(predicates)
            known = np.append(given.sense.astype(bool), False)[at]
            senses[known], probabilities[known] = given.sense[at[known]], 1.0
        return senses, probabilities

    def explain(self, instances: Instances, predicate: Ints, chosen: str) -> Decision:
        for each in self.candidates(instances, predicate):
            source = instances.source(Rows.of_predicates(predicate))
            terms = self.groups[each.group].classifier.contributions(source, each.owner.tolist(), each.sense.tolist())
            answers = (
                Answer(self.senses[sense], float(np.exp(log_p)), float(score), self.senses[sense] == chosen, parts)
                for sense, log_p, score, parts in zip(each.sense, each.log_probability, each.score, terms, strict=True)
            )
            return Decision.among("pd", "Which sense?", answers)
        return Decision("pd", f"Training never saw this lemma, or only with a particle, so {chosen} is a guess.", [])

    def lemma_counts(self) -> dict[str, int]:
        return dict(zip(self.lemmas.to_pylist(), self.groups[ANY_POS].counts.sum(axis=1).A1.tolist(), strict=True))

    def calibrated_on(self, held_out: Sequence[tuple[Choice, Strings]]) -> "Disambiguator":
        """Return a copy calibrated on held-out folds, each given as its predicted senses and its gold senses."""
        evidence = [np.concatenate(each) for each in zip(*(choice.evidence for choice, _ in held_out), strict=True)]
        correct = np.concatenate([choice.senses == gold for choice, gold in held_out])
        return replace(self, calibration=fit_calibration(evidence, correct))

    def compacted(self) -> "Disambiguator":
        groups = {name: replace(each, classifier=each.classifier.compacted()) for name, each in self.groups.items()}
        return replace(self, groups=groups)

    def weights(self) -> Iterator[Weights]:
        for group, classifiers in self.groups.items():
            names, templates, values = [], [], []
            for template, (lemmas, *parts) in classifiers.classifier.space.strings():
                suffix = "" if group == ANY_POS else f"/{group}"
                names.append(pc.binary_join_element_wise(lemmas, suffix, ""))
                templates.append(pa.repeat(template.partition("+")[2], len(lemmas)))
                values.append(conjunction_value(parts) if parts else pa.nulls(len(lemmas), pa.string()))
            if names:
                features = pa.table({"template": pa.concat_arrays(templates), "value": pa.concat_arrays(values)})
                yield Weights.of("pd", pa.concat_arrays(names), features, self.senses, classifiers.classifier.weights)
