"""Turning a sentence's words into the encoder's input: subwords in one or more windows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..._util.arrays import Ints, offsets_of
from ..._util.errors import ModelFileError
from ..._util.extras import require_extra
from ..protocol import File

SHAPES = 6  # the values of `_shape`, and 0 for a subword that does not start a word
# A longer word, such as a URL, keeps only its start and its end.
_MAX_CHARACTERS, _MAX_SUBWORDS = 64, 8


class Windows(NamedTuple):
    """A sentence as the encoder reads it. `first` and `last` index each word's subwords in the flattened windows."""

    subwords: Ints  # a row per window
    shapes: Ints
    first: Ints
    last: Ints


@dataclass(frozen=True)
class Subwords:
    tokenizer: File
    start: int  # the ids of the special tokens around a window
    end: int
    unknown: int
    window: int  # the largest number of subwords between those two tokens

    @cached_property
    def of_word(self) -> Callable[[str], Sequence[int]]:
        """A function that returns a word's subwords. There is at least one, even if the tokenizer drops the word."""
        require_extra("encoder", "An encoder model")
        from tokenizers import Tokenizer

        try:
            tokenizer = Tokenizer.from_buffer(bytes(self.tokenizer.content))
        except ValueError as error:
            raise ModelFileError(f"The model's tokenizer cannot be read: {error}") from error
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # so that "[SEP]" in a text is only text

        @lru_cache(maxsize=50_000)
        def encode(word: str) -> Sequence[int]:
            # Some tokenizers mark the start of a word by the space before it.
            ids = tokenizer.encode(f" {word}", add_special_tokens=False).ids or [self.unknown]
            return [*ids[:-1][: _MAX_SUBWORDS - 1], ids[-1]]

        return lambda word: encode(word[:_MAX_CHARACTERS])

    def windows(self, forms: Sequence[str]) -> Windows:
        """A sentence that is too long for one window gets several, each overlapping the next by at least half.

        A subword is then read from the window whose middle is nearest to it.
        """
        words = [self.of_word(form) for form in forms]
        ids, offsets = np.fromiter(chain.from_iterable(words), np.int64), offsets_of(np.array([*map(len, words)]))
        shapes = np.zeros_like(ids)
        shapes[offsets[:-1]] = [*map(_shape, forms)]
        size = self.window
        if len(ids) <= size:
            framed = _between(self.start, ids[None], self.end), _between(0, shapes[None], 0)
            return Windows(*framed, offsets[:-1] + 1, offsets[1:])
        starts = np.linspace(0, len(ids) - size, 1 + math.ceil(2 * (len(ids) - size) / size)).round().astype(np.int64)
        inside = starts[:, None] + np.arange(size)
        nearest = np.searchsorted((starts[:-1] + starts[1:] + size) / 2, np.arange(len(ids)))
        place = nearest * (size + 2) + 1 + np.arange(len(ids)) - starts[nearest]
        return Windows(
            _between(self.start, ids[inside], self.end),
            _between(0, shapes[inside], 0),
            place[offsets[:-1]],
            place[offsets[1:] - 1],
        )


def _between(start: int, rows: Ints, end: int) -> Ints:
    framed = np.empty((len(rows), rows.shape[1] + 2), np.int64)
    framed[:, 0], framed[:, 1:-1], framed[:, -1] = start, rows, end
    return framed


def _shape(word: str) -> int:
    """Return a word's kind of capitalisation, which an uncased encoder would not see otherwise."""
    return 1 if word.islower() else 2 if word.istitle() else 3 if word.isupper() else 4 if word.lower() != word else 5
