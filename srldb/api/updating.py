"""Correcting some sentences of a stored corpus."""

from collections.abc import Iterable, Iterator
from itertools import chain

from .._util.errors import SrldbError
from .._util.spool import ObjectSpool
from ..corpus import edits
from ..corpus.columns import in_batches
from ..corpus.provenance import CHECKED
from ..corpus.sentence import Sentence
from ..formats.labels import spelling_of
from ..store import corpora, revisions, statistics
from ..store.conflicts import out_of_date
from ..store.corpora import Corpus
from ..store.matching import numbers_of
from ..store.notes import Note
from ..store.session import Session
from ..store.staging import Staged
from ..store.versions import as_addition, new_version
from .update_report import Updated, UpdateReport
from .workspace import Workspace


def update(
    workspace: Workspace,
    name: str,
    sentences: Iterable[Sentence],
    note: Note,
    *,
    checked: bool = False,
    based_on: int | None = None,
    language: str | None = None,
    keep_checked: bool = False,
) -> Updated:
    """Store corrections as one revision. With `keep_checked`, sentences that are checked already stay as they are."""
    if (record := workspace.corpus(name)).superseded:
        raise SrldbError(f"{name} is an earlier revision, which cannot change. Update '{record.history}'.")
    given = ObjectSpool(in_batches(map(edits.checked, sentences)))
    while True:
        with workspace.database.reading() as session:
            old = corpora.get(session, record.history)
            report = UpdateReport(len(given), checked, statistics.label_counts(session, old))
            like = corpora.sentence(session, old, 1)
            versions = _new_versions(session, old, like, given, report, based_on, checked, keep_checked)
            first = next(versions, None)
            staged = Staged.of(chain([first], versions), like) if first else None
        if new := _stored(workspace, old, staged, report.numbers, note, language):
            break
    report.warn_of_other_words(new)
    if not keep_checked:
        report.warn_of_no_labels()
        report.warn_of_additions()
        if report.new_labels and staged and new.id != old.id:
            report.warn_of_new_labels(set(staged.column("arguments", "label")))
        if based_on is None and new.id != old.id:
            report.warn_of_old_export(workspace, new)
    updated = report.result(old, new)
    updated.report()
    return updated


def _new_versions(
    session: Session,
    corpus: Corpus,
    like: Sentence,
    given: ObjectSpool[Sentence],
    report: UpdateReport,
    based_on: int | None,
    checked: bool,
    keep_checked: bool,
) -> Iterator[Sentence]:
    """Yield what to store for each given sentence that changes the corpus, and note it in the report."""
    numbers, spelling = numbers_of(session, corpus, given), spelling_of(report.old_labels)
    skipped = set[int]()
    if based_on not in (None, corpus.revision):
        base = corpora.get(session, f"{corpus.history}:{based_on}")
        skipped = out_of_date(session, base, corpus, zip(numbers, given, strict=True), spelling, checked=checked)
    remaining = (each for at, each in enumerate(zip(numbers, given, strict=True)) if at not in skipped)
    for batch in in_batches(remaining, size=lambda each: len(each[1])):
        stored = corpora.by_number(session, corpus, (number for number, _ in batch if number))
        for number, sentence in batch:
            if not number:
                new = new_version(None, as_addition(sentence, like), spelling, mark_checked=checked)
                report.note_addition(sentence, new)
                yield new
            elif not (keep_checked and stored[number].provenance == CHECKED):
                new = new_version(stored[number], sentence, spelling, mark_checked=checked)
                report.note_correction(number, sentence, stored[number], new)
                if new is not stored[number]:
                    yield new


def _stored(
    workspace: Workspace,
    old: Corpus,
    staged: Staged | None,
    numbers: list[int | None],
    note: Note,
    language: str | None,
) -> Corpus | None:
    """Return the corpus with the staged sentences in their places, or None if it has changed meanwhile."""
    if not staged and language in (None, old.language):
        return old
    with workspace.database.writing() as session:
        if corpora.find(session, old.history) != old:
            return None
        corpus = revisions.patch(session, old, staged, numbers, note) if staged else old
        return revisions.set_language(session, corpus, language)
