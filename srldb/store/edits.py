"""The differences between two stored corpora, and the record of what each revision changed."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import pyarrow as pa

from ..corpus.changes import Change, changes
from ..corpus.identity import Identity, matched
from ..corpus.spans import with_phrases
from . import corpora, members, tables
from .corpora import Corpus
from .session import Session

_BATCH = 5_000  # sentences that are compared at a time, and edits that are stored at a time


class Edit(NamedTuple):
    """A change to one sentence. `sentence` is its number in the later corpus or, if it was removed, the earlier."""

    sentence: int
    uid: str
    sent_id: str | None
    kind: str
    predicate: int | None
    argument: int | None
    before: str | None
    after: str | None
    text: str | None

    @classmethod
    def of(cls, number: int, identity: Identity, change: Change) -> "Edit":
        return cls(number, str(identity.uid), identity.sent_id, *change)


def between(session: Session, old: Corpus, new: Corpus) -> Iterator[Edit]:
    """Yield the edits that lead from one corpus to the other, in the order of `new`, and then the removals."""
    before, after = (members.of(session, each.id).to_pydict() for each in (old, new))
    old_ids, new_ids = corpora.identities(session, old), corpora.identities(session, new)
    positions = matched(old_ids, new_ids)
    differing = [
        (position, at)
        for at, position in enumerate(positions)
        if position is None or any(before[name][position] != after[name][at] for name in ("entry", "provenance"))
    ]
    for start in range(0, len(differing), _BATCH):
        batch = differing[start : start + _BATCH]
        edited = [(was, at) for was, at in batch if was is not None and before["entry"][was] != after["entry"][at]]
        earlier = corpora.by_number(session, old, (was + 1 for was, _ in edited))
        later = corpora.by_number(session, new, (at + 1 for _, at in edited))
        for was, at in batch:
            text = new_ids[at].text
            if was is None:
                found = [Change("sentence_added", after=text, text=text)]
            else:
                is_edited = at + 1 in later
                found = changes(with_phrases(earlier[was + 1]), with_phrases(later[at + 1])) if is_edited else []
                if (first := before["provenance"][was]) != (second := after["provenance"][at]):
                    found.append(Change("provenance", before=first, after=second, text=text))
            yield from (Edit.of(at + 1, new_ids[at], change) for change in found)
    yield from _removals(old_ids, positions)


def _removals(identities: Sequence[Identity], kept: Sequence[int | None]) -> Iterator[Edit]:
    for at in sorted(set(range(len(identities))).difference(kept)):
        text = identities[at].text
        yield Edit.of(at + 1, identities[at], Change("sentence_removed", before=text, text=text))


def record(session: Session, old: Corpus, new: Corpus) -> None:
    numbered = enumerate(between(session, old, new), 1)
    while batch := [{"place": place, **edit._asdict()} for place, edit in islice(numbered, _BATCH)]:
        session.load(tables.edits, pa.Table.from_pylist(batch), corpus_id=new.id)
