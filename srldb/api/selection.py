"""Runs feature selection, and stores the result as a feature set."""

import logging
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, get_args

from .._util.errors import SrldbError, UnknownNameError
from .._util.plurals import count_of
from ..features.sets import ANY_POS, GLOBAL_FEATURES, STAGES, FeatureSet
from ..features.templates import Template, parts_of
from ..parallel.workers import Workers, executor_for
from ..store import feature_sets, selections
from ..systems.linear.options import Options
from ..systems.linear.pipeline.trainer import PipelineTrainer
from ..systems.linear.selection.backward import DEFAULT_COST
from ..systems.linear.selection.candidates import POOLS, candidates, entries_of, pool_names
from ..systems.linear.selection.preparation import Preparation
from ..systems.linear.selection.search import Method, Step
from ..systems.linear.selection.selector import Selector, with_chosen
from ..systems.linear.training.trainer import templates_read
from ..systems.linear.training.training_set import TrainingSet
from .features import StoredFeatures
from .training_corpora import Part, check_training_corpus
from .workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selected:
    """The result of feature selection: the new feature set and the trials that led to it."""

    feature_set: FeatureSet
    steps: list[Step]  # every trial

    @property
    def chosen(self) -> list[Step]:
        return [step for step in self.steps if step.chosen]

    def as_dict(self) -> dict[str, Any]:
        return self.feature_set.as_dict() | {"trials": len(self.steps), "chosen": [*map(asdict, self.chosen)]}


@dataclass
class SearchOptions:
    stages: Sequence[str]
    method: Method
    folds: int | None
    start: str | None
    pool: str | Sequence[str]
    pos: Sequence[str]
    budget: float | None
    seed: int
    backward: bool
    template_cost: float | None

    def __post_init__(self) -> None:
        self.stages, pos = ([each] if isinstance(each, str) else each for each in (self.stages, self.pos))
        self.pos = list(dict.fromkeys(prefix or ANY_POS for prefix in pos))
        for stage in set(self.stages or [""]) - set(STAGES):
            raise UnknownNameError.among("stage", stage, STAGES)
        if self.method not in get_args(Method):
            raise UnknownNameError.among("method", self.method, get_args(Method))
        if self.folds is not None and self.folds < 2:
            raise SrldbError(f"Cross-validation needs at least 2 folds, not {self.folds}.")
        if self.budget is not None and not self.budget >= 0:
            raise SrldbError(f"The budget must be a non-negative number of seconds, not {self.budget}.")
        if not self.backward:
            if self.template_cost is not None:
                raise SrldbError("--template-cost applies only to a search with --backward.")
            return
        if self.pool != "all":
            raise SrldbError("--backward only drops templates from --start, so it takes no --pool.")
        self.start = self.start or "default"
        self.template_cost = DEFAULT_COST if self.template_cost is None else self.template_cost
        if not 0 <= self.template_cost < math.inf:
            raise SrldbError(f"The cost of a template must be 0 or more points, not {self.template_cost}.")


