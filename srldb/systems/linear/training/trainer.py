"""The base trainer of the linear systems, which turns a user's options into a feature set and its instances."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from ...._util.errors import SrldbError, UnknownNameError
from ....features.instances import Instances
from ....features.sets import FeatureSet, built_in_sets, parse_entry
from ....features.templates import SENSE
from ....parallel.workers import Workers
from ...training import Resources, TrainingData, parse_options
from .. import pruning
from ..disambiguation import LEMMA
from ..options import TUNABLE, Options
from ..stage import POS
from ..system import LinearSystem
from .training_set import TrainingSet


class LinearTrainer(ABC):
    name: ClassVar[str]
    default_features: ClassVar[str]
    features_for_parsed: ClassVar[str]  # the default on a spaCy pipeline's trees

    def __init__(self, options: Mapping[str, Any], library: Resources) -> None:
        for name in ("encoder", "epochs", "learning_rate", "device", "from"):
            if name in options or (name == "from" and library.parent):
                raise SrldbError(f"--{name.replace('_', '-')} applies only to --system encoder.")
        chosen = replace(_options(options), system=self.name)
        default = self.features_for_parsed if library.is_parsed else self.default_features
        if library.feature_set(default) != built_in_sets()[default]:
            default = "default"  # the user gave that name to a set of their own
        base, catalogue = library.feature_set(options.get("features") or default), library.templates()
        self._library, self.options, additions = library, self.resolve(base, chosen), options.get("add", ())
        for addition in additions:
            if self.options.reranker == "none" and parse_entry(addition, catalogue)[0] == "reranker":
                raise SrldbError(f"--add {addition} does not apply to a model without a reranker.")
        self._named_set = base.adding(additions, catalogue)
        complete = self.complete(base, self.options).adding(additions, catalogue)
        self.feature_set = replace(complete, name=self._named_set.name)

    @staticmethod
    @abstractmethod
    def resolve(feature_set: FeatureSet, options: Options) -> Options:
        """Return the options with the system's defaults filled in, and reject those of the other linear system."""

    @staticmethod
    @abstractmethod
    def complete(feature_set: FeatureSet, options: Options) -> FeatureSet:
        """Return the set with default templates for each stage that the system needs but the set omits."""

    @abstractmethod
    def fit(self, data: TrainingSet, workers: Workers) -> LinearSystem: ...

    @cached_property
    def _instances(self) -> Instances:
        return self._library.instances(self._named_set, templates_read(self.feature_set, self.options))

    def train(self, data: TrainingData, dev: TrainingData | None, workers: Workers) -> LinearSystem:
        """Train a system on `data`. `dev` is not used: held-out sentences come from folds of the training corpus."""
        return self.fit(TrainingSet.combining(data, self._instances), workers)


def templates_read(feature_set: FeatureSet, options: Options) -> set[str]:
    """Return the SQL templates that training and labelling need. `feature_set` must have been through `complete`."""
    return feature_set.parts() | {POS, LEMMA, SENSE} | pruning.templates_read(options)


def _options(options: Mapping[str, Any]) -> Options:
    given = dict(options)
    for recorded, option in (("tuned", "tune"), ("beam_threshold", "pruning")):  # the second sets the first
        if recorded in given:
            raise UnknownNameError.among("training option", recorded, [option])
    if isinstance(reranker := given.get("reranker"), bool):
        given["reranker"] = None if reranker else "none"
    given["tuned"] = [name for name in TUNABLE if name not in given] if given.get("tune") else []
    return parse_options(Options, given, also=("features", "add", "tune"))
