"""The differences between two stored corpora, and the record of what each revision changed."""

from collections.abc import Iterator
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
    before, after = members.only_in(session, old.id, new.id), members.only_in(session, new.id, old.id)
    old_ids = corpora.identities(session, old, [each.sentence for each in before])
    new_ids = corpora.identities(session, new, [each.sentence for each in after])
    positions = matched(old_ids, new_ids)
    pairs = [(None if at is None else before[at], now) for at, now in zip(positions, after, strict=True)]
    for start in range(0, len(pairs), _BATCH):
        batch = pairs[start : start + _BATCH]
        edited = [(was, now) for was, now in batch if was and was.entry != now.entry]
        earlier = corpora.by_number(session, old, (was.sentence for was, _ in edited))
        later = corpora.by_number(session, new, (now.sentence for _, now in edited))
        for (was, now), identity in zip(batch, new_ids[start : start + _BATCH], strict=True):
            found = [] if was else [Change("sentence_added", after=identity.text, text=identity.text)]
            if was and now.sentence in later:
                found += changes(with_phrases(earlier[was.sentence]), with_phrases(later[now.sentence]))
            if was and was.provenance != now.provenance:
                found.append(Change("provenance", before=was.provenance, after=now.provenance, text=identity.text))
            yield from (Edit.of(now.sentence, identity, change) for change in found)
    for at in sorted(set(range(len(before))).difference(positions)):
        text = old_ids[at].text
        yield Edit.of(before[at].sentence, old_ids[at], Change("sentence_removed", before=text, text=text))


def undone(session: Session, corpus: Corpus) -> list[tuple[int, int]]:
    """Return the sentences whose labels this revision took back to earlier ones, and the last revision with those."""
    query = """WITH versions AS (
        SELECT * FROM stored_members WHERE history = $1
            AND uid IN (SELECT uid FROM stored_members WHERE history = $1 AND since = $2)
    ), labels AS (
        SELECT entry, list((predicate, argument, label) ORDER BY predicate, argument, label) AS labels FROM (
            SELECT entry, predicate, argument, label FROM stored_entry_arguments
            UNION ALL SELECT entry, predicate, 0, sense FROM stored_entry_predicates
        ) WHERE entry IN (SELECT entry FROM versions) GROUP BY entry
    ), labelled AS (FROM versions LEFT JOIN labels USING (entry))
    SELECT new.sentence, max(old.until) - 1 AS revision FROM labelled AS new JOIN labelled AS old USING (uid)
    WHERE new.since = $2 AND old.until <= $2 AND old.labels IS NOT DISTINCT FROM new.labels
    GROUP BY ALL HAVING revision < $2 - 1 ORDER BY ALL"""
    return session.duckdb.execute(query, [corpus.history, corpus.revision]).fetchall()


def record(session: Session, old: Corpus, new: Corpus) -> None:
    numbered = enumerate(between(session, old, new), 1)
    while batch := [{"place": place, **edit._asdict()} for place, edit in islice(numbered, _BATCH)]:
        session.load(tables.edits, pa.Table.from_pylist(batch), corpus_id=new.id)
