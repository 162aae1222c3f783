"""Seeded splits by a hash of each sentence's words, so that duplicates always stay together."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np

from .._util.arrays import Floats, Ints


def draws(sentences: Iterable[Sequence[str]], seed: int) -> Floats:
    """A number in [0, 1) for each sentence, which the rest of the corpus has no bearing on."""
    digests = (hashlib.sha256("\t".join([str(seed), *forms]).encode()).digest() for forms in sentences)
    return np.array([int.from_bytes(digest[:6]) / 2**48 for digest in digests])


def word_hashes(sentences: Iterable[Sequence[str]]) -> Ints:
    """A number for each sentence, by which its words can be recognised but not recovered."""
    return (draws(sentences, 0) * 2**48).astype(np.int64)


def folds_of(sentence_draws: Floats, folds: int) -> Ints:
    """The fold of each sentence. Dealing them in turn keeps the folds even on a small corpus."""
    ranks: Ints = np.unique(sentence_draws, return_inverse=True)[1]
    return ranks % folds
