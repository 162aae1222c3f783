"""Hashed template features of each predicate and word, for the sentences that come with a tree."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._util.arrays import Ints, Mask
from ...corpus.columns import Semantics, Syntax
from ...features.extractor import Extractor
from ...features.templates import Template, built_in_templates, context

_MIN_BUCKETS, _MAX_BUCKETS = 2**13, 2**17
# Each template must have a single value.
_CONJUNCTIONS = """
    DeprelPath POSPath PathShape+ArgDeprel PathShape+Distance DeprelPath+Voice+Position DeprelPath+Sense
    DeprelPath+Sense+Voice DeprelPath+ArgMarker DeprelPath+ArgBase DeprelPath+ArgPOS+PredPOS DeprelPath+PredDeprel
    DeprelPath+PathSubjects+Voice DeprelPath+PathSubjects+AncestorBase DeprelPath+PathSubjects+AncestorFrame
    DeprelPath+Frame+Voice DeprelPath+Gap PathShape+Sense+ArgMarker PathShape+ArgDeprel+PathSubjects+PredPOS
    Function+Voice Function+Sense ArgDeprel+ArgUPOS ArgDeprel+ArgCase ArgMarker PredDeprel+PredUPOS+Voice
"""
# Mostly lemmas. A large corpus teaches the encoder's own vectors what these say.
_FOR_SMALL_CORPUS = """
    ArgBase ArgEnding ArgMarker+Sense ArgMarker+ArgBase ArgMarker+PredBase+ArgDeprel ArgMarker+ArgPOS+ArgDeprel
    Position+Sense+Voice ArgDeprel+Sense ArgBase+LeftBase Sense+Frame+ArgDeprel Function+PredBase Function+PredEnding
    DeprelPath+PredBase DeprelPath+LeftBase DeprelPath+ArgFrame DeprelPath+LeftSiblingDeprel
    DeprelPath+RightSiblingDeprel DeprelPath+PredMarker
"""


@dataclass(frozen=True)
class PathFeatures:
    """Conjunctions of templates, with the SQL that the model was trained with."""

    conjunctions: list[list[str]]
    templates: list[Template]
    context: dict[str, str]
    buckets: int  # bucket 0 stands for "no tree"

    @classmethod
    def for_corpus(cls, words: int, *, is_small: bool) -> "PathFeatures":
        names = _CONJUNCTIONS + (_FOR_SMALL_CORPUS if is_small else "")
        conjunctions, catalogue = [each.split("+") for each in names.split()], built_in_templates()
        templates = [catalogue[name] for name in sorted(set().union(*conjunctions))]
        return cls(conjunctions, templates, context(), min(max(4 * words, _MIN_BUCKETS), _MAX_BUCKETS))

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.templates, self.context)


class PathHashes:
    """The features of one batch. Only the predicates of sentences in `has_tree` have any."""

    def __init__(self, features: PathFeatures, syntax: Syntax, senses: Semantics, has_tree: Mask) -> None:
        self._conjunctions, self._syntax, self._has_tree = features.conjunctions, syntax, has_tree
        self._buckets, words = features.buckets, has_tree[syntax.sentence]
        self._index, senses = np.cumsum(words) - 1, senses.of_words(words)
        if len(senses.predicate):
            instances = features.extractor.batch(syntax.take(np.flatnonzero(has_tree)), senses.predicate)
            self._instances = instances.with_senses(senses.predicate, senses.sense)
            self._hashes = {
                name: np.array([zlib.crc32(f"{name}={value}".encode()) for value in column.values.to_pylist()], "u8")
                for name, column in self._instances.columns.items()
            }

    def of(self, sentence: int, predicates: Ints) -> Ints:
        """Return a bucket for each predicate, word and conjunction. `predicates` count from the sentence's start."""
        shape = len(predicates), int(self._syntax.lengths[sentence]), len(self._conjunctions)
        if not self._has_tree[sentence]:
            return np.zeros(shape, np.int64)
        rows = self._instances.pairs(self._index[self._syntax.starts[sentence] + predicates])
        parts = {name: hashes[self._instances.column(name, rows).codes] for name, hashes in self._hashes.items()}
        combined = np.zeros((len(self._conjunctions), len(rows)), np.uint64)
        for row, conjunction in zip(combined, self._conjunctions, strict=True):
            for name in conjunction:
                row[:] = (row + parts[name]) * np.uint64(0x9E3779B97F4A7C15)
        return (1 + (combined.T >> np.uint64(32)) % np.uint64(self._buckets - 1)).astype(np.int64).reshape(shape)
