"""Finding the words in scripts that are written without spaces, with a linear classifier over characters."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

Script = Literal["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"]
SCRIPTS: tuple[Script, ...] = get_args(Script)
HASH_BITS = 18

# A feature is a choice of columns: 0 to 3 are the two characters on each side of a gap, and 4 to 7 are their kinds.
_FEATURES = [(), (0,), (1,), (2,), (3,), (0, 1), (1, 2), (2, 3), (0, 1, 2), (1, 2, 3), (5, 6), (4, 5, 6, 7)]
_KINDS = np.array([1, 0x3040, 0x30A0, 0x3100])  # the code points that separate padding, hiragana and katakana
_MULTIPLIER = 0x9E3779B97F4A7C15
_FACTORS = np.array(
    [[pow(_MULTIPLIER, column + 2, 2**64) * (column in each) for each in _FEATURES] for column in range(8)], np.uint64
)
_SEEDS = np.array([pow(_MULTIPLIER, 10 + number, 2**64) for number in range(len(_FEATURES))], np.uint64)


@cache
def compiled(pattern: str) -> Any:
    """Compile a pattern that uses Unicode properties. `regex` is imported here because it is an optional dependency."""
    import regex  # type: ignore[import-untyped, unused-ignore]

    return regex.compile(pattern, regex.VERSION1 | regex.VERBOSE)


@cache
def letter_of(*scripts: Script) -> str:
    """Return a character class for the letters of some scripts."""
    long_vowel = "ー" if "Katakana" in scripts else ""  # Unicode assigns it to no script
    return "[[" + "".join(rf"\p{{Script={each}}}" for each in scripts) + long_vowel + r"]&&[\p{L}\p{Nl}]]"


def gap_features(run: str) -> NDArray[np.uint64]:
    """Return a row of hashed features for each gap between two characters."""
    codes = np.frombuffer(f"\0{run}\0".encode("utf-32-le"), "<u4")
    windows = codes[np.arange(len(run) - 1)[:, None] + np.arange(4)]
    columns = np.concatenate([windows, _KINDS.searchsorted(windows, "right")], axis=1).astype(np.uint64)
    return (columns @ _FACTORS + _SEEDS) >> np.uint64(64 - HASH_BITS)


@dataclass(frozen=True)
class Segmenter:
    scripts: list[Script]  # those that it has learnt
    weights: NDArray[np.float32]

    def __post_init__(self) -> None:
        if self.scripts and self.weights.shape != (2**HASH_BITS,):
            raise ValueError("A segmenter needs a weight for each hashed feature.")

    def known_letters(self, text: str) -> int:
        return len(compiled(letter_of(*self.scripts)).findall(text)) if self.scripts else 0

    def cuts(self, run: str) -> list[int]:
        """Return the offsets at which words end inside a run of letters. A run in another script stays whole."""
        if len(run) < 2 or not self.known_letters(run):
            return []
        return [int(gap) + 1 for gap in np.flatnonzero(self.weights[gap_features(run)].sum(axis=1) > 0)]

    def can_split(self, text: str) -> bool:
        """Return False for a text that is mostly in a script that it has not learnt, rather than quoting a word."""
        unspaced = compiled(letter_of(*SCRIPTS))
        if text.isascii() or not (letters := len(unspaced.findall(text))):
            return True
        known = self.known_letters(text)
        spaced_words = sum(any(map(str.isalpha, each)) and not unspaced.search(each) for each in text.split())
        return letters - known <= 3 + known + 4 * spaced_words
