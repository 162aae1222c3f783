"""Seeded splits by a hash of each sentence's words, so that duplicates always stay together."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np

from .._util.arrays import Floats, Ints


def draws(sentences: Iterable[Sequence[str]], seed: int) -> Floats:
    """Return a pseudo-random number in [0, 1) for each sentence, which depends only on its words and the seed."""
    digests = (hashlib.sha256("\t".join([str(seed), *forms]).encode()).digest() for forms in sentences)
    return np.array([int.from_bytes(digest[:6]) / 2**48 for digest in digests])


def word_hashes(sentences: Iterable[Sequence[str]]) -> Ints:
    """Return a hash of each sentence, from which its words can be recognised but not recovered."""
    return (draws(sentences, 0) * 2**48).astype(np.int64)


def folds_of(sentence_draws: Floats, folds: int) -> Ints:
    """Return the fold of each sentence. Assigning folds in rotation keeps their sizes even on a small corpus."""
    ranks: Ints = np.unique(sentence_draws, return_inverse=True)[1]
    return ranks % folds
