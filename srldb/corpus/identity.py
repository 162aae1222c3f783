"""Telling which sentences of two corpora are the same, and giving each sentence a uid."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

from .._util.errors import SrldbError
from .sentence import Sentence


class Identity(NamedTuple):
    uid: str | None
    sent_id: str | None
    text: str

    @classmethod
    def of(cls, sentence: Sentence) -> "Identity":
        return cls(sentence.uid, sentence.sent_id, sentence.text)


class AmbiguousError(SrldbError):
    """The sentence at position `at` of the new ones fits each of the old ones at the positions `candidates`."""

    def __init__(self, at: int, candidates: Sequence[int]) -> None:
        super().__init__(at, candidates)
        self.at, self.candidates = at, candidates


# From the surest to the least sure. A key of None matches nothing.
_KEYS: list[Callable[[Identity], Hashable]] = [
    lambda each: each.uid,
    lambda each: (each.sent_id, each.text),
    lambda each: each.sent_id,
]


def matched(old: Sequence[Identity], new: Sequence[Identity], *, strict: bool = False) -> list[int | None]:
    """Return the position among `old` of each new sentence, or None if it is not there.

    Sentences match by uid, or else by sent_id. Those without a sent_id match by their text. Sentences that look alike
    are paired in order. With `strict`, that is done only if both sides have equally many; otherwise it is an error.
    """
    found: list[int | None] = [None] * len(new)
    for key in _KEYS:
        waiting = _grouped((key(each), at) for at, each in enumerate(new) if found[at] is None)
        if not waiting:
            continue
        taken = set(found)
        free = _grouped(
            (value, at) for at, each in enumerate(old) if (value := key(each)) in waiting and at not in taken
        )
        for value, candidates in free.items():
            if strict and len(candidates) != len(waiting[value]):
                raise AmbiguousError(waiting[value][-1], candidates)
            for at, position in zip(waiting[value], candidates, strict=False):
                found[at] = position
    return found


def _grouped(keyed: Iterable[tuple[Hashable, int]]) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for key, at in keyed:
        if key is not None:
            groups.setdefault(key, []).append(at)
    return groups


def first_uid(sent_id: str | None, text: str) -> str:
    """Return the uid for a new sentence. It is a hash, so that the same file gives the same uids in every store."""
    return "s" + hashlib.sha256(f"{sent_id or ''}\n{text}".encode()).hexdigest()[:15]


def made_unique(uids: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Return the uids with -2, -3 and so on added to each that is `taken` or repeats an earlier one."""
    wanted, used = list(uids), set(taken)
    reserved, last = set(wanted), dict[str, int]()
    for at, uid in enumerate(wanted):
        if uid in used:
            numbers = count(last.get(uid, 1) + 1)
            last[uid] = next(n for n in numbers if f"{uid}-{n}" not in used and f"{uid}-{n}" not in reserved)
            wanted[at] = f"{uid}-{last[uid]}"
        used.add(wanted[at])
    return wanted
