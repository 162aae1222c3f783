"""Training the CRF, beside the stages that it shares with the pipeline."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import find
from ...features.sets import FeatureSet
from ...features.space import BIAS, FeatureSpace
from ...progress import silent
from .. import disambiguation, folds, predicate_identification
from ..options import Options
from ..pruning import Pruner, candidates
from ..stage import Classifier, Fits, run_fits
from ..system import TrainingSet
from ..workers import Workers
from . import crfsuite
from .labeller import NO_ARGUMENT, Crf, attributes


def train(data: TrainingSet, features: FeatureSet, options: Options, workers: Workers) -> Crf:
    def report(iteration: int) -> None:
        workers.report("Training the CRF", iteration, options.iterations and options.iterations + 1)

    report(0)
    pruner = Pruner.learn(data) if options.pruning == "learnt" else None
    rows = candidates(pruner, data.instances, data.gold.predicate)
    # Only labels that some candidate has: one with no weights at all would score as well as any.
    gold = np.append(data.gold.label, NO_ARGUMENT)[find(data.arguments.keys(), rows.keys())]
    labels = sorted(set(gold))
    targets = np.searchsorted(np.array(labels, dtype=object), gold)
    space, matrix = FeatureSpace.fit([BIAS, *attributes(features)], data.instances.source(rows))
    lengths = np.unique(rows.predicate, return_counts=True)[1]

    checks = [folds.for_calibration(fold) for fold in folds.split(data, options.folds)[:1]]
    variants = [(data, options), *((fold.training, options) for fold in checks)]
    with crfsuite.workplace(report) as folder:
        chains = Fits([partial(crfsuite.fit, matrix, targets, lengths, len(labels), options, folder)], 1, list)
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
    for (_, held_out), own in zip(checks, pd[1:], strict=True):
        senses = senses.calibrated_on([(own.choose(data.instances, held_out.gold.predicate), held_out.gold.sense)])
    classifier = Classifier(space, states, np.arange(len(labels))).compacted()
    return Crf(options, pi.compacted(), senses, pruner, labels, classifier, transitions)
