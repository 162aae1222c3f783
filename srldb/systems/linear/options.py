"""The training options of the linear systems. A model records them."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from ..._util.errors import SrldbError, UnknownNameError
from ...features.sets import LOCAL_STAGES, FeatureSet, Pruning, RerankerKind, check_recipe

Solver = Literal["svm", "logistic"]
Protocol = Literal["tosik"]

MAX_BEAM = 32
TUNABLE = ("c_pi", "c_pd", "c_ai", "c_ac", "c_reranker", "ai_beam", "ac_beam", "alpha")

# Inverse regularisation strengths. The thesis leaves liblinear's C at 1.
_COSTS = {
    "svm": {"pi": 0.15, "pd": 0.1, "ai": 0.07, "ac": 0.05},
    "logistic": {"pi": 1.0, "pd": 1.0, "ai": 1.0, "ac": 1.0},
}
_RERANKER_COSTS = {"none": None, "thesis": 0.1, "softmax": 0.07}
_MANY_TEMPLATES = 25
_TIGHT_THRESHOLD = 0.01


def default_cost(solver: Solver, stage: str, templates: int) -> float:
    """Return the default cost (inverse regularisation strength) for a stage with this many templates.

    With few templates, an SVM needs larger weights to reach its margin, so ai and ac are regularised less.
    """
    few = solver == "svm" and stage in ("ai", "ac") and templates < _MANY_TEMPLATES
    return round(_COSTS[solver][stage] * (math.sqrt(_MANY_TEMPLATES / max(templates, 1)) if few else 1), 3)


@dataclass(frozen=True)
class Options:
    """Training options. For an option that is None, the feature set, solver or kind of reranker gives the default."""

    system: str = "pipeline"
    solver: Solver = "svm"
    pruning: Pruning | None = None
    reranker: RerankerKind | None = None
    core_labels: str | None = None
    c_pi: float | None = None
    c_pd: float | None = None
    c_ai: float | None = None
    c_ac: float | None = None
    c_reranker: float | None = None
    ai_beam: int = 4
    ac_beam: int = 4
    beam_threshold: float = 0.0  # follows from the pruning; see `BeamLimits.threshold`
    alpha: float = 1.0
    folds: int = 5
    tuned: list[str] = field(default_factory=list)  # the names in TUNABLE whose values are chosen by tuning
    c1: float | None = None
    c2: float | None = None
    iterations: int | None = None
    protocol: Protocol | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.solver not in get_args(Solver):
            raise UnknownNameError.among("solver", self.solver, get_args(Solver))
        check_recipe(self.pruning, self.reranker, self.core_labels)
        for name in ("c_pi", "c_pd", "c_ai", "c_ac", "c_reranker"):
            if (cost := getattr(self, name)) is not None and not 0 < cost < math.inf:
                raise SrldbError(f"{name} must be above 0, not {cost}.")
        if not (1 <= self.ai_beam <= MAX_BEAM and 1 <= self.ac_beam <= MAX_BEAM):
            raise SrldbError(f"A beam's width must be from 1 to {MAX_BEAM}.")
        if not 0 <= self.alpha < math.inf:
            raise SrldbError(f"alpha must be 0 or more, not {self.alpha}.")
        for name in ("c1", "c2"):
            if not 0 <= (getattr(self, name) or 0) < math.inf:
                raise SrldbError(f"{name} must be 0 or more, not {getattr(self, name)}.")
        if self.iterations is not None and not 1 <= self.iterations < 2**31:
            raise SrldbError(f"There must be at least 1 iteration, and fewer than 2^31, not {self.iterations}.")
        if self.folds < 2:
            raise SrldbError(f"There must be at least 2 folds, not {self.folds}.")

    def resolved(self, feature_set: FeatureSet) -> "Options":
        reranker, pruning = self.reranker or feature_set.reranker, self.pruning or feature_set.pruning
        # The thesis's reranker takes a root of each proposition's probability, so it can choose an improbable one.
        is_tight = pruning == "tight" and reranker != "thesis"
        sizes = {stage: set().union(*feature_set.templates_or_default(stage).values()) for stage in LOCAL_STAGES}
        costs = {f"c_{stage}": default_cost(self.solver, stage, len(sizes[stage])) for stage in LOCAL_STAGES}
        return replace(
            self,
            pruning=pruning,
            beam_threshold=_TIGHT_THRESHOLD if is_tight else 0.0,
            reranker=reranker,
            core_labels=self.core_labels or feature_set.core_labels,
            c_reranker=self.c_reranker or _RERANKER_COSTS[reranker],
            **{name: getattr(self, name) or cost for name, cost in costs.items()},  # type: ignore[arg-type]
        )

    def refuse(self, *names: str) -> None:
        """Raise an error if any of these options was changed from its default, since the system would ignore it."""
        for name in names:
            if getattr(self, name) != getattr(Options(), name):
                flag = "tune" if name == "tuned" else name.replace("_", "-")
                raise SrldbError(f"--{flag} does not apply to --system {self.system}.")

    @property
    def prunes(self) -> bool:
        return self.pruning != "none"

    def cost(self, stage: str) -> float:
        return float(getattr(self, f"c_{stage}"))
