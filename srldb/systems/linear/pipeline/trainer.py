"""Training of the pipeline: first the local stages, then the calibration and reranker on held-out folds."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...._util.arrays import Floats, Ints, offsets_of
from ....corpus.columns import Semantics
from ....features.resolved import Features
from ....features.sets import STAGES, FeatureSet
from ....parallel.executor import on_one_thread
from ....parallel.workers import Workers
from ...calibration import fit_calibration
from ..options import Options
from ..pruning import Pruner
from ..training import disambiguation, folds, predicate_identification
from ..training.fitting import run_fits
from ..training.folds import Fold
from ..training.trainer import LinearTrainer
from ..training.training_set import TrainingSet
from . import argument_classification, argument_identification, boundary_training, tuning
from .beam import BeamLimits
from .cross_training import CrossTrained, HeldOut, with_fitted_scale
from .global_features import default_core_labels
from .pool import Pool
from .reranker import choose, log_final
from .system import Pipeline, limits_of, local_evidence, reranked_evidence

log = logging.getLogger(__name__)

_MANY_CANDIDATES = 2_000_000  # above this, the matrix of ai is too large to hold beside the others


class PipelineTrainer(LinearTrainer):
    name, default_features, features_for_parsed = "pipeline", "lean", "spacy-default"

    @staticmethod
    def resolve(feature_set: FeatureSet, options: Options) -> Options:
        options.refuse("c1", "c2", "iterations")
        return options.resolved(feature_set)

    @staticmethod
    def complete(feature_set: FeatureSet, options: Options) -> FeatureSet:
        wanted = feature_set.with_recipe(reranker=options.reranker)
        return replace(feature_set, templates={stage: wanted.templates_or_default(stage) for stage in STAGES})

    def fit(self, data: TrainingSet, workers: Workers) -> Pipeline:
        pipeline = _fit(data, self.feature_set, self.options, workers)
        if data.gold.span is None:
            return pipeline
        workers.report("Learning span boundaries", 0, 1)
        boundaries = on_one_thread(partial(boundary_training.fit, data, self.options.seed))
        workers.report("Learning span boundaries", 1, 1)
        return replace(pipeline, boundaries=boundaries)


def _fit(data: TrainingSet, features: FeatureSet, options: Options, workers: Workers) -> Pipeline:
    pruner = Pruner.learn(data) if options.prunes else None
    parts = folds.with_rough_fits(folds.split(data, options.folds))
    options = _feasible_options(options, has_folds=bool(parts))
    if options.tuned:
        options = tuning.local_costs(data, parts, pruner, features, options, workers)
    if options.reranker == "none":
        parts = [folds.for_calibration(fold) for fold in parts[:1]]
    pipeline, cross = local_stages(data, parts, pruner, features, options, workers)
    if not cross:
        return pipeline
    if options.reranker != "none":
        options = replace(options, core_labels=options.core_labels or default_core_labels(pipeline.ac.labels))
        if options.tuned:
            options = tuning.global_options(cross, parts, features, options, workers)
    pool = cross.pool(BeamLimits() if options.reranker == "none" else limits_of(options))
    firsts = offsets_of(np.bincount(pool.owner))[:-1]
    calibration = _calibration(pool, firsts, local_evidence(pool), data.gold)
    pipeline = replace(pipeline, options=options, local_calibration=calibration)
    return (
        pipeline if options.reranker == "none" else _with_reranker(pipeline, cross, pool, parts[0], features, workers)
    )


def _feasible_options(options: Options, *, has_folds: bool) -> Options:
    """Return the options with everything that this training run cannot use turned off.

    The reranker and tuning need folds, and the reranker's options cannot be tuned without a reranker.
    """
    wanted = {"the reranker": options.reranker != "none", "tuning": bool(options.tuned)}
    if not has_folds and any(wanted.values()):
        log.warning(
            "The corpus is too small for %d folds, which need %d different sentences with arguments. "
            "Training continues without %s.",
            options.folds,
            options.folds * folds.MIN_SENTENCES_PER_FOLD,
            " or ".join(name for name in wanted if wanted[name]),
        )
        options = replace(options, reranker="none", tuned=[])
    if options.reranker == "none":
        local = [name for name in options.tuned if name in ("c_pi", "c_pd", "c_ai", "c_ac")]
        options = replace(options, c_reranker=None, tuned=local)
    return options


def local_stages(
    data: TrainingSet,
    parts: Sequence[Fold],
    pruner: Pruner | None,
    features: FeatureSet,
    options: Options,
    workers: Workers,
) -> tuple[Pipeline, CrossTrained | None]:
    """Train the pipeline without a reranker. Return it with the folds' held-out predictions, if there are folds."""
    variants = [(data, options), *((fold.training, options) for fold in parts)]
    ai_examples = argument_identification.examples(data, pruner)
    ac_fits = argument_classification.examples(data).fits(features.groups("ac"), variants)
    ai_fits = ai_examples.fits(features.groups("ai"), variants)
    pd_fits = disambiguation.fits(data, features.groups("pd"), variants)
    pi_fits = predicate_identification.examples(data).fits(features.groups("pi"), variants[:1])
    if len(ai_examples.rows) <= _MANY_CANDIDATES:
        # Only ac can exceed liblinear's size limit. It comes first, so that error is raised before any fit starts.
        ac, ai, pd, (pi,) = run_fits(workers, "Training classifiers", [ac_fits, ai_fits, pd_fits, pi_fits])
    else:
        (ai,) = run_fits(workers, "Training ai", [ai_fits])
        ac, pd, (pi,) = run_fits(workers, "Training ac, pd and pi", [ac_fits, pd_fits, pi_fits])
    held_out = []
    for number, fold in enumerate(parts, 1):
        workers.report("Labelling folds", number - 1, len(parts))
        held_out.append(HeldOut.of(fold.held_out, pruner, pd[number], ai[number], ac[number]))
        workers.report("Labelling folds", number, len(parts))
    pipeline = Pipeline(
        options,
        Features.of(features, data.instances.templates.values()),
        pi.compacted(),
        pd[0].compacted(),
        pruner,
        ai[0].compacted(),
        ac[0].compacted(),
        None,
        [],
        [],
    )
    if not held_out:
        return pipeline, None
    pipeline = replace(
        pipeline,
        pd=pipeline.pd.calibrated_on([(each.choice, each.data.gold.sense) for each in held_out]),
        ai=with_fitted_scale(pipeline.ai, [each.ai_answers() for each in held_out]),
        ac=with_fitted_scale(pipeline.ac, [each.ac_answers() for each in held_out]),
    )
    return pipeline, CrossTrained(data, held_out, pipeline.ai.scale, pipeline.ac.scale)


def _with_reranker(
    pipeline: Pipeline, cross: CrossTrained, pool: Pool, check: Fold, features: FeatureSet, workers: Workers
) -> Pipeline:
    # A second reranker is trained without one fold, and its predictions on that fold calibrate the first.
    reranker, checked = cross.rerankers(pool, [cross.data, check.training], features, pipeline.options, workers)
    unseen = pool.of_words(check.held_out.words)
    final = log_final(unseen, checked.kind, checked.scores(unseen, cross.instances), pipeline.options.alpha)
    chosen = choose(unseen, checked.kind, final)
    calibration = _calibration(unseen, chosen, reranked_evidence(unseen, final), cross.data.gold)
    return replace(pipeline, reranker=reranker, reranked_calibration=calibration)


def _calibration(pool: Pool, chosen: Ints, evidence: list[Floats], gold: Semantics) -> list[float]:
    entries = pool.entries_of(chosen)
    labels, correct = pool.matches(gold)
    return fit_calibration([each[entries] for each in evidence], (labels == correct)[entries])
