"""Runs a complete feature selection: one search for each stage and POS group, in pipeline order."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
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
from ..pipeline.trainer import local_stages
from ..pruning import Pruner
from ..stage import pos_groups
from ..training import disambiguation, folds, predicate_identification
from ..training.fitting import Examples, run_fits
from ..training.folds import Fold
from ..training.training_set import TrainingSet
from .problems import Classification, Disambiguation, Problem, Reranking
from .search import PHASES, Method, Search, Step, search_name

log = logging.getLogger(__name__)

SPLIT = 5  # without --folds, one of this many parts is held out: the thesis's 80/20


def with_chosen(start: FeatureSet, steps: Sequence[Step]) -> FeatureSet:
    templates = {stage: {pos: [*names] for pos, names in groups.items()} for stage, groups in start.templates.items()}
    for step in steps:
        if step.chosen:
            templates[step.stage][step.predicate_pos].append(step.template)
    return replace(start, templates=templates)


@dataclass(frozen=True)
class Selector:
    data: TrainingSet
    start: FeatureSet  # with a group for each search
    pools: dict[str, dict[str, list[str]]]  # the candidates of each stage to search, by phase
    pos: Sequence[str]  # the POS groups to search; empty means all
    method: Method
    folds: int | None
    options: Options
    workers: Workers

    def rounds(self, earlier: Sequence[Step], budget: float | None) -> Iterator[list[Step]]:
        """Yield the rounds that follow the `earlier` steps. Each search gets an equal share of the remaining time."""
        began, steps = time.monotonic(), [*earlier]
        searches = self._searches()
        last = max((searches.index((step.stage, step.predicate_pos)) for step in steps), default=0)
        for number, (stage, pos) in enumerate(searches[last:], last):
            now = time.monotonic()
            deadline = np.inf if budget is None else now + (began + budget - now) / (len(searches) - number)
            search_steps = [step for step in steps if (step.stage, step.predicate_pos) == (stage, pos)]
            successful_rounds = {step.step for step in search_steps if step.chosen}
            ended = {step.phase for step in search_steps if step.step not in successful_rounds}
            phases = [phase for phase in PHASES if phase not in ended]
            features = with_chosen(self.start, steps)
            if not phases:
                continue
            problem = self._problem(stage, pos, features)
            first = 1 + max((step.step for step in steps if step.stage == stage), default=0)
            report = self._reporter(search_name(stage, pos), began)
            executor = self.workers.executor
            with executor.sharing(problem) as shared:
                search = Search(stage, pos, self.pools[stage], self.method, shared, executor, deadline, report)
                for trials in search.rounds(features.templates[stage][pos], phases, first):
                    steps += trials
                    yield trials

    def _reporter(self, name: str, began: float) -> Callable[[int, float, int, int], None]:
        def report(step: int, score: float, done: int, total: int) -> None:
            minutes, seconds = divmod(int(time.monotonic() - began), 60)
            self.workers.report(
                f"Selecting: {name}, round {step}, best {score:.2f}, {minutes}:{seconds:02}", done, total
            )

        return report

    def _searches(self) -> list[tuple[str, str]]:
        """Return the (stage, POS group) pairs to search.

        A group with too few examples is skipped with a warning, or raises an error if it was requested with --pos.
        """
        searches = []
        for stage in self.pools:
            for pos in self.pos if self.pos and stage != "reranker" else self.start.templates[stage]:
                gold = self.data.gold.of_predicates(self._words(stage, pos)[self.data.gold.predicate])
                examples = gold.predicate if stage in ("pi", "pd") else np.unique(gold.argument)
                if all(part.words[examples].any() for fold in self._parts for part in fold):
                    searches.append((stage, pos))
                    continue
                cause = f"The corpus has too few predicates for {search_name(stage, pos)} to select on."
                if self.pos:
                    raise SrldbError(
                        f"{cause} Give --pos a prefix of a common tag. `srldb features show PredPOS` lists the tags."
                    )
                log.warning("%s Its templates stay as they are.", cause)
        return searches

    @cached_property
    def _parts(self) -> list[Fold]:
        count = self.folds or SPLIT
        if parts := folds.split(self.data, count):
            return parts[: self.folds or 1]
        raise SrldbError(
            f"The corpus is too small to select on: {count} parts need "
            f"{count * folds.MIN_SENTENCES_PER_FOLD} different sentences with arguments."
        )

    def _words(self, stage: str, pos: str) -> Mask:
        """Return a mask of the words whose POS tag is in this group. The ANY_POS fallback includes all words."""
        everything = Rows.of_predicates(np.arange(len(self.data.words)))
        return pos_groups(self.start.groups(stage), self.data.instances, everything)[pos] | (pos == ANY_POS)

    def _problem(self, stage: str, pos: str, features: FeatureSet) -> Problem:
        data, parts, words = self.data, self._parts, self._words(stage, pos)
        pruner = Pruner.learn(data) if self.options.pruning == "learnt" and stage in ("ai", "reranker") else None
        if stage == "reranker":
            return self._reranking(parts, pruner, features)
        if stage == "pd":
            group_gold = data.gold.of_predicates(words[data.gold.predicate])
            return Disambiguation(
                [Fold(*(replace(p, corpus_gold=group_gold) for p in fold)) for fold in parts], self.options
            )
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
        return Classification(examples, parts, self.options)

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

    def _reranking(self, parts: Sequence[Fold], pruner: Pruner | None, features: FeatureSet) -> Reranking:
        data, options = self.data, Options(seed=self.options.seed).resolved(features)
        crossed = folds.split(data, options.folds) or folds.split(data, self.folds or SPLIT)
        _, cross = local_stages(data, crossed, pruner, features, options, self.workers)
        assert cross
        pool = cross.pool(options.ai_beam, options.ac_beam)
        options = replace(options, core_labels=options.core_labels or default_core_labels(pool.labels))
        return Reranking(pool, cross.instances, features, parts, options)
