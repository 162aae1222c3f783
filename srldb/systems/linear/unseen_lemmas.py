"""The sense of a lemma that training never saw, from a lexicon or from what the other lemmas have in common."""

from collections import Counter
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np

from ..._util.arrays import Strings
from ...corpus.lexicon import Lexicon
from ...features.column import Column

_MIN_ROOT = 4  # letters that a lemma must share with a roleset to count as its relative
_MIN_LEMMAS = 3  # that must show a change of ending for it to be a rule


@dataclass(frozen=True)
class SenseGuesser:
    suffix: str  # such as .01; empty where senses have none, as in Czech and Japanese
    endings: list[list[str]]  # a lemma's and its roleset's, such as ion and e, the commonest first
    rolesets: dict[str, str]  # the commonest sense of each stem
    listed: dict[str, str]  # the lexicon's sense for each lemma that the corpus lacks

    @classmethod
    def learn(cls, counts: Counter[tuple[str, str]], lexicon: Lexicon | None = None) -> "SenseGuesser":
        """From how often each lemma had each sense."""
        suffixes: Counter[str] = Counter()
        senses: Counter[str] = Counter()
        changes: dict[tuple[str, str], set[str]] = {}
        for (lemma, sense), count in sorted(counts.items()):
            stem, dot, suffix = sense.rpartition(".")
            if stem and suffix and sense != lemma:
                suffixes[dot + suffix] += count
                senses[sense] += count
                if (root := len(commonprefix([lemma, stem]))) >= _MIN_ROOT:  # noqa: RUF071, they are words
                    changes.setdefault((lemma[root:], stem[root:]), set()).add(lemma)
        listed = _listed(lexicon, senses, {lemma for lemma, _ in counts}) if lexicon else {}
        if 2 * suffixes.total() <= counts.total():
            return cls("", [], {}, listed)
        rules = sorted(changes, key=lambda change: -len(changes[change]))
        return cls(
            suffixes.most_common(1)[0][0],
            [list(rule) for rule in rules if len(changes[rule]) >= _MIN_LEMMAS and (rule[0] or not rule[1])],
            {sense.rpartition(".")[0]: sense for sense, _ in reversed(senses.most_common())},
            listed,
        )

    def guess(self, lemmas: Column) -> Strings:
        distinct, inverse = np.unique(lemmas.codes, return_inverse=True)
        senses = [
            self.listed.get(lemma) or self._of_relative(lemma) or self._usual(lemma)
            for lemma in lemmas.values.take(distinct).to_pylist()
        ]
        return np.array(senses, dtype=object)[inverse]

    def _of_relative(self, lemma: str) -> str | None:
        """An unseen `speculation` takes the sense of `speculate`, and with it what is known of its roles."""
        for own, other in self.endings:
            root = lemma.removesuffix(own)
            if lemma.endswith(own) and len(root) >= _MIN_ROOT and root + other in self.rolesets:
                return self.rolesets[root + other]
        return None

    def _usual(self, lemma: str) -> str:
        sense = lemma + self.suffix
        return f"{sense}.0" if sense in ("_", "-") else sense  # in a file, these would mean "no predicate"


def _listed(lexicon: Lexicon, senses: Counter[str], seen: set[str]) -> dict[str, str]:
    """Of a lemma's rolesets, the commonest in training, else its own first. One such as egg_on is the last resort."""
    choices = sorted(
        (lemma != alias, -senses[each.roleset], each.lemma != lemma, each.roleset, lemma)
        for each in lexicon.rolesets
        for alias in each.aliases
        for lemma in {alias, alias.partition("_")[0]} - seen
    )
    return {lemma: roleset for *_, roleset, lemma in reversed(choices)}
