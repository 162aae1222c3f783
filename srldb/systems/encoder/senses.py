"""The senses that each lemma can have."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._util.arrays import Floats, Ints
from ..particles import is_joined
from ..unseen_lemmas import SenseGuesser


@dataclass(frozen=True)
class SenseInventory:
    names: list[str]
    counts: dict[str, dict[str, int]]  # how often each lemma had each sense in training
    guesser: SenseGuesser
    particles: dict[str, str]  # the particle that each phrasal sense needs, such as `down` for tear_down.05

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names, 1)}

    def __contains__(self, lemma: object) -> bool:
        """Whether training or the lexicon has this lemma as a predicate."""
        return lemma in self.counts or lemma in self.guesser.listed

    def ids(self, senses: Sequence[str]) -> Ints:
        """Return the network's id of each sense, which is 0 for a sense that training never saw."""
        return np.array([self._ids.get(sense, 0) for sense in senses], np.int64)

    def candidates(self, lemma: str, words: set[str]) -> dict[str, int]:
        """Return a lemma's senses with their counts, given the sentence's words in lower case."""
        counts = self.counts.get(lemma) or self.counts.get(lemma.lower(), {})
        particles = {sense: self.particles.get(sense) for sense in counts}
        return {s: counts[s] for s, each in particles.items() if not each or each in words or is_joined(lemma, each)}

    def table(self, candidates: Sequence[dict[str, int]]) -> tuple[Ints, Floats]:
        """Return a row of sense ids for each predicate, and their log counts, which are added to the scores."""
        shape = len(candidates), max(map(len, candidates))
        ids, priors = np.zeros(shape, np.int64), np.full(shape, -1e4, np.float32)
        for row, counts in enumerate(candidates):
            ids[row, : len(counts)], priors[row, : len(counts)] = self.ids([*counts]), np.log([*counts.values()])
        return ids, priors
