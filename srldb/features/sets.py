"""Feature sets: the templates that each stage uses, and a recipe (pruning, reranker and core labels)."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any, Literal, get_args

from .._util.errors import SrldbError, UnknownNameError
from .templates import Template, canonical, parts_of, read_definitions, resolve

Pruning = Literal["none", "learnt", "tight"]
RerankerKind = Literal["none", "thesis", "softmax"]

LOCAL_STAGES = ("pi", "pd", "ai", "ac")
STAGES = (*LOCAL_STAGES, "reranker")
ANY_POS = "*"

# The reranker's features of a whole proposition. They are computed from the pool, not by SQL.
GLOBAL_FEATURES = {
    "CoreLabelSequence": "The core labels in order, with the sense in the predicate's place.",
    "CoreOrder": "The core labels in order, with * in the predicate's place.",
    "CoreSet": "The core labels, sorted.",
    "Labels": "The set of labels.",
    "LabelPairs": "The set of pairs of neighbouring labels, the predicate and both ends included.",
    "RepeatedLabels": "The set of labels that occur more than once.",
    "UnbasedLabels": "The set of R- and C- labels whose base label is absent.",
    "ArgumentCount": "The number of arguments.",
}


RECIPE = ("pruning", "reranker", "core_labels")


def check_recipe(pruning: str | None, reranker: str | None, core_labels: str | None) -> None:
    for name, value, choices in (("pruning", pruning, Pruning), ("reranker", reranker, RerankerKind)):
        if value not in (None, *get_args(choices)):
            raise UnknownNameError.among(name, str(value), get_args(choices))
    try:
        re.compile(core_labels or "")
    except re.error as error:
        raise SrldbError(f"The core labels must be a regular expression, such as A[0-4]: {error}.") from None


@dataclass(frozen=True)
class FeatureSet:
    name: str
    templates: dict[str, dict[str, list[str]]]  # by stage, then by prefix of the predicate's POS tag
    pruning: Pruning = "learnt"
    reranker: RerankerKind = "softmax"
    core_labels: str | None = None  # a regular expression; by default the corpus's numbered roles

    def __post_init__(self) -> None:
        check_recipe(self.pruning, self.reranker, self.core_labels)

    def as_dict(self) -> dict[str, Any]:
        return {"feature_set": self.name} | {name: value for name, value in asdict(self).items() if name != "name"}

    def groups(self, stage: str) -> dict[str, list[str]]:
        """Return a stage's templates by POS prefix. Predicates that match no prefix get the union of all groups."""
        groups = self.templates.get(stage, {})
        return {ANY_POS: self.union(stage), **groups}

    def union(self, stage: str) -> list[str]:
        return list(dict.fromkeys(name for names in self.templates.get(stage, {}).values() for name in names))

    def reranker_templates(self) -> tuple[list[str], list[str]]:
        """Return the reranker's whole-proposition templates and its per-argument templates.

        The features of the per-argument templates are summed separately for each label.
        """
        names = self.union("reranker")
        whole = [name for name in names if GLOBAL_FEATURES.keys() & parts_of(name)]
        return whole, [name for name in names if name not in whole]

    def templates_or_default(self, stage: str) -> dict[str, list[str]]:
        """Return a stage's templates by POS prefix, or the default ones if the set omits the stage.

        If `ai` is omitted, it gets the templates of `ac`.
        """
        if stage in self.templates or stage == "ac":
            return self.templates.get(stage, {})
        if stage == "ai":
            return self.templates_or_default("ac")
        if stage == "reranker" and self.reranker != "softmax":
            return {ANY_POS: ["CoreLabelSequence"]} if self.reranker == "thesis" else {}
        return built_in_sets()["default"].templates[stage]

    def with_recipe(self, **recipe: Any) -> "FeatureSet":
        """Return a copy with the given recipe settings, ignoring those that are None.

        If the kind of reranker changes, the reranker's templates are dropped so that the new kind's defaults apply.
        """
        for name in recipe.keys() - RECIPE:
            raise UnknownNameError.among("part of a recipe", name, RECIPE)
        changed = replace(self, **{name: value for name, value in recipe.items() if value is not None})
        stale = "reranker" if changed.reranker != self.reranker else None
        return replace(changed, templates={stage: groups for stage, groups in self.templates.items() if stage != stale})

    def parts(self) -> set[str]:
        """Return the names of the SQL templates that the set uses, with conjunctions split into their parts."""
        names = {part for stage in self.templates for name in self.union(stage) for part in parts_of(name)}
        return names - GLOBAL_FEATURES.keys()

    def adding(self, additions: Iterable[str], catalogue: Mapping[str, Template]) -> "FeatureSet":
        """Return a copy with these STAGE:TEMPLATE entries added, and appended to its name."""
        result = self
        for addition in additions:
            stage, name = parse_entry(addition, catalogue)
            groups = result.templates_or_default(stage) or {ANY_POS: []}
            wider = {
                pos: names if canonical(name) in map(canonical, names) else [*names, name]
                for pos, names in groups.items()
            }
            if wider != groups:
                templates = {**result.templates, stage: wider}
                result = replace(result, name=f"{result.name}+{stage}:{name}", templates=templates)
        return result

    def dropping(self, removals: Iterable[str], catalogue: Mapping[str, Template]) -> "FeatureSet":
        """Return a copy without these STAGE:TEMPLATE entries. A conjunction's parts may be given in any order."""
        templates = dict(self.templates)
        for removal in removals:
            stage, name = parse_entry(removal, catalogue)
            groups = templates.get(stage) or self.templates_or_default(stage)
            templates[stage] = {
                pos: [each for each in names if canonical(each) != canonical(name)] for pos, names in groups.items()
            }
            if templates[stage] == groups:
                known = (each for names in groups.values() for each in names)
                raise UnknownNameError.among(f"template in {stage} of {self.name} called", name, known)
        return replace(self, templates=templates)

    def entries(self) -> list[tuple[str, str, str]]:
        """The stage, POS prefix and name of each template."""
        groups = ((stage, *group) for stage in STAGES for group in self.templates.get(stage, {}).items())
        return [(stage, pos, name) for stage, pos, names in groups for name in names]

    def difference(self, other: "FeatureSet") -> dict[str, Any]:
        """What `other` adds to this set and drops from it, and how its recipe differs."""

        def only(first: FeatureSet, second: FeatureSet) -> list[dict[str, str]]:
            shared = {(stage, pos, canonical(name)) for stage, pos, name in second.entries()}
            return [
                {"stage": stage, "predicate_pos": pos, "template": name}
                for stage, pos, name in first.entries()
                if (stage, pos, canonical(name)) not in shared
            ]

        recipes = {name: [getattr(self, name), getattr(other, name)] for name in RECIPE}
        changed = {name: both for name, both in recipes.items() if both[0] != both[1]}
        return {"added": only(other, self), "dropped": only(self, other), "recipe": changed}


