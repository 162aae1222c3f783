"""The regular expressions that find a reader's query among a sentence's tokens.

A report has no database, so `pattern` in display/html/report.js builds the same expressions in the browser.
"""

import re
import unicodedata
from typing import NamedTuple

# Thai, Japanese and Chinese are written without spaces, so a reader cannot know where their tokens end.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")


class Patterns(NamedTuple):
    """`tokens` and `split_tokens` are for a sentence's tokens, with a space before and after each."""

    tokens: str  # a word may be several tokens only if it has more than letters, as "don't" and "e-mail" do
    split_tokens: str  # any word may be, as "cannot" is; "along" would find "a long", so `text` must match as well
    text: str
    sense: str  # a whole sense, or its lemma


def patterns(search: str) -> Patterns:
    words = unicodedata.normalize("NFC", search).split()
    start, end = ("" if _UNSPACED.match(edge) else " " for edge in (words[0][0], words[-1][-1]))
    text = " ".join(_spelt(word, split=False) for word in words)
    tokens, split_tokens = (
        start + " ".join(_spelt(word, split=always or _is_compound(word)) for word in words) + end
        for always in (False, True)
    )
    return Patterns(*(f"(?i){each}" for each in (tokens, split_tokens, text, rf"^{text}(\.[^.]*)?$")))


def _is_compound(word: str) -> bool:
    return not word.isalpha() or bool(_UNSPACED.search(word))


def _spelt(word: str, *, split: bool) -> str:
    return (" ?" if split else "").join("['’]" if letter in "'’" else rf"\x{{{ord(letter):x}}}" for letter in word)
