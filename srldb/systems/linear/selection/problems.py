"""How each stage evaluates a list of templates: it is fitted on each fold and scored on the held-out part."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.special import softmax

from ...._util.arrays import Floats, Ints, Mask, log_softmax_within
from ....corpus.columns import Rows
from ....features.column import Source
from ....features.instances import Instances
from ....features.sets import ANY_POS, FeatureSet
from ....scoring.alignment import sense_key
from ...calibration import fit_scale
from ..disambiguation import Disambiguator
from ..options import Options, default_cost
from ..pipeline.global_features import propositions
from ..pipeline.pool import Pool
from ..pipeline.reranker import Reranker, choose, log_final
from ..pipeline.reranker_training import RerankerExamples
from ..stage import YES_OR_NO, Stage
from ..training import disambiguation
from ..training.fitting import Examples
from ..training.folds import Fold
from .screening import Residuals


class Fitted(NamedTuple):
    """The result of one fit.

    F1 is `hits / total`, where `hits` is twice the number of correct answers and `total` is the number of gold plus
    predicted answers.
    """

    hits: float
    total: float
    residuals: Residuals


class Brier(NamedTuple):
    """The result of one fit, judged by its probabilities. It varies much less by chance than an F1."""

    error: float  # the sum of the squared differences between the probabilities and the answers: the Brier score
    gold: float  # the number of gold answers

    @classmethod
    def of(cls, probabilities: Floats, answers: Mask, gold: int) -> "Brier":
        """A gold answer that is not among the `answers` has the probability 0."""
        return cls(float(np.square(probabilities - answers).sum() + gold - answers.sum()), gold)


class Problem(Protocol):
    def fit(self, templates: list[str], fold: Fold) -> Fitted: ...

    def brier(self, templates: list[str], fold: Fold) -> Brier: ...

    def source(self, fold: Fold) -> Source:
        """Return the rows that `Residuals.row` refers to."""


class Split(NamedTuple):
    """One fold of one corpus, with the weight of each of its answers in a trial's score."""

    problem: Problem
    fold: Fold
    weight: float


@dataclass(frozen=True)
class Classification:
    """Scores pi and ai by the F1 of the "yes" class, and ac by labelled F1 on the gold arguments."""

    examples: Examples
    options: Options

    def source(self, fold: Fold) -> Source:
        return fold.training.instances.source(self.examples.rows)

    @cached_property
    def _shared_labels(self) -> Ints:
        """The number of labels that each pair of classes shares. ACT|PAT has two labels, and "no" has none."""
        labels = self.examples.labels
        parts = [set(), {"yes"}] if labels == YES_OR_NO else [set(label.split("|")) for label in labels]
        return np.array([[len(first & second) for second in parts] for first in parts])

    def _stage(self, templates: list[str], fold: Fold) -> Stage:
        name = self.examples.stage
        cost: dict[str, Any] = {f"c_{name}": default_cost(self.options.solver, name, len(templates))}
        (stage,) = self.examples.fits({ANY_POS: templates}, [(fold.training, replace(self.options, **cost))]).run()
        return stage

    def brier(self, templates: list[str], fold: Fold) -> Brier:
        stage, held_out = self._stage(templates, fold), fold.held_out.words[self.examples.rows.predicate]
        targets = self.examples.targets[held_out]
        scores = stage.scores(fold.training.instances, self.examples.rows[held_out])
        probabilities = softmax(stage.fitted_scale(scores, targets) * scores.astype(np.float64), axis=1)
        first = 1 if stage.labels == YES_OR_NO else 0
        answers = targets[:, None] == np.arange(first, len(stage.labels))
        return Brier.of(probabilities[:, first:], answers, int(answers.sum()))

    def fit(self, templates: list[str], fold: Fold) -> Fitted:
        stage, rows, targets = self._stage(templates, fold), self.examples.rows, self.examples.targets
        scores, held_out = stage.scores(fold.training.instances, rows), fold.held_out.words[rows.predicate]
        scale = stage.fitted_scale(scores[held_out], targets[held_out])
        probabilities = softmax(scale * scores, axis=1)
        gold, predicted, shared = targets[held_out], scores[held_out].argmax(axis=1), self._shared_labels
        answers = targets[:, None] == np.arange(len(stage.labels))
        first = 1 if len(stage.labels) == 2 else 0  # in a binary classifier, only the second label has weights
        row, label = np.nonzero((answers | (probabilities > 1e-3))[:, first:])
        at = row, label + first
        return Fitted(
            2 * shared[gold, predicted].sum(),
            shared[gold, gold].sum() + shared[predicted, predicted].sum(),
            Residuals.of(*at, answers[at], probabilities[at], held_out[row]),
        )


