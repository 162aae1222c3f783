"""Pairing the sentences of a bracket file with those of a file that has their trees."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ..corpus.rules import MASK
from ..corpus.sentence import sent_id_in
from .blocks import Block
from .conll2012 import PROPBANK, sent_id_of
from .layout import Layout, words_of

_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


class Key(NamedTuple):
    """What identifies a sentence in another file."""

    sent_id: str | None
    words: tuple[str, ...]

    @classmethod
    def of(cls, block: Block, layout: Layout) -> "Key":
        sent_id = sent_id_in(block.comments) or (sent_id_of(block.rows[0]) if layout is PROPBANK else None)
        return cls.of_words(sent_id, words_of(block, layout))

    @classmethod
    def of_words(cls, sent_id: str | None, words: Sequence[str]) -> "Key":
        return cls(sent_id, tuple(_ESCAPES.get(word, word).replace(" ", "_") for word in words))

    @property
    def is_masked(self) -> bool:
        return set(self.words) in ({MASK}, {"_"})

    def fits(self, tree: "Key") -> bool:
        return len(self.words) == len(tree.words) if self.is_masked else self.words == tree.words


def paired(brackets: Sequence[Key], trees: Sequence[Key]) -> dict[int, int]:
    """Map the index of each bracket sentence that has a partner to the index of that partner.

    Sentences with the same id are paired first, and the others by their words: in order as far as possible, so that a
    repeated sentence finds its own partner. Sentences that have neither ids nor words are paired by position, provided
    that both files have sentences of the same lengths throughout.
    """
    if all(each.is_masked and not each.sent_id for each in brackets):
        lines_up = len(brackets) == len(trees) and all(map(Key.fits, brackets, trees))
        return {at: at for at in range(len(brackets))} if lines_up else {}
    by_id = {each.sent_id: at for at, each in enumerate(trees) if each.sent_id}
    pairs = {
        at: by_id.pop(each.sent_id)
        for at, each in enumerate(brackets)
        if each.sent_id and each.sent_id in by_id and each.fits(trees[by_id[each.sent_id]])
    }
    left, right = _unpaired(brackets, pairs), _unpaired(trees, pairs.values())
    words = [brackets[at].words for at in left], [trees[at].words for at in right]
    for start, other, size in SequenceMatcher(None, *words, autojunk=False).get_matching_blocks():
        pairs.update(zip(left[start : start + size], right[other : other + size], strict=True))
    # What is left may be in another order, as when there is a bracket file for each document.
    by_words: dict[tuple[str, ...], list[int]] = {}
    for at in reversed(_unpaired(trees, pairs.values())):
        by_words.setdefault(trees[at].words, []).append(at)
    return pairs | {at: same.pop() for at in _unpaired(brackets, pairs) if (same := by_words.get(brackets[at].words))}


def _unpaired(keys: Sequence[Key], taken: Iterable[int]) -> list[int]:
    return sorted(set(range(len(keys))).difference(taken))
