"""Guesses the sense of a lemma that was unseen in training, from a lexicon or from patterns in the known lemmas."""

from collections import Counter
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np

from .._util.arrays import Strings
from ..corpus.lexicon import Lexicon
from ..features.column import Column

_MIN_ROOT = 4  # a lemma and a roleset are related only if they share a prefix of this many letters
_MIN_LEMMAS = 3  # a change of ending becomes a rule only if this many lemmas show it


@dataclass(frozen=True)
class SenseGuesser:
    suffix: str  # such as .01; empty where senses have none, as in Czech and Japanese
    endings: list[list[str]]  # pairs of a lemma ending and a roleset ending, such as (ion, e), most frequent first
    rolesets: dict[str, str]  # the commonest sense of each stem
    listed: dict[str, str]  # the lexicon's sense for each lemma that the corpus lacks

    @classmethod
    def learn(cls, counts: Counter[tuple[str, str]], lexicon: Lexicon | None = None) -> "SenseGuesser":
        """Learn a guesser from the training counts of (lemma, sense) pairs."""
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
        listed = _lexicon_senses(lexicon, senses, {lemma for lemma, _ in counts}) if lexicon else {}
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
        return np.array([*map(self.sense_of, lemmas.values.take(distinct).to_pylist())], dtype=object)[inverse]

    def sense_of(self, lemma: str) -> str:
        return self.listed.get(lemma) or self._related_sense(lemma) or self._default_sense(lemma)

    def _related_sense(self, lemma: str) -> str | None:
        """Return the sense of a related known word, such as that of `speculate` for `speculation`, or None.

        The unseen lemma then benefits from what the model has learnt about that sense's roles.
        """
        for lemma_ending, roleset_ending in self.endings:
            root = lemma.removesuffix(lemma_ending)
            if lemma.endswith(lemma_ending) and len(root) >= _MIN_ROOT and root + roleset_ending in self.rolesets:
                return self.rolesets[root + roleset_ending]
        return None

    def _default_sense(self, lemma: str) -> str:
        sense = lemma + self.suffix
        return f"{sense}.0" if sense in ("_", "-") else sense  # in a file, these would mean "no predicate"


def _lexicon_senses(lexicon: Lexicon, senses: Counter[str], seen: set[str]) -> dict[str, str]:
    """Choose a roleset from the lexicon for each lemma that is not in `seen`.

    The roleset that is most frequent in training wins. Ties go to rolesets listed under the lemma itself, and then to
    the first by name. A multiword alias, such as egg_on for egg, is the last resort.
    """
    choices = sorted(
        (lemma != alias, -senses[each.roleset], each.lemma != lemma, each.roleset, lemma)
        for each in lexicon.rolesets
        for alias in each.aliases
        for lemma in {alias, alias.partition("_")[0]} - seen
    )
    return {lemma: roleset for *_, roleset, lemma in reversed(choices)}
