"""Correcting some sentences of a stored corpus."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from .._util.errors import ConflictError, SrldbError
from .._util.plurals import count_of
from ..corpus import edits
from ..corpus.changes import changes
from ..corpus.identity import AmbiguousError, Identity, matched
from ..corpus.provenance import CHECKED
from ..corpus.sentence import Sentence
from ..corpus.spans import with_phrases
from ..formats.labels import spelling_of
from ..store import corpora, members, revisions, statistics
from ..store.corpora import Corpus
from ..store.revisions import Note
from ..store.session import Session
from ..store.staging import Staged
from ..store.versions import as_addition, new_version
from .workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Updated(Corpus):
    """The corpus's record after an update, with what became of the sentences that were given."""

    changed: int
    added: int
    marked_checked: int  # without a change to their content
    unchanged: int

    def report(self) -> None:
        if not self.changed + self.added + self.marked_checked:
            log.info("The corpus '%s' has this content already, so nothing changed.", self.name)
            return
        counts = {"changed": self.changed, "added": self.added, "marked as checked": self.marked_checked}
        done = [f"{count_of(count, 'sentence')} {verb}" for verb, count in counts.items() if count]
        log.info(
            "Stored %s: %s.", self.reference, ", ".join(done + [f"{self.unchanged:,} unchanged"] * (self.unchanged > 0))
        )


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
    given = list(map(edits.checked, sentences))
    while True:
        with workspace.database.reading() as session:
            old = corpora.get(session, record.history)
            numbers = _numbers(old, corpora.identities(session, old), given)
            if based_on not in (None, old.revision):
                _require_no_conflict(session, corpora.get(session, f"{old.history}:{based_on}"), old, numbers)
            stored = corpora.by_number(session, old, [1, *filter(None, numbers)])
            spelling = spelling_of(statistics.labels(session, old))
        olds = [stored[number] if number else None for number in numbers]
        news = [each if number else as_addition(each, stored[1]) for number, each in zip(numbers, given, strict=True)]
        versions = [
            (number, old_version, new_version(old_version, sentence, spelling, mark_checked=checked))
            for number, old_version, sentence in zip(numbers, olds, news, strict=True)
            if not (keep_checked and old_version and old_version.provenance == CHECKED)
        ]
        versions = [(number, was, now) for number, was, now in versions if now is not was]
        staged = Staged.of([now for _, _, now in versions], like=stored[1]) if versions else None
        if not staged and language in (None, old.language):
            corpus = old
            break
        with workspace.database.writing() as session:
            if corpora.find(session, old.history) == old:  # otherwise it changed meanwhile, so match again
                corpus = revisions.patch(session, old, staged, [each[0] for each in versions], note) if staged else old
                corpus = revisions.set_language(session, corpus, language)
                break
    replaced = [(was, now) for _, was, now in versions if was and corpus.id != old.id]
    _warn_of_other_words(corpus, replaced)
    added = corpus.sentences - old.sentences
    marked = sum(now.provenance == CHECKED and not changes(*map(with_phrases, (was, now))) for was, now in replaced)
    changed, unchanged = len(replaced) - marked, len(given) - len(replaced) - added
    updated = Updated(**asdict(corpus), changed=changed, added=added, marked_checked=marked, unchanged=unchanged)
    updated.report()
    return updated


def _warn_of_other_words(corpus: Corpus, replaced: Sequence[tuple[Sentence, Sentence]]) -> None:
    """Warn where a sentence's text changed, since that is what two unrelated files with the same ids look like."""
    if reworded := [(was, now) for was, now in replaced if "".join(was.forms) != "".join(now.forms)]:
        log.warning(
            "The words of %s changed: %s was '%s'. If these are other sentences with the same ids, "
            "`srldb corpus revert %s:%d` takes the update back, and --append adds them.",
            count_of(len(reworded), "sentence"),
            reworded[0][1].place,
            reworded[0][0].text[:60],
            corpus.history,
            corpus.revision - 1,
        )


def _numbers(corpus: Corpus, identities: Sequence[Identity], given: Sequence[Sentence]) -> list[int | None]:
    """Return the number of the stored sentence that each given one corrects, or None for a new one."""
    wanted = list(map(Identity.of, given))
    try:
        positions = matched(identities, wanted, strict=True)
    except AmbiguousError as error:
        sentence, numbers = given[error.at], ", ".join(str(at + 1) for at in error.candidates[:5])
        if len(error.candidates) == 1:
            cause = f"it is not the only correction of sentence {numbers} of '{corpus.name}'. Keep one of them"
        else:
            shared = f"the sent_id '{sentence.sent_id}'" if sentence.sent_id else "these words and no sent_id"
            cause = (
                f"it could be any of the sentences {numbers} of '{corpus.name}', which have {shared}. Give all of "
                "them in their order, or correct them in jsonl or brat, which carry each sentence's uid"
            )
        raise SrldbError(f"{sentence.place}: {cause}.") from None
    # A second version of a sentence must not be added as a new one.
    named = {identities[at].sent_id: at for at in positions if at is not None}
    for sentence, identity, at in zip(given, wanted, positions, strict=True):
        if at is None and identity.sent_id and identity.sent_id in named:
            raise SrldbError(
                f"{sentence.place}: it is not the only correction of sentence {named[identity.sent_id] + 1} of "
                f"'{corpus.name}', which has the sent_id '{identity.sent_id}'. Give a new sentence an id of its own."
            )
    return [None if at is None else at + 1 for at in positions]


def _require_no_conflict(session: Session, base: Corpus, newest: Corpus, numbers: Sequence[int | None]) -> None:
    named = set(numbers)
    if uids := [each.uid for each in members.only_in(session, newest.id, base.id) if each.sentence in named]:
        raise ConflictError(
            f"{count_of(len(uids), 'sentence')} of '{newest.name}' changed after revision {base.revision}, on which "
            f"these corrections are based, so none was stored. `srldb corpus diff {base.reference} {newest.name}` "
            "shows the changes.",
            uids,
        )
