"""Cross-training: each part of the corpus is labelled by classifiers that were trained on the other parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ...._util.arrays import Floats, Ints
from ....corpus.columns import Rows
from ....features.instances import Instances
from ....features.sets import FeatureSet
from ....parallel.workers import Workers
from ..disambiguation import Choice, Disambiguator
from ..options import Options
from ..pruning import Pruner, candidates
from ..stage import Stage
from ..training.training_set import TrainingSet
from .beam import BeamLimits
from .pool import Pool
from .reranker import Reranker
from .reranker_training import Design, RerankerExamples


@dataclass(frozen=True)
class HeldOut:
    """The predictions of one fold's classifiers on its held-out sentences."""

    data: TrainingSet
    choice: Choice
    instances: Instances  # with the predicted senses
    candidates: Rows
    ai_scores: Floats
    ac: Stage

    @classmethod
    def of(cls, data: TrainingSet, pruner: Pruner | None, pd: Disambiguator, ai: Stage, ac: Stage) -> "HeldOut":
        predicates = data.gold.predicate
        choice = pd.choose(data.instances, predicates)
        instances = data.instances.with_senses(predicates, choice.senses)
        rows = candidates(pruner, instances, predicates)
        return cls(data, choice, instances, rows, ai.scores(instances, rows), ac)

    def ai_answers(self) -> tuple[Floats, Ints]:
        return self.ai_scores, self.data.is_argument(self.candidates).astype(np.int64)

    def ac_answers(self) -> tuple[Floats, Ints]:
        labels = np.searchsorted(np.array(self.ac.labels, dtype=object), self.data.gold.label)
        return self.ac.scores(self.instances, self.data.arguments), labels

    def pool(self, ai_scale: float, ac_scale: float, limits: BeamLimits) -> Pool:
        log_odds = ai_scale * (self.ai_scores[:, 1].astype(np.float64) - self.ai_scores[:, 0])
        classify = partial(replace(self.ac, scale=ac_scale).log_probabilities, self.instances)
        return Pool.generate(self.ac.labels, self.data.gold.predicate, self.candidates, log_odds, classify, limits)


def with_fitted_scale(stage: Stage, answers: Sequence[tuple[Floats, Ints]]) -> Stage:
    scores, labels = (np.concatenate(each) for each in zip(*answers, strict=True))
    return replace(stage, scale=stage.fitted_scale(scores, labels))


@dataclass(frozen=True)
class CrossTrained:
    """The held-out predictions of all folds, with the scales that turn their scores into probabilities."""

    data: TrainingSet
    held_out: Sequence[HeldOut]
    ai_scale: float
    ac_scale: float

    @cached_property
    def instances(self) -> Instances:
        """The feature instances, with the senses that were predicted for the held-out sentences."""
        predicates = np.concatenate([each.data.gold.predicate for each in self.held_out])
        senses = np.concatenate([each.choice.senses for each in self.held_out])
        return self.data.instances.with_senses(predicates, senses)

    def pool(self, limits: BeamLimits) -> Pool:
        return Pool.merge([each.pool(self.ai_scale, self.ac_scale, limits) for each in self.held_out])

    def rerankers(
        self, pool: Pool, parts: Sequence[TrainingSet], features: FeatureSet, options: Options, workers: Workers
    ) -> list[Reranker]:
        """Train one reranker on each of these parts of the corpus."""
        assert options.reranker
        examples = RerankerExamples.of(
            pool, self.instances, self.data.gold, features, options.reranker, str(options.core_labels)
        )
        with workers.executor.sharing(examples.design) as design:
            calls = [partial(Design.fit, design, part.words, options.cost("reranker")) for part in parts]
            return [examples.reranker(weights) for weights in workers.run("Training the reranker", calls, len(calls))]