@dataclass(frozen=True)
class Disambiguation:
    """Scores pd by PredF1."""

    options: Options

    def source(self, fold: Fold) -> Source:
        return fold.training.instances.source(Rows.of_predicates(fold.training.corpus_gold.predicate))

    def _disambiguator(self, templates: list[str], fold: Fold) -> Disambiguator:
        return disambiguation.fits(fold.training, {ANY_POS: templates}, [(fold.training, self.options)]).run()[0]

    def brier(self, templates: list[str], fold: Fold) -> Brier:
        pd, gold = self._disambiguator(templates, fold), fold.held_out.gold
        found = next(pd.candidates(fold.training.instances, gold.predicate), None)
        if not found:
            return Brier(len(gold.predicate), len(gold.predicate))
        answers = np.array(pd.senses, dtype=object)[found.sense] == gold.sense[found.predicates[found.owner]]
        scale = fit_scale(lambda each: log_softmax_within(found.owner, each * found.score)[answers].sum(), pd.scale)
        return Brier.of(np.exp(log_softmax_within(found.owner, scale * found.score)), answers, len(gold.predicate))

    def fit(self, templates: list[str], fold: Fold) -> Fitted:
        pd = self._disambiguator(templates, fold)
        instances, everything, gold = fold.training.instances, fold.training.corpus_gold, fold.held_out.gold
        senses = pd.choose(instances, gold.predicate).senses
        right = sum(sense_key(sense) == sense_key(wanted) for sense, wanted in zip(senses, gold.sense, strict=True))
        (candidates,) = pd.candidates(instances, everything.predicate)
        row = candidates.predicates[candidates.owner]
        answers = np.array(pd.senses, dtype=object)[candidates.sense] == everything.sense[row]
        # No template can help to predict a sense that the lemma never had in training.
        possible = (np.bincount(candidates.owner, answers) > 0)[candidates.owner]
        held_out = fold.held_out.words[everything.predicate[row]]
        entries: tuple[Any, ...] = row, candidates.sense, answers, np.exp(candidates.log_probability), held_out
        return Fitted(2 * right, 2 * len(senses), Residuals.of(*(each[possible] for each in entries)))


@dataclass(frozen=True)
class Reranking:
    """Scores the reranker by ArgF1, on pools that are generated once and reused for every trial."""

    pool: Pool
    instances: Instances  # with the predicted senses
    features: FeatureSet
    options: Options

    @cached_property
    def _propositions(self) -> Source:
        return propositions(self.pool, self.instances, str(self.options.core_labels))

    def source(self, fold: Fold) -> Source:
        return self._propositions

    def _reranker(self, templates: list[str], fold: Fold) -> Reranker:
        pool, options, gold = self.pool, self.options, fold.training.corpus_gold
        assert options.reranker
        features = replace(self.features, templates={**self.features.templates, "reranker": {ANY_POS: templates}})
        examples = RerankerExamples.of(pool, self.instances, gold, features, options.reranker, str(options.core_labels))
        return examples.reranker(examples.design.fit(fold.training.words, options.cost("reranker")))

    def brier(self, templates: list[str], fold: Fold) -> Brier:
        reranker, pool, gold = (
            self._reranker(templates, fold),
            self.pool.of_words(fold.held_out.words),
            fold.held_out.gold,
        )
        final = log_final(pool, reranker.kind, reranker.scores(pool, self.instances), self.options.alpha)
        (labels, correct), distinct = pool.matches(gold), pool.distinct_entries[0]
        return Brier.of(pool.marginals(final)[distinct], (labels == correct)[distinct], len(gold.label))

    def fit(self, templates: list[str], fold: Fold) -> Fitted:
        reranker, pool, options, gold = (
            self._reranker(templates, fold),
            self.pool,
            self.options,
            fold.training.corpus_gold,
        )
        final = log_final(pool, reranker.kind, reranker.scores(pool, self.instances), options.alpha)
        hits, total = pool.f1_terms(gold)
        held_out: Mask = fold.held_out.words[pool.predicates[pool.owner]]
        chosen = choose(pool, reranker.kind, final)
        chosen = chosen[held_out[chosen]]
        best: Floats = pool.target_probabilities(gold)
        rows = np.arange(len(pool))
        return Fitted(
            hits[chosen].sum(), total[chosen].sum(), Residuals.of(rows, rows * 0, best, np.exp(final), held_out)
        )
