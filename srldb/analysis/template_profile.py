"""Profiles a feature template: its most common values, the labels that they occur with, and their weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from .._util.arrays import Ints, Strings, owners_of
from .._util.errors import SrldbError, UnknownNameError
from ..corpus.columns import Rows, Semantics
from ..features.instances import Instances
from ..features.sets import LOCAL_STAGES
from ..features.space import FeatureSpace
from ..features.templates import Template
from ..systems.linear.training.training_set import TrainingSet
from ..systems.protocol import HasWeights, System
from ..systems.training import TrainingData

_SHOWN = 3  # the number of labels and weights kept for each value


@dataclass(frozen=True)
class Value:
    value: str | None
    count: int
    labels: dict[str, int]
    weights: dict[str, float]


@dataclass(frozen=True)
class Profile:
    """How often a template has a value in one stage's examples, and its most common values."""

    template: str
    parts: list[Template]
    corpus: str
    stage: str
    examples: int
    coverage: float  # the percentage of the examples in which every part has a value
    distinct: int
    seen_once: int
    values: list[Value]


def profile(
    parts: Sequence[Template],
    corpus: str,
    instances: Instances,
    gold: Semantics,
    stage: str | None,
    system: System | None,
    limit: int,
) -> Profile:
    name, stage = "+".join(part.name for part in parts), stage or "ac"
    if stage not in LOCAL_STAGES:
        raise UnknownNameError.among("stage", stage, LOCAL_STAGES)
    if not all(part.fits(stage) for part in parts):
        raise SrldbError(
            f"{stage} cannot use {name}: the template needs an argument or a sense, which that stage does not have."
        )
    data = TrainingSet.combining(TrainingData.of(instances.syntax, gold, 0), instances)
    rows, answers = _examples(data, stage)
    space, matrix = FeatureSpace.fit([name], data.instances.source(rows))
    labels, targets = np.unique(answers, return_inverse=True)
    cells = matrix.indices, targets[owners_of(np.diff(matrix.indptr))]
    by_label = sparse.csr_matrix((np.ones(matrix.nnz, dtype=np.int64), cells), (len(space), len(labels)))
    counts = np.bincount(matrix.indices, minlength=len(space))
    commonest = np.argsort(-counts, kind="stable")[:limit]
    spelt = space.describe()["value"].take(commonest).to_pylist()
    weights: dict[str, dict[str, float]] = {}
    if isinstance(system, HasWeights):
        weights = _weights(system, stage, name, spelt)
    values = []
    for feature, value in zip(commonest, spelt, strict=True):
        tally = by_label[feature].toarray()[0]
        top = {labels[label]: int(tally[label]) for label in np.argsort(-tally, kind="stable")[:_SHOWN] if tally[label]}
        values.append(Value(value, int(counts[feature]), top, weights.get(value, {})))
    ((_, strings),) = space.strings()
    filled = np.all(
        [pc.not_equal(each, "").fill_null(False).to_numpy(zero_copy_only=False) for each in strings], axis=0
    )
    coverage = 100 * np.count_nonzero(matrix @ filled.astype(np.int64)) / max(len(rows), 1)
    return Profile(name, list(parts), corpus, stage, len(rows), coverage, len(space), int((counts == 1).sum()), values)


def _examples(data: TrainingSet, stage: str) -> tuple[Rows, Strings]:
    answers = np.array(["no", "yes"], dtype=object)
    if stage == "pi":
        words: Ints = np.arange(len(data.words))
        return Rows.of_predicates(words), answers[np.isin(words, data.corpus_gold.predicate) * 1]
    if stage == "pd":
        return Rows.of_predicates(data.gold.predicate), data.gold.sense
    if stage == "ai":
        rows = data.instances.pairs(data.gold.predicate)
        return rows, answers[data.is_argument(rows) * 1]
    return data.arguments, data.gold.label


def _weights(system: HasWeights, stage: str, name: str, values: list[str | None]) -> dict[str | None, dict[str, float]]:
    """The largest weights of each value, by label, or by classifier/label where the stage has several."""
    found: dict[str | None, dict[str, float]] = {}
    for block in system.weights():
        if block.stage != stage and (block.stage, stage) not in (("crf", "ai"), ("crf", "ac")):
            continue
        wanted = pc.is_in(block.features["value"], pa.array(values, pa.string()))
        rows = np.flatnonzero(pc.and_(pc.equal(block.features["template"], name), wanted).to_numpy())
        for row, feature in zip(rows, block.features.take(rows).to_pylist(), strict=True):
            weights = block.matrix[row]
            prefix = "" if feature["classifier"] == "*" or stage == "pd" else f"{feature['classifier']}/"
            for label, weight in zip(weights.indices, weights.data.tolist(), strict=True):
                found.setdefault(feature["value"], {})[f"{prefix}{block.labels[label]}"] = round(weight, 3)
    return {
        value: dict(sorted(weights.items(), key=lambda each: -abs(each[1]))[:_SHOWN])
        for value, weights in found.items()
    }
