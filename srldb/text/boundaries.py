"""Finding where sentences end.

A false cut separates a predicate from its arguments, while a missed one only makes a long sentence. So a sentence ends
only at punctuation, and a doubtful case is not cut.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import category

from .words import EMOTICON, Span

_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")  # U.S or Ph.D
_EMOTICON = re.compile(EMOTICON)
_CONTINUING = {",", ";", ":", "，", "、"}


def is_word(form: str) -> bool:
    return form[0].isalnum() or (any(map(str.isalnum, form)) and not _EMOTICON.fullmatch(form))


def _is_caseless(word: str) -> bool:
    return category(word[0]) == "Lo"


@dataclass(frozen=True)
class BoundaryRules:
    stops: str  # the characters that can end a sentence
    # Whether each abbreviation can end a sentence: "etc" can, but "Mr" cannot. One in lower case matches any case.
    abbreviations: dict[str, bool]
    openers: list[str]  # in lower case: common words that have a capital only at the start of a sentence
    ordinals: bool  # whether a full stop after a small number usually makes an ordinal, as in German

    def split(self, text: str, spans: Sequence[Span]) -> Iterator[list[Span]]:
        """Group a paragraph's words into sentences, and join each abbreviation to its full stop."""
        forms = [text[start:end] for start, end in spans]
        attached = [False, *(left[1] == right[0] for left, right in pairwise(spans))]
        words = [at for at, form in enumerate(forms) if is_word(form)]
        starts, joined, first = [0], set(), words[0] if words else 0
        for before, after in pairwise([*words, len(forms)]):
            if after == before + 1:
                continue
            word, inside = forms[before], after < len(forms)
            list_number = before == first and word.isdigit()
            gap = slice(before, after + 1)
            if inside and not list_number and (cut := self._cut(forms[gap], attached[gap], forms[first].islower())):
                starts.append(before + cut)
                first = after
            initial = inside and first != after and after == before + 2 and len(word) <= 2 and not _is_caseless(word)
            if forms[before + 1] == "." and attached[before + 1] and (initial or self._is_abbreviation(word)):
                joined.add(before + 1)
        for start, end in pairwise([*starts, len(forms)]):
            yield [(spans[at][0], spans[at + (at + 1 in joined)][1]) for at in range(start, end) if at not in joined]

    def _cut(self, forms: Sequence[str], attached: Sequence[bool], in_lower_case: bool) -> int | None:
        """Given two words and the marks between them, return the position at which a new sentence starts, if any."""
        last = len(forms) - 1
        stop = next((at for at in range(1, last) if forms[at][0] in self.stops), None)
        if stop is None or not _CONTINUING.isdisjoint(forms[stop + 1 :]):
            return None
        cut = stop + 1
        while cut < last and _trails(forms[cut], attached[cut], before_word=cut + 1 == last and attached[last]):
            cut += 1
        word, mark, following = forms[0], forms[stop], forms[last]
        quoted = any(each in "\"'" or category(each[0]) in ("Pe", "Pf", "Pi") for each in forms[stop + 1 : cut])
        opener = following.lower() in self.openers
        clear_start = opener and following.istitle() and len(following) > 1
        if ".." in mark or "…" in mark or (quoted and mark[-1] in "?!"):  # "Why?" Tom asked.
            ends = clear_start
        elif not mark.isascii() or (_is_caseless(word) and attached[cut]):  # no capital or space can confirm it
            ends = not (quoted and mark[-1] in "？！")
        elif attached[cut] and (following.islower() or not following[0].isalpha()):  # as in page?id=1
            ends = False
        elif mark == "." and stop == 1 and attached[stop] and self._may_be_shortened(word, following):
            ends = clear_start and self._can_end(word) is not False
        elif following.islower() and following[0].isalpha():
            # Where the writer uses capitals, lower case suggests an unknown abbreviation, or a name such as Yahoo!
            ends = not quoted and (in_lower_case or (opener and len(word) > 3))
        else:
            ends = True
        return cut if ends else None

    def _can_end(self, word: str) -> bool | None:
        return self.abbreviations.get(word, self.abbreviations.get(word.lower()))

    def _is_abbreviation(self, word: str) -> bool:
        return self._can_end(word) is not None or bool(_DOTTED.fullmatch(word))

    def _may_be_shortened(self, word: str, following: str) -> bool:
        if word.isdigit():
            return self.ordinals and len(word) <= 2
        if word.isalpha():
            longest = (4 if word.istitle() else 3) if following[0].isdigit() else 1  # "Fig. 2", or else an initial
            if len(word) <= longest:
                return True
        return self._is_abbreviation(word)


def _trails(mark: str, attached: bool, *, before_word: bool) -> bool:
    """Return whether a mark after a full stop still belongs to that sentence, as a closing quote or an emoji does."""
    kind = category(mark[0])
    if kind in ("Pe", "So") or mark[0] in ".!?" or _EMOTICON.fullmatch(mark):
        return True
    if attached:
        return not (before_word and kind in ("Ps", "Pi"))
    return kind == "Pf" and not before_word  # French puts a space before »
