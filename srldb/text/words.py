"""Splitting text into words: fixed patterns find URLs, numbers and compounds, and learnt tables cut the compounds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from .unspaced import SCRIPTS, Segmenter, compiled, letter_of

Span = tuple[int, int]

_UNSPACED = letter_of(*SCRIPTS)
_START = rf"[[\p{{L}}\p{{N}}_]--{_UNSPACED}]"
_PART = rf"{_START}[[\w\p{{N}}\p{{Cf}}]--{_UNSPACED}]*+"
EMOTICON = r"[:;=]-?[()DP]"
# The first two alternatives are a URL and an e-mail address. None reads far ahead and then fails, so time is linear.
PIECE = rf"""
    (?i:https?://|ftp://|www\.) (?:[!#-'*-;=?-~]|{_START}|\([^()]*+\))+ (?<![.,;:!?'*\]])
  | [A-Za-z0-9][A-Za-z0-9_.+%'-]{{0,63}}+ @ {_PART} (?:[.-]{_PART})*
  | {EMOTICON}(?!\w)
  | [A-Za-z](?:\+\+|\#)(?!\w)                            # C++
  | (?<![^(\["“]) (?:[@\#](?=\p{{L}})|\.) {_PART}        # @name, #topic, .NET, .5
  | (?<=[.)])'s\b                                        # as in U.S.'s
  | (?P<compound> {_PART} (?:[-'./:,&]{_PART})* '? )
  | (?P<run> {_UNSPACED} [{_UNSPACED}\p{{M}}]* )
  | [.!?…]+ | [！？]+ | (?P<mark>[-–—*=~+<>`'\#])(?P=mark)* | .
"""
# Matches where a grapheme continues. \X takes quadratic time on a row of flags.
_CONTINUES = r"""
    \p{GCB=RI}\K\p{GCB=RI} | [\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]
  | (?<=[\p{GCB=ZWJ}\p{GCB=Prepend}]). | (?<=\p{ccc=Virama})\p{L}
"""
_JOINT = re.compile(r"[-'./:,&](?=.)")
_PLAIN_MARKS = str.maketrans("’‘ʼ´‐‑", "''''--")
_LONGEST_ELISION = 10


def plain(text: str) -> str:
    """Replace typographic apostrophes and hyphens. Offsets stay valid."""
    return text.translate(_PLAIN_MARKS)


def lowered(word: str) -> str:
    return word.replace("İ", "i").lower()  # the only letter that grows in lower case


def joints(compound: str) -> Iterator[tuple[int, str, str]]:
    """Yield each mark inside a compound: its offset, the part that it ends ("e-"), and its shape ("a-a" or "0-a")."""
    start = 0
    for joint in _JOINT.finditer(compound):
        at = joint.start()
        left, right = ("0" if compound[side].isdigit() else "a" for side in (at - 1, at + 1))
        yield at, compound[start : at + 1], left + joint[0] + right
        start = at + 1


@dataclass(frozen=True)
class WordRules:
    """A corpus's conventions for words. All strings are in lower case, with plain apostrophes."""

    elisions: list[str]  # cut from the start of a word, as l' is
    clitics: list[str]  # cut from the end, as n't is; the longest come first
    separates: dict[str, bool]  # whether a mark is a word in itself, by the part before it or else by its shape
    exceptions: dict[str, list[int]]  # the cuts in words that follow no rule, such as "cannot"
    segmenter: Segmenter

    def split(self, text: str) -> list[Span]:
        """Return the start and end of each word."""
        spans: list[Span] = []
        text, end = plain(text), 0
        for chunk in text.split():
            start = text.index(chunk, end)
            end = start + len(chunk)
            if chunk.isascii() and chunk.isalpha() and chunk.lower() not in self.exceptions:
                spans.append((start, end))
            else:
                spans += pairwise(start + cut for cut in self._cuts(chunk))
        return spans

    def _cuts(self, chunk: str) -> list[int]:
        cuts = set()
        for piece in compiled(PIECE).finditer(chunk):
            start = piece.start()
            cuts.add(start)
            if piece.lastgroup == "compound":
                cuts.update(start + cut for cut in self.compound_cuts(lowered(piece[0])))
            elif piece.lastgroup == "run":
                cuts.update(start + cut for cut in self.segmenter.cuts(piece[0]))
        if not chunk.isascii():
            cuts.difference_update(each.start() for each in compiled(_CONTINUES).finditer(chunk))
        return sorted(cuts | {0, len(chunk)})

    def compound_cuts(self, word: str) -> list[int]:
        if word.isalnum():
            return self._exception(word) or []
        cuts, start, end = [], 0, len(word)
        while (after := word.find("'", start, start + _LONGEST_ELISION) + 1) and word[start:after] in self.elisions:
            cuts.append(start := after)
        if word.endswith("'", start):
            cuts.append(end := end - 1)
        if (listed := self._exception(word[start:end])) is not None:
            return cuts + [start + cut for cut in listed]
        while clitic := next((each for each in self.clitics if word.endswith(each, start + 1, end)), None):
            cuts.append(end := end - len(clitic))
        for at, part, shape in joints(word[start:end]):
            if self.separates.get(part, self.separates.get(shape)):
                cuts += start + at, start + at + 1
        return cuts

    def _exception(self, word: str) -> list[int] | None:
        cuts = self.exceptions.get(word)
        return cuts and [cut for cut in cuts if 0 < cut < len(word)]  # a model file could hold any number
