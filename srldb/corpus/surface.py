"""The character offsets of each token in the text of its sentence."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from .sentence import Node, Sentence


class Surface(NamedTuple):
    text: str
    start: int  # the offset of the text in its document
    bounds: list[tuple[int, int]]  # the start and end of each token in the text

    @classmethod
    def of(cls, sentence: Sentence) -> "Surface":
        return cls.of_words(sentence.forms, sentence.nodes, sentence.text, sentence.start)

    @classmethod
    def of_words(cls, forms: Sequence[str], nodes: Sequence[Node], text: str, start: int) -> "Surface":
        """Locate a sentence's tokens in its text.

        If the text does not match the words, the words joined by spaces are used as the text instead.
        """
        words, word_of_token = _written_words(forms, nodes)
        bounds = located(words, text)
        if bounds is None:
            text = " ".join(words)
            bounds = located(words, text)
            assert bounds is not None
        return cls(text, start, [bounds[word] for word in word_of_token] if nodes else bounds)

    def phrase(self, first: int, last: int) -> tuple[str, int, int]:
        """Return the text of the tokens `first` to `last`, with its start and end offsets in the document."""
        start, end = self.bounds[first - 1][0], self.bounds[last - 1][1]
        return self.text[start:end], self.start + start, self.start + end


def located(pieces: Sequence[str], text: str) -> list[tuple[int, int]] | None:
    """Return the start and end of each piece in `text`, or None if the pieces differ from it beyond white space."""
    characters = "".join(text.split())
    if "".join(pieces) == characters:
        with suppress(ValueError):  # the text has white space inside a piece
            end = 0
            return [(start := text.index(piece, end), end := start + len(piece)) for piece in pieces]
    unspaced = ["".join(piece.split()) for piece in pieces]
    if "".join(unspaced) != characters:
        return None
    places = [at for at, character in enumerate(text) if not character.isspace()]
    bounds, done, end = [], 0, 0
    for length in map(len, unspaced):
        if length:
            start, end = places[done], places[done + length - 1] + 1
        bounds.append((start if length else end, end))
        done += length
    return bounds


def multiword_ranges(nodes: Sequence[Node], length: int) -> dict[int, tuple[int, str]]:
    """Return the last token and the written word of each multiword token, by its first token."""
    return {
        first: (max(first, min(int(cells[0].partition("-")[2][:9]), length)), cells[1])
        for after, cells in nodes
        if (first := after + 1) <= length and cells[0].startswith(f"{first}-")
    }


def _written_words(forms: Sequence[str], nodes: Sequence[Node]) -> tuple[Sequence[str], Sequence[int]]:
    """Return the words as written, and the index of each token's word.

    The two differ for multiword tokens: the French word `du` is the tokens `de` and `le`.
    """
    if not (ranges := multiword_ranges(nodes, len(forms))):
        return forms, range(len(forms))
    words, word_of_token, last = [], [], 0
    for token, form in enumerate(forms, 1):
        if token > last:
            last, word = ranges.get(token, (token, form))
            words.append(word)
        word_of_token.append(len(words) - 1)
    return words, word_of_token
