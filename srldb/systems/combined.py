"""An encoder and a pipeline in one model, whose probabilities for the arguments are mixed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._util.arrays import Floats, Ints
from ..corpus.batch import Batch
from ..corpus.columns import Semantics
from ..features.column import positions_in
from ..text.splitter import Splitter
from .calibration import fit_calibration, log_odds
from .dev_set import DevSet
from .encoder.system import Analysis, Encoder, label_in_parts, parts_of
from .linear.pipeline.system import Pipeline
from .protocol import Decoding, Labelling, Need, Product, Weights
from .spelling import spelt_column

_WEIGHTS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0)
# On a dev set with fewer arguments than this, the weight that scores best is often only the luckiest.
_SMALL_DEV, _USUAL_WEIGHT = 2_000, 0.6


@dataclass(frozen=True)
class CombinedOptions:
    encoder: str  # the SHA-256 of each of the two models
    pipeline: str
    reranker: str | None  # the pipeline's
    weight: float = 0.5  # the pipeline's share in a sentence that comes with a tree
    weight_without_tree: float = 0.5  # its share in any other, for which it reads the encoder's tree


class Votes(NamedTuple):
    """The arguments of all the propositions in the pipeline's pool, in the order of their predicates."""

    predicate: Ints  # this and `word` are indices in the batch
    word: Ints
    label: Ints  # an index into the encoder's labels
    probability: Floats  # of the proposition


@dataclass(frozen=True)
class Combined:
    """The encoder finds predicates, senses and spans. The pipeline has a say in the heads and labels of arguments."""

    needs: ClassVar[frozenset[Need]] = Encoder.needs

    options: CombinedOptions
    encoder: Encoder
    pipeline: Pipeline

    @property
    def gives(self) -> frozenset[Product]:
        return self.encoder.gives

    @property
    def splitter(self) -> Splitter:
        return self.encoder.splitter

    def lemma_counts(self) -> dict[str, int]:
        return self.encoder.lemma_counts()

    def weights(self) -> Iterator[Weights]:
        return self.pipeline.weights()

    def label(self, batch: Batch, decoding: Decoding) -> Labelling:
        return label_in_parts(batch, partial(self._label_part, decoding))

    def _label_part(self, decoding: Decoding, batch: Batch) -> Labelling:
        analysis = self.encoder.analyse(batch, decoding)
        has_tree = batch.syntax.words["head"].is_valid().to_numpy()
        is_usable = np.array([each.tree.is_given for each in analysis.sentences])[batch.syntax.sentence]
        weights = np.where(has_tree, self.options.weight * is_usable, self.options.weight_without_tree)
        mixer = partial(_mixed, self._votes(analysis, decoding), weights) if weights.any() else None
        return Labelling(self.encoder.arguments(analysis, decoding, mixer), syntax=analysis.syntax)

    def _votes(self, analysis: Analysis, decoding: Decoding) -> Votes:
        batch = Batch(analysis.syntax, analysis.senses.predicate, analysis.senses)
        pool = self.pipeline.label(batch, Decoding(decoding.reranker, gold_senses=True, keep_pool=True)).pool
        assert pool is not None
        word, final = pool["word"].to_numpy(), pool["p_final"].to_numpy()
        shares = final / np.maximum(np.bincount(word, final)[word], 1e-30)
        row = pc.list_parent_indices(pool["labels"].combine_chunks()).to_numpy()
        labels = pc.list_flatten(pool["labels"].combine_chunks())
        label = positions_in(
            *(spelt_column(each, "long") for each in (pa.array(self.encoder.vocabulary.labels), labels))
        )
        arguments = batch.syntax.word(batch.syntax.sentence[word[row]], pc.list_flatten(pool["arguments"]).to_numpy())
        votes = Votes(word[row], arguments, label, shares[row])
        return Votes._make(column[label >= 0] for column in votes)

    def tuned(self, dev: DevSet, decoding: Decoding) -> "Combined":
        """Return a copy with the two weights chosen on `dev`, and with probabilities calibrated on it."""
        plain = replace(self, encoder=replace(self.encoder, argument_calibration=[]))
        weight, found = plain._best_weight(dev, dev.batch, decoding)
        without_tree, more = plain._best_weight(dev, Batch(dev.syntax.only_forms(), dev.gold.predicate), decoding)
        evidence = np.concatenate([log_odds(np.asarray(each.probability)) for each in (found, more)])
        calibration = fit_calibration([evidence], np.concatenate([dev.is_correct(found), dev.is_correct(more)]))
        options = replace(self.options, weight=weight, weight_without_tree=without_tree)
        return Combined(options, replace(self.encoder, argument_calibration=calibration), self.pipeline)

    def _best_weight(self, dev: DevSet, batch: Batch, decoding: Decoding) -> tuple[float, Semantics]:
        parts: dict[float, list[Semantics]] = {weight: [] for weight in _WEIGHTS}
        for start, part in parts_of(batch):
            analysis = self.encoder.analyse(part, decoding)
            votes = self._votes(analysis, decoding)
            for weight in _WEIGHTS:
                mixer = partial(_mixed, votes, np.full(len(part.syntax), weight))
                parts[weight].append(self.encoder.arguments(analysis, decoding, mixer).shifted(start))
        found = {weight: Semantics.concatenate(each) for weight, each in parts.items()}
        best = choose_weight({weight: dev.f1(each) for weight, each in found.items()}, len(dev.gold.label))
        return best, found[best]


def choose_weight(scores: dict[float, float], arguments: int) -> float:
    """Return the weight with the best F1. On a small dev set, it must beat the usual weight by more than chance."""
    best = max(scores, key=scores.__getitem__)
    # The standard error of the difference between two labellings that disagree on a tenth of the arguments.
    error = 100 * math.sqrt(0.1 / max(arguments, 1))
    return _USUAL_WEIGHT if arguments < _SMALL_DEV and scores[best] - scores[_USUAL_WEIGHT] < error else best


def _mixed(votes: Votes, weights: Floats, predicates: Ints, first: int, probabilities: Floats) -> Floats:
    """Mix the votes into the encoder's probabilities for some consecutive predicates of one sentence."""
    among = np.arange(*np.searchsorted(votes.predicate, [predicates[0], predicates[-1] + 1]))
    among = among[(first <= votes.word[among]) & (votes.word[among] < first + probabilities.shape[1])]
    weight = weights[predicates[0]]
    mixed: Floats = (1 - weight) * probabilities
    places = np.searchsorted(predicates, votes.predicate[among]), votes.word[among] - first, votes.label[among]
    np.add.at(mixed, places, weight * votes.probability[among])
    return mixed
