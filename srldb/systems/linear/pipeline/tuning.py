"""`train --tune`: costs, beam widths and alpha, each chosen by its score on held-out folds of the training corpus."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ....corpus.columns import Rows
from ....features.sets import FeatureSet
from ....parallel.workers import Workers
from ....scoring.alignment import sense_key
from ..disambiguation import Disambiguator
from ..options import Options
from ..pruning import Pruner
from ..stage import Stage
from ..training import disambiguation, predicate_identification
from ..training.fitting import Examples, run_fits
from ..training.folds import Fold, enough_to_score
from ..training.training_set import TrainingSet
from . import argument_classification, argument_identification
from .cross_training import CrossTrained
from .reranker import choose, log_final
from .system import limits_of

# Each list starts with the default, which therefore wins a tie.
COST_FACTORS = (1.0, 0.5, 2.0, 0.25, 4.0)
RERANKER_COST_FACTORS = (1.0, 0.3, 3.0)
WIDTHS = (4, 2, 8)
ALPHAS = (1.0, 0.75, 1.25, 0.5, 1.5, 2.0, 0.25)


def local_costs(
    data: TrainingSet,
    folds: Sequence[Fold],
    pruner: Pruner | None,
    features: FeatureSet,
    options: Options,
    workers: Workers,
) -> Options:
    """Return the options with each tuned stage's cost set to the value that gives the fewest held-out mistakes."""
    folds = enough_to_score(folds)
    examples = {
        "pi": predicate_identification.examples(data),
        "ai": argument_identification.examples(data, pruner),
        "ac": argument_classification.examples(data),
    }
    for stage in ("ac", "ai", "pd", "pi"):
        if f"c_{stage}" not in options.tuned:
            continue
        trials = [_with(options, f"c_{stage}", options.cost(stage) * factor) for factor in COST_FACTORS]
        variants = [(fold.training, trial) for trial in trials for fold in folds]
        fits = partial(disambiguation.fits, data) if stage == "pd" else examples[stage].fits
        (fitted,) = run_fits(workers, f"Tuning {stage}", [fits(features.groups(stage), variants)])
        count: Callable[..., int] = _wrong_senses if stage == "pd" else partial(_wrong_labels, examples[stage])
        mistakes = [count(each, fold.held_out) for each, fold in zip(fitted, [*folds] * len(trials), strict=True)]
        options = trials[np.reshape(mistakes, (len(trials), -1)).sum(axis=1).argmin()]
    return options


def _with(options: Options, name: str, value: Any) -> Options:
    return replace(options, **{name: value})


def _wrong_labels(examples: Examples, stage: Stage, held_out: TrainingSet) -> int:
    is_held_out = held_out.words[examples.rows.predicate]
    rows: Rows = examples.rows[is_held_out]
    return int(np.count_nonzero(stage.scores(held_out.instances, rows).argmax(axis=1) != examples.targets[is_held_out]))


def _wrong_senses(pd: Disambiguator, held_out: TrainingSet) -> int:
    senses = pd.choose(held_out.instances, held_out.gold.predicate).senses
    return sum(sense_key(sense) != sense_key(gold) for sense, gold in zip(senses, held_out.gold.sense, strict=True))


def global_options(
    cross: CrossTrained, folds: Sequence[Fold], features: FeatureSet, options: Options, workers: Workers
) -> Options:
    """Tune the beam widths and then the reranker's cost for argument F1, trying each value with every alpha."""
    choices: dict[str, Sequence[float]] = {
        "ai_beam": WIDTHS,
        "ac_beam": WIDTHS,
        "c_reranker": [round(options.cost("reranker") * factor, 6) for factor in RERANKER_COST_FACTORS],
    }
    best_f1, best = _trial(cross, enough_to_score(folds), features, options, workers)
    for name, values in choices.items():
        for value in values[1:] if name in options.tuned else ():
            f1, trial = _trial(cross, enough_to_score(folds), features, _with(best, name, value), workers)
            if f1 > best_f1:
                best_f1, best = f1, trial
    return best


def _trial(
    cross: CrossTrained, folds: Sequence[Fold], features: FeatureSet, options: Options, workers: Workers
) -> tuple[float, Options]:
    pool = cross.pool(limits_of(options))
    rerankers = cross.rerankers(pool, [fold.training for fold in folds], features, options, workers)
    alphas = ALPHAS if "alpha" in options.tuned else (options.alpha,)
    f1_terms = np.zeros((len(alphas), 2))
    for fold, reranker in zip(folds, rerankers, strict=True):
        unseen = pool.of_words(fold.held_out.words)
        scores, counts = reranker.scores(unseen, cross.instances), np.column_stack(unseen.f1_terms(cross.data.gold))
        for tally, alpha in zip(f1_terms, alphas, strict=True):
            tally += counts[choose(unseen, reranker.kind, log_final(unseen, reranker.kind, scores, alpha))].sum(axis=0)
    f1 = f1_terms[:, 0] / f1_terms[:, 1]
    return float(f1.max()), replace(options, alpha=alphas[f1.argmax()])
