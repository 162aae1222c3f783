"""Training of the CRF and of the stages that it shares with the pipeline."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...._util.index import Index
from ...._util.progress import silent
from ....features.resolved import Features
from ....features.sets import FeatureSet
from ....features.space import BIAS, FeatureSpace
from ....parallel.workers import Workers
from ..classifier import Classifier
from ..options import Options
from ..pruning import Pruner, candidates
from ..training import disambiguation, folds, predicate_identification
from ..training.fitting import Fits, run_fits
from ..training.trainer import LinearTrainer
from ..training.training_set import TrainingSet
from . import crfsuite
from .system import NO_ARGUMENT, Crf

ITERATIONS = 100  # the default limit; Tosik's protocol has none, and relies on CRFsuite's convergence test


def attributes(feature_set: FeatureSet) -> list[str]:
    """Return the CRF's templates: those of both ai and ac, since it does the work of both stages in one step."""
    return list(dict.fromkeys([*feature_set.union("ai"), *feature_set.union("ac")]))


class CrfTrainer(LinearTrainer):
    name, default_features, features_for_parsed = "crf", "crf-default", "crf-default"

    @staticmethod
    def resolve(feature_set: FeatureSet, options: Options) -> Options:
        if options.reranker == "none":
            options = replace(options, reranker=None)
        options.refuse("reranker", "core_labels", "c_ai", "c_ac", "c_reranker", "ai_beam", "ac_beam", "alpha", "tuned")
        return replace(
            replace(options, reranker="none").resolved(feature_set),
            core_labels=None,
            c_ai=None,
            c_ac=None,
            c1=options.c1 or 0.0,
            c2=1.0 if options.c2 is None else options.c2,
            iterations=options.iterations or (None if options.protocol else ITERATIONS),
        )

    @staticmethod
    def complete(feature_set: FeatureSet, options: Options) -> FeatureSet:
        usual = {stage: feature_set.templates_or_default(stage) for stage in ("pi", "pd")}
        return replace(feature_set, templates=usual | feature_set.with_recipe(reranker="none").templates)

    def fit(self, data: TrainingSet, workers: Workers) -> Crf:
        return _fit(data, self.feature_set, self.options, workers)


def _fit(data: TrainingSet, features: FeatureSet, options: Options, workers: Workers) -> Crf:
    def report(iteration: int) -> None:
        workers.report("Training the CRF", iteration, options.iterations and options.iterations + 1)

    report(0)
    pruner = Pruner.learn(data) if options.prunes else None
    rows = candidates(pruner, data.instances, data.gold.predicate)
    # Keep only the labels that some candidate has. A label with no weights would score as well as any other.
    gold = np.append(data.gold.label, NO_ARGUMENT)[Index(data.arguments.keys()).find(rows.keys())]
    labels = sorted(set(gold))
    targets = np.searchsorted(np.array(labels, dtype=object), gold)
    space, matrix = FeatureSpace.fit([BIAS, *attributes(features)], data.instances.source(rows))
    lengths = np.unique(rows.predicate, return_counts=True)[1]

    calibration_folds = [folds.for_calibration(fold) for fold in folds.split(data, options.folds)[:1]]
    variants = [(data, options), *((fold.training, options) for fold in calibration_folds)]
    with crfsuite.training_folder(report) as folder:
        chains = Fits(
            lambda _: [partial(crfsuite.fit, matrix, targets, lengths, len(labels), options, folder)], 1, list
        )
        ((states, transitions),), pd, (pi,) = run_fits(
            replace(workers, progress=silent),
            "",
            [
                chains,
                disambiguation.fits(data, features.groups("pd"), variants),
                predicate_identification.examples(data).fits(features.groups("pi"), variants[:1]),
            ],
        )
    workers.report("Training the CRF", 1, 1)
    senses = pd[0].compacted()
    for (_, held_out), fold_pd in zip(calibration_folds, pd[1:], strict=True):
        senses = senses.calibrated_on([(fold_pd.choose(data.instances, held_out.gold.predicate), held_out.gold.sense)])
    classifier = Classifier(space, states, np.arange(len(labels))).compacted()
    resolved = Features.of(features, data.instances.templates.values())
    return Crf(options, resolved, pi.compacted(), senses, pruner, labels, classifier, transitions)
