"""The sense of a lemma that training never saw."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..arrays import Strings
from ..features.column import Column


@dataclass(frozen=True)
class SenseGuesser:
    suffix: str  # such as .01; empty where senses have none, as in Czech and Japanese

    @classmethod
    def learn(cls, counts: Counter[tuple[str, str]]) -> "SenseGuesser":
        """From how often each lemma had each sense."""
        suffixes: Counter[str] = Counter()
        for (lemma, sense), count in sorted(counts.items()):
            stem, dot, suffix = sense.rpartition(".")
            if stem and suffix and sense != lemma:
                suffixes[dot + suffix] += count
        return cls(suffixes.most_common(1)[0][0] if 2 * suffixes.total() > counts.total() else "")

    def guess(self, lemmas: Column) -> Strings:
        distinct, inverse = np.unique(lemmas.codes, return_inverse=True)
        senses = [self._sense(lemma) for lemma in lemmas.values.take(distinct).to_pylist()]
        return np.array(senses, dtype=object)[inverse]

    def _sense(self, lemma: str) -> str:
        sense = lemma + self.suffix
        return f"{sense}.0" if sense in ("_", "-") else sense  # in a file, these would mean "no predicate"
