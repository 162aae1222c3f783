"""The revisions of a corpus: listing them, comparing two, and going back to one."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Any

from .._util.errors import SrldbError
from ..store import corpora, edits, query, revisions
from ..store.corpora import Corpus
from ..store.edits import Edit
from ..store.notes import Note
from ..store.query import Result
from .workspace import Workspace

log = logging.getLogger(__name__)

_HISTORY = """
SELECT r.*, coalesce(e.sentences, 0) AS edited_sentences,
    (
        SELECT coalesce(list(run ORDER BY run), []) FROM runs
        WHERE runs.revision = r.revision AND runs.corpus IN (r.corpus, concat(r.corpus, ':', r.revision))
    ) AS runs,
    (
        SELECT coalesce(list(concat(model, ':', version) ORDER BY model, version), [])
        FROM (SELECT DISTINCT model, version, corpus, revision FROM model_corpora) AS m
        WHERE m.corpus = r.corpus AND m.revision = r.revision
    ) AS models
FROM revisions AS r
LEFT JOIN (SELECT corpus, revision, count(DISTINCT uid) AS sentences FROM edits GROUP BY ALL) AS e
    USING (corpus, revision)
WHERE r.corpus = ? ORDER BY r.revision
"""


@dataclass(frozen=True)
class Diff:
    """The edits that lead from one corpus or revision to another."""

    before: str
    after: str
    edits: list[Edit]

    def as_dict(self) -> dict[str, Any]:
        return {
            "before": self.before,
            "after": self.after,
            "sentences": len({edit.uid for edit in self.edits}),
            "counts": dict(Counter(edit.kind for edit in self.edits).most_common()),
            "edits": [edit._asdict() for edit in self.edits],
        }


def history(workspace: Workspace, corpus: str | None) -> Result:
    with workspace.database.reading() as session:
        return query.run(session, _HISTORY, [corpora.get(session, corpus).history])


def diff(workspace: Workspace, first: str, second: str | None) -> Diff:
    with workspace.database.reading() as session:
        old = corpora.get(session, first)
        if second is not None:
            new = corpora.get(session, second)
        elif earlier := [each for each in corpora.revisions(session, old.history) if each.revision < old.revision]:
            old, new = earlier[-1], old
        else:
            raise SrldbError(f"There is no revision before {old.reference}. Name a second corpus to compare it with.")
        return Diff(old.reference, new.reference, list(edits.between(session, old, new)))


def revert(workspace: Workspace, reference: str, note: Note) -> Corpus:
    with workspace.database.writing() as session:
        target = corpora.get(session, reference)
        if reference == target.history:
            raise SrldbError(
                f"Name the revision to go back to, as in {reference}:1. `srldb corpus history` lists the revisions."
            )
        newest = corpora.find(session, target.history)
        corpus = revisions.revert(session, target, note.or_else(f"Revert to revision {target.revision}"))
    if corpus == newest:
        log.info("The corpus '%s' has this content already, so nothing changed.", corpus.name)
    else:
        log.info("Stored %s with the content of %s.", corpus.reference, target.reference)
    return corpus