def parse_entry(entry: str, catalogue: Mapping[str, Template]) -> tuple[str, str]:
    """Split a STAGE:TEMPLATE entry into its stage and its validated template name."""
    stage, colon, name = entry.partition(":")
    if not colon:
        raise SrldbError(f"'{entry}' needs a stage, as in ac:{entry}. The stages are {', '.join(STAGES)}.")
    stage = "ac" if stage == "crf" else stage  # the CRF reads the templates of ai and ac
    return stage, checked_name(stage, name, catalogue)


def checked_name(stage: str, name: str, catalogue: Mapping[str, Template]) -> str:
    """Return the standard spelling of a template or conjunction. Raise an error if the stage cannot use it."""
    if stage not in STAGES:
        raise UnknownNameError.among("stage", stage, STAGES)
    if stage == "reranker":
        catalogue = {**catalogue, **{each: Template(each, "predicate", "") for each in GLOBAL_FEATURES}}
    parts = resolve(name, catalogue)
    for part in parts:
        if not part.fits(stage):
            raise SrldbError(f"{stage} cannot use {part.name}: that stage has no argument or sense to look at.")
    if GLOBAL_FEATURES.keys() & parts_of(name) and any(part.scope != "predicate" for part in parts):
        raise SrldbError(f"{name} joins a feature of the whole proposition with a template of one argument.")
    return "+".join(part.name for part in parts)


@cache
def built_in_sets() -> dict[str, FeatureSet]:
    sets: dict[str, FeatureSet] = {}
    for name, entry in read_definitions("sets").items():
        templates = {
            stage: {pos: names.split() for pos, names in groups.items()}
            for stage, groups in entry.pop("templates").items()
        }
        if base := sets.get(entry.pop("extends", None)):
            for stage, groups in base.templates.items():
                added = templates.get(stage, {})
                templates[stage] = {pos: [*names, *added.get(pos, [])] for pos, names in groups.items()}
            sets[name] = replace(base, name=name, templates={stage: templates[stage] for stage in base.templates})
        else:
            sets[name] = FeatureSet(name, templates, **entry)
    return sets
