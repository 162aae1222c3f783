"""Where each token stands in the text of its sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from .sentence import Sentence


class Surface(NamedTuple):
    text: str
    start: int  # of the text in its document
    bounds: list[tuple[int, int]]  # of each token in the text

    @classmethod
    def of(cls, sentence: Sentence) -> "Surface":
        """If the sentence's own text does not spell its words, they are joined by spaces instead."""
        text, words, word_of_token = sentence.text, *_written_words(sentence)
        bounds = located(words, text)
        if bounds is None:
            text = " ".join(words)
            bounds = located(words, text)
            assert bounds is not None
        return cls(text, sentence.start, [bounds[word] for word in word_of_token])

    def phrase(self, first: int, last: int) -> tuple[str, int, int]:
        """The text of these tokens, with its start and end in the document."""
        start, end = self.bounds[first - 1][0], self.bounds[last - 1][1]
        return self.text[start:end], self.start + start, self.start + end


def located(pieces: Sequence[str], text: str) -> list[tuple[int, int]] | None:
    """The start and end of each piece, if together they are the text but for white space."""
    solid = ["".join(piece.split()) for piece in pieces]
    if "".join(solid) != "".join(text.split()):
        return None
    places = [at for at, character in enumerate(text) if not character.isspace()]
    bounds, done, end = [], 0, 0
    for length in map(len, solid):
        if length:
            start, end = places[done], places[done + length - 1] + 1
        bounds.append((start if length else end, end))
        done += length
    return bounds


def _written_words(sentence: Sentence) -> tuple[Sequence[str], Sequence[int]]:
    """The words as written, and the one of each token: French `du` is the tokens `de` and `le`."""
    ranges = {node.after: node.cells for node in sentence.nodes if node.cells[0].startswith(f"{node.after + 1}-")}
    if not ranges:
        return sentence.forms, range(len(sentence))
    words, word_of_token, last = [], [], 0
    for at, form in enumerate(sentence.forms):
        if at >= last:
            words.append(ranges[at][1] if at in ranges else form)
            last = int(ranges[at][0].partition("-")[2][:9]) if at in ranges else 0
        word_of_token.append(len(words) - 1)
    return words, word_of_token
