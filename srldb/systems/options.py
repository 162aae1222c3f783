"""The options of training, which are recorded with the model, and those of labelling."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from ..exceptions import SrldbError, UnknownNameError
from ..features.sets import FeatureSet, Pruning, RerankerKind

Solver = Literal["svm", "logistic"]

MAX_BEAM = 32
TUNABLE = ("c_pi", "c_pd", "c_ai", "c_ac", "c_reranker", "ai_beam", "ac_beam", "alpha")

# Inverse regularisation strengths. The thesis leaves liblinear's C at 1.
_COSTS = {
    "svm": {"c_pi": 0.15, "c_pd": 0.1, "c_ai": 0.07, "c_ac": 0.05},
    "logistic": {"c_pi": 1.0, "c_pd": 1.0, "c_ai": 1.0, "c_ac": 1.0},
}
_RERANKER_COSTS = {"none": None, "thesis": 0.1, "softmax": 0.07}


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the feature set, the solver or the kind of reranker."""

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
    alpha: float = 1.0
    folds: int = 5
    tuned: list[str] = field(default_factory=list)  # the options that training chooses, of TUNABLE
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in (("solver", Solver), ("pruning", Pruning), ("reranker", RerankerKind)):
            if (value := getattr(self, name)) not in (None, *get_args(choices)):
                raise UnknownNameError.among(name, str(value), get_args(choices))
        for name in ("c_pi", "c_pd", "c_ai", "c_ac", "c_reranker"):
            if (cost := getattr(self, name)) is not None and not 0 < cost < math.inf:
                raise SrldbError(f"{name} must be above 0, not {cost}.")
        if not (1 <= self.ai_beam <= MAX_BEAM and 1 <= self.ac_beam <= MAX_BEAM):
            raise SrldbError(f"A beam's width must be from 1 to {MAX_BEAM}.")
        if not 0 <= self.alpha < math.inf:
            raise SrldbError(f"alpha must be 0 or more, not {self.alpha}.")
        if self.folds < 2:
            raise SrldbError(f"There must be at least 2 folds, not {self.folds}.")
        try:
            re.compile(self.core_labels or "")
        except re.error as error:
            raise SrldbError(f"The core labels must be a regular expression, such as A[0-4]: {error}.") from None

    def resolved(self, feature_set: FeatureSet) -> "Options":
        reranker = self.reranker or feature_set.reranker
        costs = {**_COSTS[self.solver], "c_reranker": _RERANKER_COSTS[reranker]}
        return replace(
            self,
            pruning=self.pruning or feature_set.pruning,
            reranker=reranker,
            core_labels=self.core_labels or feature_set.core_labels,
            **{name: getattr(self, name) or cost for name, cost in costs.items()},  # type: ignore[arg-type]
        )

    def cost(self, stage: str) -> float:
        return float(getattr(self, f"c_{stage}"))


@dataclass(frozen=True)
class Decoding:
    """How a model labels. The oracle and gold senses need the gold semantics, so only evaluation has them."""

    find_predicates: bool = False
    reranker: bool = True
    oracle: bool = False
    gold_senses: bool = False
    keep_pool: bool = False
