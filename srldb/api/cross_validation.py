"""Cross-validation: each fold is labelled by a system that was trained on the other folds."""

import logging
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._util.arrays import Ints, Mask, offsets_of
from .._util.errors import SrldbError, UnknownNameError
from ..analysis.output import Output
from ..corpus.columns import Semantics
from ..corpus.sentence import NO_LAYER
from ..corpus.splits import UNITS, document_numbers
from ..models.labeller import Labeller
from ..models.model import Model, uses_reranker
from ..parallel.workers import Workers
from ..scoring.scores import Scores, summarise
from ..store.runs import Run, Settings
from ..systems.protocol import Decoding
from ..systems.training import Trainer, TrainingData
from .evaluation import label_into, store_run, training_overlap
from .training_corpora import Part
from .workspace import Workspace

log = logging.getLogger(__name__)

MEASURES = ("pred_f1", "arg_f1", "sem_f1", "span_f1")


@dataclass(frozen=True)
class CrossValidation:
    """The result on one corpus: the run over all folds, and each fold's scores by its number, counted from 1.

    A fold that has no predicate of this corpus is left out.
    """

    run: Run
    by: str
    folds: dict[int, Scores]

    @property
    def spread(self) -> dict[str, dict[str, float | None]]:
        """The mean, sample standard deviation, minimum and maximum of each measure over the folds."""
        values = {name: [getattr(each, name) for each in self.folds.values()] for name in MEASURES}
        known = {name: [each for each in scores if each is not None] for name, scores in values.items()}
        return {
            name: {
                "mean": statistics.fmean(scores),
                "sd": statistics.stdev(scores) if len(scores) > 1 else None,
                "min": min(scores),
                "max": max(scores),
            }
            for name, scores in known.items()
            if scores
        }

    def as_dict(self) -> dict[str, Any]:
        folds = [
            {"fold": number, "sentences": scores.sentences} | {name: getattr(scores, name) for name in MEASURES}
            for number, scores in self.folds.items()
        ]
        return {"corpus": self.run.corpus, "run": self.run.id, "by": self.by, "folds": folds, "spread": self.spread}


@dataclass(frozen=True)
class Folds:
    count: int
    by: str
    numbers: Ints  # the fold of each sentence of the joined corpora, counted from 0

    @classmethod
    def of(cls, workspace: Workspace, parts: Sequence[Part], data: TrainingData, count: int, by: str) -> "Folds":
        if by not in UNITS:
            raise UnknownNameError.among("unit for folds", by, UNITS)
        if count < 2:
            raise SrldbError(f"Cross-validation needs at least 2 folds, not {count}.")
        if data.distinct_examples < count:
            raise SrldbError(
                f"{count} folds need at least {count} different sentences with arguments; the "
                f"{'corpus has' if len(parts) == 1 else 'corpora have'} {data.distinct_examples}."
            )
        if by == "sentence":
            return cls(count, by, data.folds(count))
        folds = cls(count, by, np.concatenate([_by_document(workspace, each, count) for each in parts]))
        if not all(folds.training_data(data, number).has_arguments.any() for number in range(count)):
            raise SrldbError("The documents repeat each other's sentences, so a fold has nothing to learn from.")
        return folds

    def training_data(self, data: TrainingData, number: int) -> TrainingData:
        """Return the data without one fold, and without the copies of its sentences in other documents."""
        return data.only(~np.isin(data.draws, data.draws[self.numbers == number]))


def _by_document(workspace: Workspace, part: Part, count: int) -> Ints:
    """Return each sentence's fold. The documents, in a seeded order, each join the fold that is smallest so far."""
    data, name = part.data, part.corpus.name
    if not data.has_arguments.any():
        return np.zeros(part.corpus.sentences, np.int64)
    sentences = workspace.sentences(part.corpus.reference)
    try:
        document = document_numbers(sentences)
    except SrldbError as error:
        raise SrldbError(f"--cv-by document cannot be used with '{name}'. {error}") from error
    sizes = np.bincount(document, data.has_arguments)
    if (found := np.count_nonzero(sizes)) < count:
        raise SrldbError(
            f"{count} folds by document need at least {count} documents with arguments, and '{name}' has {found}. "
            "Use fewer folds, or --cv-by sentence."
        )
    first_draws = data.draws[np.unique(document, return_index=True)[1]]
    fold, totals = np.zeros(len(sizes), np.int64), np.zeros(count)
    for each in np.argsort(first_draws, kind="stable"):
        fold[each] = totals.argmin()
        totals[fold[each]] += sizes[each]
    return fold[document]


def cross_validate(
    workspace: Workspace,
    model: Model,
    parts: Sequence[Part],
    data: TrainingData,
    folds: Folds,
    trainer: Trainer,
    workers: Workers,
    *,
    words_only: bool,
    parent: Model | None,
) -> list[CrossValidation]:
    """Label every fold, and store the result for each corpus as a run of `model`.

    Sentences that may not be learnt from, such as unchecked ones with --checked-only, are not scored either.
    """
    description = model.description
    decoding = Decoding(gold_senses=bool(description.protocol), threads=workers.executor.size)
    outputs = [Output(each.data.syntax, _usable_gold(each.data)) for each in parts]
    numbers = np.split(folds.numbers, offsets_of(np.array([each.corpus.sentences for each in parts]))[1:-1])
    numbers = [np.where(part.data.sentences, fold, -1) for part, fold in zip(parts, numbers, strict=True)]
    reranked = False
    for number in range(folds.count):
        prefixed = replace(workers, prefix=f"Fold {number + 1} of {folds.count}. ")
        system = trainer.train(folds.training_data(data, number), None, prefixed)
        reranked |= uses_reranker(system)
        labeller = Labeller(system, description, model.reference)
        for output, fold in zip(outputs, numbers, strict=True):
            if (fold == number).any():
                label_into(output, labeller, decoding, fold == number, workspace, words_only=words_only)
    results = []
    for part, output, fold in zip(parts, outputs, numbers, strict=True):
        if not len(output.gold.predicate):
            continue
        settings = Settings(
            model.name,
            NO_LAYER if words_only else part.layer,
            model.version,
            model.sha256,
            reranked,
            gold_senses=decoding.gold_senses,
            protocol=description.protocol,
            on_training_data=False,
            training_overlap=_seen_by(workspace, parent, part),
            folds=folds.count,
        )
        run = store_run(workspace, part.corpus, settings, output)
        results.append(CrossValidation(run, folds.by, _fold_scores(output, fold, part.with_spans)))
    return results


def _usable_gold(data: TrainingData) -> Semantics:
    return data.corpus_gold.of_predicates(data.words[data.corpus_gold.predicate])


def _seen_by(workspace: Workspace, parent: Model | None, part: Part) -> int | None:
    """No system learns the words of a sentence that it labels, so only a parent can have seen them."""
    overlap = training_overlap(workspace, parent, part.data.syntax) if parent else 0
    if parent and overlap:
        log.warning(
            "%s was trained on %d of these sentences, which inflates the folds' scores.", parent.reference, overlap
        )
    return overlap


def _fold_scores(output: Output, fold: Ints, with_spans: Mask) -> dict[int, Scores]:
    outcomes, spans, scores = output.outcomes(), output.span_outcomes(with_spans), {}
    for number in np.unique(fold[output.syntax.sentence[output.gold.predicate]]).tolist():
        is_inside = fold == number
        scores[number + 1] = summarise(
            [each for each in outcomes if is_inside[each.sentence - 1]],
            output.syntax.lengths[is_inside],
            None,
            [each for each in spans if is_inside[each.sentence - 1]],
        )
    return scores
