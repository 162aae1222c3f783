"""Which entries make up each revision of a corpus. A revision stores only the members that differ from the last one."""

from typing import NamedTuple

import pyarrow as pa

from .session import Session

# The table that holds each part of an entry.
ENTRY_PARTS = {"sentences": "stored_entries"} | {
    part: f"stored_entry_{part}" for part in ("tokens", "predicates", "arguments", "contents")
}
SCHEMA = pa.schema({"sentence": pa.int32(), "entry": pa.int64(), "uid": pa.string(), "provenance": pa.string()})

_IN_REVISION = "m.history = c.history AND m.since <= c.revision AND c.revision < coalesce(m.until, c.revision + 1)"
# The revisions that the views show: the newest of each corpus, and any that a run scored.
IS_LISTED = "(NOT c.superseded OR c.id IN (SELECT corpus_id FROM stored_runs))"


class Member(NamedTuple):
    sentence: int
    entry: int
    uid: str
    provenance: str


def joined(part: str, condition: str) -> str:
    """Return a query for a part of the entries, such as the tokens, in the revisions `c` that meet a condition."""
    own = ", m.entry, m.uid, m.provenance" if part == "sentences" else ""
    return f"""SELECT m.corpus_id, m.sentence, e.* EXCLUDE (entry){own}
        FROM {ENTRY_PARTS[part]} AS e JOIN (
            SELECT c.id AS corpus_id, m.* FROM stored_members AS m JOIN stored_corpora AS c ON {_IN_REVISION}
            WHERE {condition}
        ) AS m USING (entry)"""


def rows(part: str, corpus_id: int, numbers: list[int] | None = None) -> str:
    """Return a subquery for a part of one revision, or of its sentences with these numbers."""
    chosen = "" if numbers is None else f" AND m.sentence IN (SELECT unnest('{numbers}'::INTEGER[]))"
    return f"({joined(part, f'c.id = {corpus_id:d}{chosen}')})"


def _query(corpus_id: int) -> str:
    return f"""(SELECT m.sentence, m.entry, m.uid, m.provenance
        FROM stored_members AS m JOIN stored_corpora AS c ON {_IN_REVISION} WHERE c.id = {corpus_id:d})"""


def of(session: Session, corpus_id: int) -> pa.Table:
    return session.arrow(f"FROM {_query(corpus_id)} ORDER BY sentence").combine_chunks()


def only_in(session: Session, corpus_id: int, other_id: int) -> list[Member]:
    """Return the members of one revision that another does not have at any position."""
    query = f"FROM {_query(corpus_id)} ANTI JOIN {_query(other_id)} USING (entry, uid, provenance) ORDER BY sentence"
    return list(map(Member._make, session.duckdb.execute(query).fetchall()))


def put(session: Session, history: str, revision: int, members: pa.Table) -> None:
    """Make these the members of a revision that comes after all the stored ones."""
    session.duckdb.register("wanted", members)
    is_current = "m.history = $1 AND $2 < coalesce(m.until, $2 + 1)"
    is_same = " AND ".join(f"m.{name} = w.{name}" for name in SCHEMA.names)
    for statement in (
        f"""UPDATE stored_members AS m SET until = $2
            WHERE {is_current} AND NOT EXISTS (FROM wanted AS w WHERE {is_same})""",
        f"""INSERT INTO stored_members BY NAME SELECT *, $1 AS history, $2 AS since FROM wanted AS w
            WHERE NOT EXISTS (FROM stored_members AS m WHERE {is_current} AND {is_same}) ORDER BY sentence""",
    ):
        session.duckdb.execute(statement, [history, revision])
    session.duckdb.unregister("wanted")


def drop_unneeded(session: Session) -> None:
    """Delete the members and entries that no revision has any more."""
    session.duckdb.execute(
        f"DELETE FROM stored_members AS m WHERE NOT EXISTS (FROM stored_corpora AS c WHERE {_IN_REVISION})"
    )
    for table in ENTRY_PARTS.values():
        session.duckdb.execute(f"DELETE FROM {table} WHERE entry NOT IN (SELECT entry FROM stored_members)")
