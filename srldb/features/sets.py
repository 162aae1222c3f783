"""Feature sets: which templates each stage uses, and the recipe that goes with them."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any, Literal

from ..exceptions import SrldbError, UnknownNameError
from .templates import Template, parts_of, read_definitions, resolve

Pruning = Literal["none", "learnt"]
RerankerKind = Literal["none", "thesis", "softmax"]

LOCAL_STAGES = ("pi", "pd", "ai", "ac")
STAGES = (*LOCAL_STAGES, "reranker")
ANY_POS = "*"

# What the reranker can say of a whole proposition. These come from the pool, not from SQL.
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


@dataclass(frozen=True)
class FeatureSet:
    name: str
    templates: dict[str, dict[str, list[str]]]  # by stage, then by prefix of the predicate's POS tag
    pruning: Pruning = "learnt"
    reranker: RerankerKind = "softmax"
    core_labels: str | None = None  # a regular expression; by default the corpus's numbered roles

    def as_dict(self) -> dict[str, Any]:
        return {"feature_set": self.name} | {name: value for name, value in asdict(self).items() if name != "name"}

    def groups(self, stage: str) -> dict[str, list[str]]:
        """A stage's templates by POS prefix. Predicates that fit no prefix get the union of all."""
        groups = self.templates.get(stage, {})
        return {ANY_POS: self.union(stage), **groups}

    def union(self, stage: str) -> list[str]:
        return list(dict.fromkeys(name for names in self.templates.get(stage, {}).values() for name in names))

    def reranker_templates(self) -> tuple[list[str], list[str]]:
        """Those of a whole proposition, and those of each argument, which are summed label by label."""
        names = self.union("reranker")
        whole = [name for name in names if GLOBAL_FEATURES.keys() & parts_of(name)]
        return whole, [name for name in names if name not in whole]

    def own_or_usual(self, stage: str) -> dict[str, list[str]]:
        """A set that leaves out pi or the reranker gets the usual templates for them."""
        if stage in self.templates or stage not in ("pi", "reranker"):
            return self.templates.get(stage, {})
        if stage == "reranker" and self.reranker != "softmax":
            return {ANY_POS: ["CoreLabelSequence"]} if self.reranker == "thesis" else {}
        return built_in_sets()["default"].templates[stage]

    def parts(self) -> set[str]:
        """The SQL templates that the set is made of."""
        names = {part for stage in self.templates for name in self.union(stage) for part in parts_of(name)}
        return names - GLOBAL_FEATURES.keys()

    def adding(self, additions: Iterable[str], catalogue: Mapping[str, Template]) -> "FeatureSet":
        """The set with more templates, each given as STAGE:TEMPLATE, and named after them."""
        result = self
        for addition in additions:
            stage, name = parse_entry(addition, catalogue)
            groups = result.own_or_usual(stage) or {ANY_POS: []}
            wider = {pos: list(dict.fromkeys([*names, name])) for pos, names in groups.items()}
            if wider != groups:
                templates = {**result.templates, stage: wider}
                result = replace(result, name=f"{result.name}+{stage}:{name}", templates=templates)
        return result


def parse_entry(entry: str, catalogue: Mapping[str, Template]) -> tuple[str, str]:
    """The stage and the checked template name of STAGE:TEMPLATE."""
    stage, colon, name = entry.partition(":")
    if not colon:
        raise SrldbError(f"'{entry}' needs a stage, as in ac:{entry}. The stages are {', '.join(STAGES)}.")
    return stage, checked_name(stage, name, catalogue)


def checked_name(stage: str, name: str, catalogue: Mapping[str, Template]) -> str:
    """A template or conjunction in its proper spelling, if the stage can use it."""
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
    sets = {}
    for name, entry in read_definitions("sets").items():
        templates = {
            stage: {pos: names.split() for pos, names in groups.items()}
            for stage, groups in entry.pop("templates").items()
        }
        sets[name] = FeatureSet(name, templates, **entry)
    return sets
