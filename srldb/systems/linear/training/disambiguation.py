"""Training predicate disambiguation (`pd`)."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
from scipy import sparse

from ...._util.arrays import Ints, Mask, offsets_of, owners_of
from ....corpus.columns import Rows
from ....features.column import Column
from ....features.sets import ANY_POS
from ....features.space import BIAS, FeatureSpace
from ...particles import required_particles
from ...unseen_lemmas import SenseGuesser
from ..classifier import Classifier
from ..disambiguation import LEMMA, Disambiguator, LemmaClassifiers
from ..options import Options
from ..stage import SVM_SCALE
from . import liblinear
from .fitting import Fits, Share, training_groups
from .training_set import TrainingSet


def fits(
    data: TrainingSet, groups: dict[str, list[str]], variants: Sequence[tuple[TrainingSet, Options]]
) -> Fits[Disambiguator]:
    """Return the fits that train one disambiguator per variant. Each variant's sentences are a subset of `data`."""
    instances, rows = data.instances, Rows.of_predicates(data.gold.predicate)
    lemma = Column.encode(instances.column(LEMMA, rows).strings())
    sense = Column.encode(pa.array(data.gold.sense, pa.string()))
    shape = len(lemma.values), len(sense.values)
    members = training_groups(groups, instances, rows)
    spaces: dict[str, FeatureSpace] = {}

    def counts(among: Ints) -> sparse.csr_matrix:
        return sparse.csr_matrix((np.ones(len(among), np.int32), (lemma.codes[among], sense.codes[among])), shape)

    def calls(share: Share) -> Iterator[Callable[[], sparse.csr_matrix]]:
        for group, indexes in members.items():
            indexes = indexes[np.diff(counts(indexes).indptr)[lemma.codes[indexes]] > 1]
            templates = [f"{LEMMA}+{template}" for template in [BIAS, *groups[group]]]
            spaces[group], matrix = FeatureSpace.fit(templates, instances.source(rows[indexes]))
            matrix = share(matrix)
            for number, (variant, options) in enumerate(variants):
                used = variant.words[rows.predicate[indexes]]
                seed = liblinear.seed_of(options.seed, "pd", group, number)
                yield partial(
                    _fit_lemmas, matrix, lemma.codes[indexes], sense.codes[indexes], used, shape[1], options, seed
                )

    def assemble(results: list[sparse.csr_matrix]) -> list[Disambiguator]:
        assembled = []
        for number, (variant, options) in enumerate(variants):
            used = variant.words[rows.predicate]
            classifiers = {
                group: LemmaClassifiers(
                    Classifier(spaces[group], weights, np.arange(0)), counts(indexes[used[indexes]])
                )
                for (group, indexes), weights in zip(members.items(), results[number :: len(variants)], strict=True)
            }
            seen = classifiers[ANY_POS].counts.tocoo()
            pairs = zip(lemma.values.take(seen.row).to_pylist(), sense.values.take(seen.col).to_pylist(), strict=True)
            guesser = SenseGuesser.learn(Counter(dict(zip(pairs, seen.data.tolist(), strict=True))), data.lexicon)
            scale = 1.0 if options.solver == "logistic" else SVM_SCALE
            senses, particles = sense.values.to_pylist(), required_particles(variant.syntax, variant.gold)
            assembled.append(Disambiguator(lemma.values, senses, classifiers, guesser, scale, [], particles))
        return assembled

    return Fits(calls, len(members) * len(variants), assemble)


def _fit_lemmas(
    matrix: sparse.csr_matrix, lemmas: Ints, senses: Ints, used: Mask, width: int, options: Options, seed: int
) -> sparse.csr_matrix:
    order = np.flatnonzero(used)[np.argsort(lemmas[used], kind="stable")]
    matrix, senses = matrix[order], senses[order]
    rows, columns, weights = [np.arange(0)], [np.arange(0)], [np.zeros(0, np.float32)]
    for start, end in pairwise(offsets_of(np.unique(lemmas[order], return_counts=True)[1])):
        lemma_matrix = matrix[start:end]
        features, indices = np.unique(lemma_matrix.indices, return_inverse=True)
        narrow = liblinear.Matrix.of(
            sparse.csr_matrix((lemma_matrix.data, indices, lemma_matrix.indptr), (end - start, len(features)))
        )
        present, fitted = liblinear.fit(narrow, senses[start:end], options.solver, options.cost("pd"), seed)
        rows.append(features[owners_of(np.diff(fitted.indptr))])
        columns.append(present[fitted.indices])
        weights.append(fitted.data)
    entries = np.concatenate(weights), (np.concatenate(rows), np.concatenate(columns))
    return sparse.csr_matrix(entries, (matrix.shape[1], width))
