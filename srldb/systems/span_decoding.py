"""Choosing the ends of a predicate's spans together, so that the spans do not overlap."""

import numpy as np

from .._util.arrays import Floats, Ints, best_of_each, offsets_of


def decode_spans(choice: Ints, word: Ints, scores: Floats, owner: Ints) -> Ints:
    """Return the first and last word of each argument, with the best total score among spans that do not overlap.

    Each `word` is a candidate for one `choice`, which is 2a for the start of argument a and 2a + 1 for its end.
    A candidate never passes another head, so only an argument's end and the next argument's start can conflict.
    """
    chosen, offsets = word[best_of_each(choice, scores)], offsets_of(np.bincount(choice))
    for argument in np.flatnonzero((owner[:-1] == owner[1:]) & (chosen[1:-1:2] >= chosen[2::2])):
        end = 2 * argument + 1
        ends, starts = (slice(offsets[each], offsets[each + 1]) for each in (end, end + 1))
        totals = np.where(word[ends, None] < word[starts], scores[ends, None] + scores[starts], -np.inf)
        row, column = np.unravel_index(totals.argmax(), totals.shape)
        chosen[end], chosen[end + 1] = word[ends][row], word[starts][column]
    return chosen.reshape(-1, 2)
