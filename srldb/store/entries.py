"""Storing staged sentences as entries, and reusing the entries that a corpus has already."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

import numpy as np
import pyarrow as pa

from .._util.arrays import Ints, Mask
from ..corpus.columns import in_batches
from . import corpora, members, tables
from .corpora import Corpus
from .session import Session
from .staging import Staged

_INSERT_BYTES = 32_000_000  # each INSERT has a fixed cost
_MANY_ENTRIES = 30_000  # fewer, of ordinary size, need less memory than the limit on a large load


def add(session: Session, history: str, staged: Staged) -> Ints:
    """Store those of the sentences that no revision of the corpus has, and return the entry of every sentence."""
    query = """SELECT digest, entry FROM stored_entry_contents
        WHERE entry IN (SELECT entry FROM stored_members WHERE history = ?) AND digest IN (SELECT digest FROM staged)
        ORDER BY entry DESC"""
    digests = staged.column("contents", "digest")
    session.duckdb.register("staged", pa.table({"digest": digests}))
    known = dict(session.duckdb.execute(query, [history]).fetchall())
    session.duckdb.unregister("staged")
    entries = np.array([known.get(digest, 0) for digest in digests], dtype=np.int64)
    is_new = entries == 0
    if count := int(is_new.sum()):
        entries[is_new] = session.next_number("entry", count) + np.arange(count)
        with _limited_memory(session) if count > _MANY_ENTRIES else nullcontext():
            _load(session, staged, members.ENTRY_PARTS, entries, is_new)
    return entries


@contextmanager
def _limited_memory(session: Session) -> Iterator[None]:
    """Make DuckDB write new rows out instead of caching them. Each of its threads needs buffers, so it gets two.

    An error ends the session, and these settings with it.
    """
    session.duckdb.execute("SET threads = 2; SET memory_limit = '600MB'")
    yield
    session.duckdb.execute("RESET memory_limit; RESET threads")


def add_missing_contents(session: Session, corpus: Corpus) -> None:
    """Compute the contents of an upgraded corpus's entries. The migration cannot, as that takes the readers."""
    query = f"""SELECT sentence, entry FROM {members.rows("sentences", corpus.id)}
        WHERE entry NOT IN (SELECT entry FROM stored_entry_contents) ORDER BY sentence"""
    if lacking := session.arrow(query):
        staged = Staged.of(corpora.sentences(session, corpus, lacking["sentence"].to_pylist()))
        _load(session, staged, ["contents"], lacking["entry"].to_numpy(), np.ones(len(lacking), dtype=bool))


def _load(session: Session, staged: Staged, parts: Iterable[str], entries: Ints, wanted: Mask) -> None:
    for part in parts:
        table = tables.metadata.tables[members.ENTRY_PARTS[part]]
        for batch in map(pa.concat_tables, in_batches(staged.parts[part], _INSERT_BYTES, lambda each: each.nbytes)):
            at = batch["sentence"].to_numpy() - 1
            rows = batch.append_column("entry", pa.array(entries[at])).select(table.c.keys())
            session.load(table, rows if wanted[at].all() else rows.filter(wanted[at]))


def fingerprint(session: Session, entries: Sequence[int] | Ints) -> str:
    """Return the fingerprint of the corpus that has these entries, in this order."""
    session.duckdb.register("wanted", pa.table({"entry": entries, "place": np.arange(len(entries))}))
    query = "SELECT content FROM stored_entry_contents JOIN wanted USING (entry) ORDER BY place"
    digest = hashlib.sha256()
    for batch in session.duckdb.execute(query).to_arrow_reader(2_000):
        digest.update("".join(batch["content"].to_pylist()).encode())
    session.duckdb.unregister("wanted")
    return digest.hexdigest()
