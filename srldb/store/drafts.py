"""Keeping drafts. A sentence has several if it was edited in several places at once, and then none is overwritten."""

from collections.abc import Iterable

import msgspec
import sqlalchemy as sa

from .._util.errors import SrldbError
from .._util.plurals import count_of
from ..corpus.drafts import Draft
from . import tables
from .session import Session, now

_DECODER = msgspec.json.Decoder(Draft)


def of(session: Session, history: str, uid: str | None = None) -> list[Draft]:
    """Return the drafts of a corpus, or of one of its sentences, with the oldest first."""
    query = "SELECT draft FROM stored_drafts WHERE history = ? AND uid = coalesce(?, uid) ORDER BY saved_at, rowid"
    return [_DECODER.decode(text) for (text,) in session.duckdb.execute(query, [history, uid]).fetchall()]


def add(session: Session, history: str, draft: Draft) -> None:
    text = msgspec.json.encode(draft).decode()
    session.insert(tables.drafts, history=history, id=draft.id, uid=draft.uid, draft=text, saved_at=now())


def remove(session: Session, history: str, ids: Iterable[str]) -> None:
    session.delete(tables.drafts, tables.drafts.c.history == history, tables.drafts.c.id.in_(list(ids)))


def release(session: Session, history: str, *, force: bool) -> None:
    """Delete the drafts of a corpus that is being removed. If it has any, that needs `force`."""
    is_of_corpus = tables.drafts.c.history == history
    if not force and (uids := set(session.column(sa.select(tables.drafts.c.uid).where(is_of_corpus)))):
        raise SrldbError(
            f"The corpus '{history}' has drafts of {count_of(len(uids), 'sentence')}. Commit or discard them in "
            "`srldb workbench`, or give --force to remove them too."
        )
    session.delete(tables.drafts, is_of_corpus)
