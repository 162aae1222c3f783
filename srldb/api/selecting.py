"""Feature selection into a stored set."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, get_args

from ..exceptions import SrldbError, UnknownNameError
from ..features.sets import ANY_POS, GLOBAL_FEATURES, STAGES, FeatureSet
from ..features.templates import parts_of
from ..plurals import count_of
from ..selection.candidates import DEFAULT_POOL, POOLS, candidates, entries_of, pool_names
from ..selection.search import Method, Step
from ..selection.selector import Selector, with_chosen
from ..store import feature_sets, selections
from ..store.instances import Content
from ..systems.cluster import executor_for
from ..systems.options import Options
from ..systems.pipeline.labeller import Pipeline
from ..systems.workers import Workers
from .features import Features

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selected:
    feature_set: FeatureSet
    steps: list[Step]  # every trial

    @property
    def chosen(self) -> list[Step]:
        return [step for step in self.steps if step.chosen]

    def as_dict(self) -> dict[str, Any]:
        return self.feature_set.as_dict() | {"trials": len(self.steps), "chosen": [*map(asdict, self.chosen)]}


class Selecting(Features):
    def select_features(
        self,
        corpus: str | None,
        name: str,
        *,
        stages: Sequence[str] = ("pd", "ai", "ac"),
        method: Method = "screened",
        folds: int | None = None,
        start: str | None = None,
        pool: str | Sequence[str] = DEFAULT_POOL,
        pos: Sequence[str] = (),
        budget: float | None = None,
        seed: int = 0,
        layer: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Selected:
        """Search for the templates of these stages, and store the set as `name`. A stopped search goes on.

        With `start`, the search adds to that set. Without, it begins with nothing, and the recipe and the
        other stages are those of `default`. `pos` holds POS prefixes, and `budget` is in seconds.
        With `scheduler`, the trials run on that Dask cluster.
        """
        stages, pos = ([each] if isinstance(each, str) else each for each in (stages, pos))
        pos = list(dict.fromkeys(prefix or ANY_POS for prefix in pos))
        _check(name, stages, method, folds, budget)
        record, catalogue = self.corpus(corpus), self.templates()
        self._check_training_corpus(record)
        first = _first_set(self.feature_set(start or "default"), name, stages, pos, keep=start is not None)
        names = pool_names(pool, catalogue)
        pools = {stage: candidates(stage, names, catalogue) for stage in STAGES if stage in stages}
        for stage in pools:
            if not pools[stage]["singles"]:
                raise SrldbError(f"{stage} can use no template of the pool. Widen it, or choose stages with --stage.")
        used = {
            each for own in pools.values() for entry in (*own["singles"], *own["pairs"]) for each in parts_of(entry)
        }
        named = pool_names([each for each in entries_of(pool) if each not in POOLS], catalogue)
        if unused := [each for each in named if not used.issuperset(parts_of(each))]:
            log.warning("The search of %s cannot use %s.", " and ".join(pools), ", ".join(unused))
        options = Options(seed=seed).resolved(first)
        parts = Pipeline.reads(Pipeline.complete(first, options), options) | (used - GLOBAL_FEATURES.keys())
        content = Content(record.fingerprint, record.layer(layer))
        settings = {
            "corpus": list(content),
            "method": method,
            "folds": folds,
            "seed": seed,
            "stages": list(pools),
            "pos": pos,
            "start": first.as_dict(),
            "pool": names,
            "templates": [catalogue[part].digest for part in sorted(parts)],
        }
        with self._database.reading() as session:
            steps = selections.steps(session, name, settings)
            if finished := feature_sets.all_sets(session).get(name):
                log.info("This selection has ended already.")
                return Selected(finished, steps)
        if steps:
            rounds = len({(step.stage, step.step) for step in steps})
            log.info("Going on after %s.", count_of(rounds, "finished round"))
        with executor_for(scheduler, jobs) as executor:
            instances, gold, _ = self._instances(record, content, parts, jobs)
            data, workers = self._training_set(record, instances, gold, seed), Workers(jobs, self._progress)
            selector = Selector(data, first, pools, pos, method, folds, options, workers, executor)
            for trials in selector.rounds(steps, budget):
                with self._patient_database.writing() as session:
                    selections.add_round(session, name, record.name, settings, trials)
                steps += trials
        selected = with_chosen(first, steps)
        with self._patient_database.writing() as session:
            feature_sets.put(session, selected)
        return Selected(selected, steps)


def _check(name: str, stages: Sequence[str], method: str, folds: int | None, budget: float | None) -> None:
    feature_sets.check_name(name)
    for stage in set(stages or [""]) - set(STAGES):
        raise UnknownNameError.among("stage", stage, STAGES)
    if method not in get_args(Method):
        raise UnknownNameError.among("method", method, get_args(Method))
    if folds is not None and folds < 2:
        raise SrldbError(f"Cross-validation takes at least 2 folds, not {folds}.")
    if budget is not None and not budget >= 0:
        raise SrldbError(f"The budget is a number of seconds, not {budget}.")


def _first_set(base: FeatureSet, name: str, stages: Sequence[str], pos: Sequence[str], *, keep: bool) -> FeatureSet:
    """What the search begins with: a group for each POS prefix of each stage that it searches."""
    if "reranker" in stages and base.reranker == "none":
        raise SrldbError(f"{base.name} has no reranker. Derive a set with one: `srldb features derive --reranker`.")
    templates = dict(base.templates)
    for stage in stages:
        groups = base.own_or_usual(stage) if keep else {}
        if pos and stage != "reranker":
            served = replace(base, templates={stage: groups}).groups(stage)
            # A new group begins with the templates that its predicates had.
            groups = groups | {
                prefix: served[max(filter(prefix.startswith, groups), key=len, default=ANY_POS)] for prefix in pos
            }
        templates[stage] = groups or {ANY_POS: []}
    return replace(base, name=name, templates={stage: templates[stage] for stage in STAGES if stage in templates})
