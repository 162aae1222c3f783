"""Lemmas from a dictionary of the training words, and from edit scripts that the network chooses."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import takewhile
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from ..._util.arrays import Floats

_MARGIN = 4.0  # a difference of log probabilities


class Script(NamedTuple):
    """How to turn a form into its lemma: lower-case it or not, and replace its ending."""

    lower: bool
    old: str
    new: str

    @classmethod
    def between(cls, form: str, lemma: str) -> "Script":
        lower = lemma == lemma.lower()
        form = form.lower() if lower else form
        shared = len(commonprefix([form, lemma]))  # noqa: RUF071, they are words
        return cls(lower, form[shared:], lemma[shared:])

    def apply(self, form: str) -> str | None:
        form = form.lower() if self.lower else form
        return form.removesuffix(self.old) + self.new if form.endswith(self.old) else None


@dataclass(frozen=True)
class Lemmatizer:
    scripts: list[Script]
    known: dict[str, dict[str, list[str]]]  # the lemmas of each training word, by its POS tag and form

    def lemma(self, form: str, pos: str | None, scores: Floats, likely: Container[str] = ()) -> str:
        """Return a word's lemma. Where the dictionary has none or several, the best script that fits decides.

        A script that gives one of the `likely` lemmas wins over one whose score is not much higher.
        """
        known = self._known(form, pos or "")
        if len(known) == 1:
            return known[0]
        made = ((scores[at], self.scripts[at].apply(form)) for at in np.argsort(-scores[: len(self.scripts)]))
        fitting = ((score, lemma) for score, lemma in made if lemma and (lemma in known or not known))
        best_score, best = next(fitting, (0, known[0] if known else form))
        if not likely or best in likely:
            return best
        close = takewhile(lambda each: each[0] > best_score - _MARGIN, fitting)
        return next((lemma for _, lemma in close if lemma in likely), best)

    def _known(self, form: str, pos: str) -> list[str]:
        """Look a word up under its own tag, and then under similar ones, such as VBD for VBN."""
        forms = self.known.get(pos, {})
        similar = (each[form] for tag, each in self.known.items() if tag[:2] == pos[:2] and form in each)
        return forms.get(form) or forms.get(form.lower()) or next(similar, [])