def select(
    workspace: Workspace,
    corpora: Sequence[str | None],
    name: str,
    search: SearchOptions,
    layer: str | None,
    jobs: int | None,
    scheduler: str | None,
) -> Selected:
    feature_sets.check_name(name)
    if not corpora:
        raise SrldbError("There is no corpus to select on.")
    records = [workspace.corpus(each) for each in corpora]
    for record in records:
        check_training_corpus(record)
    libraries = [StoredFeatures(workspace, each, each.tree_layer(layer), jobs) for each in records]
    catalogue, base = libraries[0].templates(), libraries[0].feature_set(search.start or "default")
    first = _first_set(base, name, search.stages, search.pos, keep=search.start is not None)
    names = [] if search.backward else pool_names(search.pool, catalogue)
    pools, used = _pools(search, names, catalogue)
    options = Options(seed=search.seed).resolved(first)
    parts = templates_read(PipelineTrainer.complete(first, options), options) | (used - GLOBAL_FEATURES.keys())
    # Everything that affects the result. A search is resumed only if none of it has changed.
    settings: dict[str, object] = {
        "corpus": [value for each in libraries for value in (each.corpus.fingerprint, each.layer)],
        "method": search.method,
        "folds": search.folds,
        "seed": search.seed,
        "stages": list(pools),
        "pos": search.pos,
        "start": first.as_dict(),
        "pool": names,
        "templates": [catalogue[part].digest for part in sorted(parts)],
    }
    if search.backward:
        settings["template_cost"] = search.template_cost
    with workspace.database.reading() as session:
        steps = selections.steps(session, name, settings)
        if finished := feature_sets.reserved_sets(session).get(name):
            log.info("This selection has already finished. If a budget cut it short, go on with --start %s.", name)
            return Selected(finished, steps)
    if search.backward:
        log.info("Dropping templates from the set %s.", base.name)
    if steps:
        log.info("Resuming after %s.", count_of(len({(step.stage, step.step) for step in steps}), "finished round"))

    database = workspace.database.patient()
    with executor_for(jobs, scheduler) as executor:
        workers, prepared = Workers(executor, workspace.progress), []
        for each in libraries:
            data = Part.of(workspace, each.corpus, each.layer, search.seed).data
            examples = TrainingSet.combining(data, each.read_or_extract(parts)[0])
            prepared.append(Preparation(examples, first, search.folds, search.backward, options, workers))
        selector = Selector(prepared, first, pools, search.pos, search.method, search.template_cost, workers)
        for trials in selector.rounds(steps, search.budget):
            with database.writing() as session:
                selections.add_round(session, name, ", ".join(each.name for each in records), settings, trials)
            steps += trials
    selected = with_chosen(first, steps)
    with database.writing() as session:
        feature_sets.put(session, selected)
    return Selected(selected, steps)


def _pools(
    search: SearchOptions, names: list[str], catalogue: dict[str, Template]
) -> tuple[dict[str, dict[str, list[str]]], set[str]]:
    """Return the candidates of each stage by phase, and the names of all the templates that they use."""
    pools = {stage: candidates(stage, names, catalogue) for stage in STAGES if stage in search.stages}
    if search.backward:
        return {stage: {} for stage in pools}, set()
    for stage in pools:
        if not pools[stage]["singles"]:
            raise SrldbError(
                f"{stage} cannot use any template in the pool. Add templates with --pool, or choose stages with "
                "--stage."
            )
    used = {
        part for phases in pools.values() for entries in phases.values() for each in entries for part in parts_of(each)
    }
    named = pool_names([each for each in entries_of(search.pool) if each not in POOLS], catalogue)
    if unused := [each for each in named if not used.issuperset(parts_of(each))]:
        log.warning("The search of %s cannot use %s.", " and ".join(pools), ", ".join(unused))
    return pools, used


def _first_set(base: FeatureSet, name: str, stages: Sequence[str], pos: Sequence[str], *, keep: bool) -> FeatureSet:
    """Return the feature set that the search starts from, with a group for each POS prefix of each searched stage."""
    if "reranker" in stages and base.reranker == "none":
        raise SrldbError(f"{base.name} has no reranker. Derive a set with one: `srldb features derive --reranker`.")
    templates = dict(base.templates)
    for stage in stages:
        groups = base.templates_or_default(stage) if keep else {}
        if pos and stage != "reranker":
            served = replace(base, templates={stage: groups}).groups(stage)
            # A new group begins with the templates that its predicates had.
            groups = groups | {
                prefix: served[max(filter(prefix.startswith, groups), key=len, default=ANY_POS)] for prefix in pos
            }
        templates[stage] = groups or {ANY_POS: []}
    return replace(base, name=name, templates={stage: templates[stage] for stage in STAGES if stage in templates})
