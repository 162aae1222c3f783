"""Saving drafts, finding what committing them would change, and committing them as one revision."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from .._util.errors import ConflictError, SrldbError
from .._util.plurals import count_of
from ..corpus import edits
from ..corpus.changes import Change, label_changes
from ..corpus.drafts import Draft
from ..corpus.sentence import Sentence
from ..corpus.spans import with_phrases
from ..formats.labels import AnySpelling
from ..formats.lines import layout_for
from ..store import corpora, drafts, members, statistics
from ..store.corpora import Corpus
from ..store.notes import Note
from ..store.session import Session
from ..store.staging import converted
from ..store.versions import new_version
from .update_report import Updated
from .updating import update
from .workspace import Workspace


@dataclass(frozen=True)
class Drafted:
    """A sentence with its drafts. `number` and `stored` are None if the corpus no longer has it."""

    uid: str
    number: int | None
    stored: Sentence | None
    drafts: list[Draft]
    changes: list[Change] = field(default_factory=list)  # what a commit would change
    problem: str | None = None  # why the corpus cannot hold these labels

    @property
    def has_conflict(self) -> bool:
        """Whether a person has to choose between several drafts, or between a draft and a later change."""
        if self.stored is None:
            return bool(self.drafts)
        return len(self.drafts) > 1 or any(each.is_outdated_by(self.stored) for each in self.drafts)


def save(workspace: Workspace, name: str, draft: Draft, replaces: Collection[str]) -> Drafted:
    with workspace.database.writing() as session:
        corpus = _newest(session, name)
        (found,) = _drafted(session, corpus, {draft.uid: drafts.of(session, corpus.history, draft.uid)})
        obsolete = {each.id for each in found.drafts if each.id in replaces or each.id == draft.id}
        for each in found.drafts:
            if each.id not in obsolete and each.has_labels_of(draft):  # two tabs agree, which is no conflict
                obsolete.add(each.id)
                draft = replace(draft, checked=draft.checked or each.checked)
        drafts.remove(session, corpus.history, obsolete)
        kept = [each for each in found.drafts if each.id not in obsolete]
        if found.stored is None or draft.changes(found.stored):
            drafts.add(session, corpus.history, draft)
            kept.append(draft)
    return _with_changes(replace(found, drafts=kept), None)


def review(workspace: Workspace, name: str) -> list[Drafted]:
    with workspace.database.reading() as session:
        return _reviewed(session, _newest(session, name))


def discard(workspace: Workspace, name: str, ids: Iterable[str]) -> None:
    with workspace.database.writing() as session:
        drafts.remove(session, _newest(session, name).history, ids)


def commit(workspace: Workspace, name: str, ids: Collection[str] | None, note: Note) -> Updated:
    with workspace.database.reading() as session:
        corpus = _newest(session, name)
        chosen = [each for each in _reviewed(session, corpus) if ids is None or any(d.id in ids for d in each.drafts)]
    if ids is not None and set(ids) - {draft.id for each in chosen for draft in each.drafts}:
        raise ConflictError("Some of these drafts were edited, committed or discarded meanwhile, so none was stored.")
    if not chosen:
        raise SrldbError(f"There is no draft of '{corpus.name}' to commit.")
    if uids := [each.uid for each in chosen if each.has_conflict]:
        raise ConflictError(
            f"Nothing was stored, because {count_of(len(uids), 'sentence')} also changed elsewhere. Choose a version "
            "of each in the workbench.",
            uids,
        )
    corrections = [each.drafts[0].as_correction() for each in chosen]
    note = note.or_else(f"Check {count_of(len(chosen), 'sentence')} in the workbench")
    updated = update(workspace, corpus.history, corrections, note, checked=True, based_on=corpus.revision)
    with workspace.database.patient().writing() as session:
        drafts.remove(session, corpus.history, (each.drafts[0].id for each in chosen))
    return updated


def _newest(session: Session, name: str) -> Corpus:
    if (corpus := corpora.get(session, name)).superseded:
        raise SrldbError(f"{name} is an earlier revision, which cannot change. Edit '{corpus.history}'.")
    return corpus


def _reviewed(session: Session, corpus: Corpus) -> list[Drafted]:
    by_uid = defaultdict[str, list[Draft]](list)
    for draft in drafts.of(session, corpus.history):
        by_uid[draft.uid].append(draft)
    if not by_uid:
        return []
    spelling = statistics.spelling(session, corpus)
    found = (_with_changes(each, spelling) for each in _drafted(session, corpus, by_uid))
    return sorted(found, key=lambda each: each.number or 0)


def _drafted(session: Session, corpus: Corpus, by_uid: dict[str, list[Draft]]) -> Sequence[Drafted]:
    query = f"SELECT uid, sentence FROM {members.rows('sentences', corpus.id)} WHERE uid IN (SELECT unnest(?))"
    numbers = dict(session.duckdb.execute(query, [list(by_uid)]).fetchall())
    stored = corpora.by_number(session, corpus, numbers.values())
    return [Drafted(uid, numbers.get(uid), stored.get(numbers.get(uid, 0)), each) for uid, each in by_uid.items()]


def _with_changes(drafted: Drafted, spelling: AnySpelling | None) -> Drafted:
    """Compare the stored sentence with the corrected one as the corpus's format would hold it."""
    if drafted.stored is None or not drafted.drafts or drafted.has_conflict:
        return drafted
    try:
        correction = edits.checked(drafted.drafts[0].as_correction())
        new = new_version(drafted.stored, correction, spelling, mark_checked=True)
        written = converted(new, layout_for(new))
    except SrldbError as error:
        return replace(drafted, problem=str(error))
    return replace(drafted, changes=label_changes(with_phrases(drafted.stored), with_phrases(written)))
