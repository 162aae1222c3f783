"""Seeded splits by a hash of each sentence's words, so that duplicates stay together, and a corpus's documents."""

import hashlib
import re
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from .._util.arrays import Floats, Ints
from .._util.errors import SrldbError
from .sentence import Sentence

UNITS = ("sentence", "document")  # what a split or a fold keeps whole

# The comments that begin a document in CoNLL-U, in bracket files and in the Finnish PropBank. The group is its name.
_NEW_DOCUMENT = re.compile(r"#\s*(?:newdoc\b(?:[\s_]*id\s*=)?|begin document\b|doc-name:)\s*(.*)")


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


def document_numbers(sentences: Iterable[Sentence]) -> Ints:
    """Return the number of each sentence's document, counted from 0 in order of first appearance.

    A saved text and a conll2012 file name the document on every sentence. Elsewhere a comment such as `# newdoc`
    begins one, which runs to the next. Documents of the same name are one, and so is a run of sentences that are in
    none. Raises an error unless there are two or more, since a split would otherwise have to cut through one.
    """
    numbers: dict[Hashable, int] = {}
    found = []
    current: Hashable = 0  # a document's name or, if it has none, the position of its first sentence
    for position, sentence in enumerate(sentences):
        if name := _named_document(sentence):
            found.append(numbers.setdefault(name, len(numbers)))
            current = position + 1
            continue
        if start := next(filter(None, map(_NEW_DOCUMENT.match, sentence.comments)), None):
            current = start[1].strip() or position
        found.append(numbers.setdefault(current, len(numbers)))
    if len(numbers) < 2:
        raise SrldbError(
            "The corpus marks no documents, or only one, so it cannot be divided by document. Put a `# newdoc` "
            "comment before the first sentence of each document and import it again, or divide it by sentence."
        )
    return np.array(found, dtype=np.int64)


def document_draws(sentences: Sequence[Sentence], seed: int, dev: float, test: float) -> Floats:
    """Return for each sentence the draw of its document's words. Dev has those below `dev`, and test the highest.

    With few documents a part can easily get none, so the lowest draw is then moved to dev, and the highest to test.
    """
    numbers = document_numbers(sentences)
    words: list[list[str]] = [[] for _ in range(numbers.max() + 1)]
    for number, sentence in zip(numbers, sentences, strict=True):
        words[number] += sentence.forms
    drawn, ranks = np.unique(draws(words, seed), return_inverse=True)
    if len(drawn) < (parts := 1 + bool(dev) + bool(test)):
        raise SrldbError(
            f"{parts} parts need at least {parts} different documents, and the corpus has {len(drawn)}. "
            "Leave a part out with --test 0, or divide the corpus by sentence."
        )
    if dev:
        drawn[0] = 0
    if test:
        drawn[-1] = 1
    if not ((drawn >= dev) & (drawn < 1 - test)).any():  # train takes the nearest document that can be spared
        drawn[np.clip(np.searchsorted(drawn, dev), int(bool(dev)), len(drawn) - 1 - bool(test))] = dev
    return drawn[ranks[numbers]]


def _named_document(sentence: Sentence) -> str | None:
    if sentence.document or not (sentence.layout.startswith("conll2012") and sentence.declared):
        return sentence.document
    name = sentence.declared.rows[0][0]
    return None if name == "-" else name
