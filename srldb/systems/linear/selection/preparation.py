"""Prepares one corpus for a search: its folds, and the problem that a stage has to solve on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...._util.arrays import Mask
from ...._util.errors import SrldbError
from ....corpus.columns import Rows
from ....features.sets import ANY_POS, FeatureSet
from ....parallel.workers import Workers
from ..options import Options
from ..pipeline import argument_classification, argument_identification
from ..pipeline.global_features import default_core_labels
from ..pipeline.system import limits_of
from ..pipeline.trainer import local_stages
from ..pruning import Pruner
from ..stage import pos_groups
from ..training import disambiguation, folds, predicate_identification
from ..training.fitting import Examples, run_fits
from ..training.folds import Fold
from ..training.training_set import TrainingSet
from .problems import Classification, Disambiguation, Problem, Reranking

PARTS = 5  # without --folds, the corpus is cut into this many parts: the thesis's 80/20


@dataclass(frozen=True)
class Preparation:
    data: TrainingSet
    start: FeatureSet  # with a group for each search
    folds: int | None
    is_backward: bool
    options: Options
    workers: Workers

    def has_examples(self, stage: str, pos: str) -> bool:
        """Return whether each side of each fold has examples for this search."""
        gold = self.data.gold.of_predicates(self._words(stage, pos)[self.data.gold.predicate])
        examples = gold.predicate if stage in ("pi", "pd") else np.unique(gold.argument)
        return all(part.words[examples].any() for fold in self._parts for part in fold)

    @cached_property
    def _parts(self) -> list[Fold]:
        count = self.folds or PARTS
        if not (parts := folds.split(self.data, count)):
            raise SrldbError(
                f"The corpus is too small to select on: {count} parts need "
                f"{count * folds.MIN_SENTENCES_PER_FOLD} different sentences with arguments."
            )
        if self.is_backward:  # it judges by probabilities, which a rough fit hardly changes
            return folds.with_rough_fits(parts if self.folds else folds.enough_to_score(parts))
        return parts if self.folds else parts[:1]

    def _words(self, stage: str, pos: str) -> Mask:
        """Return a mask of the words whose POS tag is in this group. The ANY_POS fallback includes all words."""
        everything = Rows.of_predicates(np.arange(len(self.data.words)))
        return pos_groups(self.start.groups(stage), self.data.instances, everything)[pos] | (pos == ANY_POS)

    def problem(self, stage: str, pos: str, features: FeatureSet) -> tuple[Problem, list[Fold]]:
        data, parts, words = self.data, self._parts, self._words(stage, pos)
        pruner = Pruner.learn(data) if self.options.prunes and stage in ("ai", "reranker") else None
        if stage == "reranker":
            return self._reranking(pruner, features), parts
        if stage == "pd":
            group_gold = data.gold.of_predicates(words[data.gold.predicate])
            return Disambiguation(self.options), [
                Fold(*(replace(p, corpus_gold=group_gold) for p in fold)) for fold in parts
            ]
        examples: Examples
        if stage == "pi":
            examples = predicate_identification.examples(data)
        else:
            parts = self._with_predicted_senses(parts, features)
            examples = (
                argument_identification.examples(data, pruner)
                if stage == "ai"
                else argument_classification.examples(data)
            )
        kept = words[examples.rows.predicate]
        examples = replace(examples, rows=examples.rows[kept], targets=examples.targets[kept])
        return Classification(examples, self.options), parts

    def _with_predicted_senses(self, parts: Sequence[Fold], features: FeatureSet) -> list[Fold]:
        """Return the folds with predicted senses in their held-out sentences, as in labelling.

        Gold senses would make the Sense template look more useful than it is.
        """
        data, variants = self.data, [(fold.training, self.options) for fold in parts]
        (fitted,) = run_fits(self.workers, "Training pd", [disambiguation.fits(data, features.groups("pd"), variants)])
        result = []
        for fold, pd in zip(parts, fitted, strict=True):
            senses = data.gold.sense.copy()
            senses[fold.held_out.words[data.gold.predicate]] = pd.choose(
                data.instances, fold.held_out.gold.predicate
            ).senses
            instances = data.instances.with_senses(data.gold.predicate, senses)
            result.append(Fold(*(replace(part, instances=instances) for part in fold)))
        return result

    def _reranking(self, pruner: Pruner | None, features: FeatureSet) -> Reranking:
        data, options = self.data, Options(seed=self.options.seed).resolved(features)
        crossed = folds.split(data, options.folds) or folds.split(data, self.folds or PARTS)
        _, cross = local_stages(data, crossed, pruner, features, options, self.workers)
        assert cross
        pool = cross.pool(limits_of(options))
        options = replace(options, core_labels=options.core_labels or default_core_labels(pool.labels))
        return Reranking(pool, cross.instances, features, options)
