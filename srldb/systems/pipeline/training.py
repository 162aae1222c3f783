"""Training the pipeline: the local stages, their folds, and what is fitted on the folds."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Floats, Ints, best_of_each, offsets_of
from ...corpus.columns import Semantics
from ...features.sets import FeatureSet
from .. import disambiguation, predicate_identification
from ..calibration import fit_calibration
from ..options import Options
from ..stage import run_fits
from ..system import TrainingSet
from ..workers import Workers
from . import argument_classification, argument_identification, folds
from .folds import Fold, HeldOut
from .global_features import default_core_labels
from .labeller import Pipeline, local_evidence, reranked_evidence
from .pool import Pool
from .pruning import Pruner
from .reranker import log_final
from .reranker_training import RerankerExamples

log = logging.getLogger(__name__)


def train(data: TrainingSet, features: FeatureSet, options: Options, workers: Workers) -> Pipeline:
    pruner = Pruner.learn(data) if options.pruning == "learnt" else None
    parts = folds.split(data, options.folds)
    if not parts and options.reranker != "none":
        log.warning(
            "The corpus is too small for %d folds, which take %d different sentences with arguments. "
            "Training goes on without the reranker.",
            options.folds,
            options.folds * folds.MIN_SENTENCES_PER_FOLD,
        )
        options = replace(options, reranker="none")
    if options.reranker == "none":
        parts = [folds.for_calibration(fold) for fold in parts[:1]]

    variants = [(data, options), *((fold.training, options) for fold in parts)]
    ai, ac, pd, (pi,) = run_fits(
        workers,
        "Training classifiers",
        [
            argument_identification.examples(data, pruner).fits(features.groups("ai"), variants),
            argument_classification.examples(data).fits(features.groups("ac"), variants),
            disambiguation.fits(data, features.groups("pd"), variants),
            predicate_identification.examples(data).fits(features.groups("pi"), variants[:1]),
        ],
    )
    pipeline = Pipeline(
        options, pi.compacted(), pd[0].compacted(), pruner, ai[0].compacted(), ac[0].compacted(), None, [], []
    )
    held_out = []
    for number, fold in enumerate(parts, 1):
        workers.report("Labelling folds", number - 1, len(parts))
        held_out.append(HeldOut.of(fold.held_out, pruner, pd[number], ai[number], ac[number]))
        workers.report("Labelling folds", number, len(parts))
    if not held_out:
        return pipeline
    pipeline = replace(
        pipeline,
        pd=pipeline.pd.calibrated_on([(each.choice, each.data.gold.sense) for each in held_out]),
        ai=folds.with_fitted_scale(pipeline.ai, [each.ai_answers() for each in held_out]),
        ac=folds.with_fitted_scale(pipeline.ac, [each.ac_answers() for each in held_out]),
    )
    widths = (1, 1) if options.reranker == "none" else (options.ai_beam, options.ac_beam)
    pool = Pool.merge([each.pool(pipeline.ai.scale, pipeline.ac.scale, widths) for each in held_out])
    firsts = offsets_of(np.bincount(pool.owner))[:-1]
    pipeline = replace(pipeline, local_calibration=_calibration(pool, firsts, local_evidence(pool), data.gold))
    if options.reranker == "none":
        return pipeline
    return _with_reranker(pipeline, pool, data, held_out, parts[0], features, workers)


def _with_reranker(
    pipeline: Pipeline,
    pool: Pool,
    data: TrainingSet,
    held_out: Sequence[HeldOut],
    check: Fold,
    features: FeatureSet,
    workers: Workers,
) -> Pipeline:
    options = pipeline.options
    options = replace(options, core_labels=options.core_labels or default_core_labels(pool.labels))
    assert options.reranker
    instances = folds.with_predicted_senses(data, held_out)
    examples = RerankerExamples.of(pool, instances, data.gold, features, options.reranker, str(options.core_labels))
    # A second reranker leaves one fold out, to show how far the first can be believed.
    calls = [partial(examples.design.fit, part.words, options.cost("reranker")) for part in (data, check.training)]
    reranker, checked = map(examples.reranker, workers.run("Training the reranker", calls, len(calls)))
    unseen = pool.of_words(check.held_out.words)
    final = log_final(unseen, checked.kind, checked.scores(unseen, instances), options.alpha)
    calibration = _calibration(unseen, best_of_each(unseen.owner, final), reranked_evidence(unseen, final), data.gold)
    return replace(pipeline, options=options, reranker=reranker, reranked_calibration=calibration)


def _calibration(pool: Pool, chosen: Ints, evidence: list[Floats], gold: Semantics) -> list[float]:
    entries = pool.entries_of(chosen)
    labels, correct = pool.matches(gold)
    return fit_calibration([each[entries] for each in evidence], (labels == correct)[entries])
