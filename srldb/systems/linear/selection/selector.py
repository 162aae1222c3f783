"""Runs a complete feature selection: one search for each stage and POS group, in pipeline order."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...._util.errors import SrldbError
from ....features.sets import FeatureSet
from ....parallel.workers import Workers
from .backward import Backward
from .forward import PHASES, Forward
from .preparation import Preparation
from .problems import Split
from .search import REMOVAL, Method, Search, Step, ended_phases, search_name

log = logging.getLogger(__name__)


def with_chosen(start: FeatureSet, steps: Sequence[Step]) -> FeatureSet:
    templates = {stage: {pos: [*names] for pos, names in groups.items()} for stage, groups in start.templates.items()}
    for step in steps:
        if step.chosen:
            names = templates[step.stage][step.predicate_pos]
            (names.remove if step.phase == REMOVAL else names.append)(step.template)
    return replace(start, templates=templates)


@dataclass(frozen=True)
class Selector:
    corpora: Sequence[Preparation]
    start: FeatureSet  # with a group for each search
    pools: dict[str, dict[str, list[str]]]  # the candidates of each stage to search, by phase
    pos: Sequence[str]  # the POS groups to search; empty means all
    method: Method
    template_cost: float | None  # if it is given, the search goes backward and needs no candidates
    workers: Workers

    def rounds(self, earlier: Sequence[Step], budget: float | None) -> Iterator[list[Step]]:
        """Yield the rounds that follow the `earlier` steps. Each search gets an equal share of the remaining time."""
        began, steps, executor = time.monotonic(), [*earlier], self.workers.executor
        searches = self._searches()
        last = max((searches.index((step.stage, step.predicate_pos)) for step in steps), default=0)
        for number, (stage, pos) in enumerate(searches[last:], last):
            now = time.monotonic()
            deadline = math.inf if budget is None else now + (began + budget - now) / (len(searches) - number)
            done = [step for step in steps if (step.stage, step.predicate_pos) == (stage, pos)]
            if not ended_phases(done).isdisjoint([PHASES[-1], REMOVAL]):
                continue
            features = with_chosen(self.start, steps)
            first = 1 + max((step.step for step in steps if step.stage == stage), default=0)
            report = self._reporter(search_name(stage, pos), began)
            splits = self._splits(stage, pos, features)
            with executor.sharing(splits) as shared:
                common = stage, pos, self.method, shared, executor, deadline, report
                search: Search
                if self.template_cost is None:
                    search = Forward(*common, self.pools[stage])
                else:
                    search = Backward(*common, self.template_cost, len(splits))
                for trials in search.rounds(features.templates[stage][pos], done, first):
                    steps += trials
                    yield trials

    def _splits(self, stage: str, pos: str, features: FeatureSet) -> list[Split]:
        """A corpus counts by the square root of its size, so that a large one does not drown the small ones."""
        splits = []
        for corpus in self.corpora:
            problem, folds = corpus.problem(stage, pos, features)
            held_out = sum(len(fold.held_out.gold.predicate) for fold in folds)
            splits += [Split(problem, fold, math.sqrt(len(corpus.data.gold.predicate)) / held_out) for fold in folds]
        lowest = min(each.weight for each in splits)
        return [each._replace(weight=each.weight / lowest) for each in splits]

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
                if all(corpus.has_examples(stage, pos) for corpus in self.corpora):
                    searches.append((stage, pos))
                    continue
                which = "A corpus" if len(self.corpora) > 1 else "The corpus"
                cause = f"{which} has too few predicates for {search_name(stage, pos)} to select on."
                if self.pos:
                    raise SrldbError(
                        f"{cause} Give --pos a prefix of a common tag. `srldb features show PredPOS` lists the tags."
                    )
                log.warning("%s Its templates stay as they are.", cause)
        return searches
