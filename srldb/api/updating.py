"""Correcting some sentences of a stored corpus."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from .._util.errors import ConflictError, SrldbError
from .._util.plurals import count_of
from ..corpus import edits
from ..corpus.changes import changes
from ..corpus.identity import AmbiguousError, Identity, matched
from ..corpus.provenance import CHECKED
from ..corpus.rules import is_bracketed
from ..corpus.sentence import Sentence
from ..corpus.spans import with_phrases
from ..formats.labels import AnySpelling, spelling_of
from ..store import corpora, members, revisions, statistics
from ..store.corpora import Corpus
from ..store.edits import undone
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
            numbers = _numbers(session, old, given)
            stored = corpora.by_number(session, old, [1, *filter(None, numbers)])
            spelling = spelling_of(statistics.labels(session, old))
            found = {number: each for number, each in zip(numbers, given, strict=True) if number}
            kept = {number for number in found if keep_checked and stored[number].provenance == CHECKED}
            if based_on not in (None, old.revision):
                base = corpora.get(session, f"{old.history}:{based_on}")
                kept |= _out_of_date(session, base, old, found, spelling, checked=checked)
        olds = [stored[number] if number else None for number in numbers]
        news = [each if number else as_addition(each, stored[1]) for number, each in zip(numbers, given, strict=True)]
        versions = [
            (number, old_version, new_version(old_version, sentence, spelling, mark_checked=checked))
            for number, old_version, sentence in zip(numbers, olds, news, strict=True)
            if number not in kept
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
    if not keep_checked:
        results = stored | {number: now for number, _, now in versions if number}
        _warn_of_no_labels(
            [(each, results[at]) for at, each in found.items() if stored[at].predicates and at not in kept]
        )
        _warn_of_additions([each for number, each in zip(numbers, given, strict=True) if not number and found])
    if replaced and based_on is None and not keep_checked:
        # With `checked`, a person has read the earlier labels, and may well prefer them to a model's.
        at_risk = {at for at, was, _ in versions if at and was and (was.provenance == CHECKED or not checked)}
        _warn_of_old_export(workspace, corpus, at_risk)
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


def _warn_of_no_labels(pairs: Sequence[tuple[Sentence, Sentence]]) -> None:
    """Warn of given sentences that lack the labels altogether. Each is paired with what the corpus has now."""
    outcomes = {True: "so the corpus keeps its own", False: "and so became unlabelled"}
    for is_kept, outcome in outcomes.items():
        if bare := [
            given
            for given, now in pairs
            if not given.annotated and (bool(now.predicates) if is_kept else not now.annotated)
        ]:
            log.warning(
                "%s: %s had no labels at all, %s. To say that a sentence has no predicate, write _ in its sense "
                'column, or "predicates": [] in jsonl.',
                *(bare[0].place, count_of(len(bare), "sentence"), outcome),
            )


def _warn_of_additions(added: Sequence[Sentence]) -> None:
    if unnamed := [each for each in added if not (each.uid or each.sent_id)]:
        log.warning(
            "%s: added %s without a sent_id whose words the corpus does not have. If you corrected the words, the "
            "corpus now has both versions: revert it, and import the whole corrected file with --replace.",
            unnamed[0].place,
            count_of(len(unnamed), "sentence"),
        )


def _warn_of_old_export(workspace: Workspace, corpus: Corpus, numbers: set[int]) -> None:
    """Warn where labels went back to earlier ones, since that is what a file exported before other changes does."""
    if not numbers or corpus.revision < 3:
        return
    with workspace.database.patient().reading() as session:
        earlier = [each for each in undone(session, corpus) if each[0] in numbers]
    if earlier:
        number, revision = min(earlier, key=lambda each: each[1])
        log.warning(
            "This undid later changes to %s: sentence %d has the labels of %s:%d again. If the file was exported "
            "before those changes, run `srldb corpus revert %s:%d`, and import it with --based-on and the revision "
            "that was exported, which applies only its edits.",
            *(count_of(len(earlier), "sentence"), number, corpus.history, revision),
            *(corpus.history, corpus.revision - 1),
        )


def _numbers(session: Session, corpus: Corpus, given: Sequence[Sentence]) -> list[int | None]:
    """Return the number of the stored sentence that each given one corrects, or None for a new one."""
    identities, wanted = corpora.identities(session, corpus), list(map(Identity.of, given))
    positions = _positions(corpus, identities, wanted, given)
    if any(at is None and _has_no_id(each, corpus) for at, each in zip(positions, given, strict=True)):
        # Those found so far are named by their uid, so that they keep their places.
        texts = corpora.tokenized_texts(session, corpus)
        by_words = [
            Identity(each.uid, None, text.replace("_", " ")) for each, text in zip(identities, texts, strict=True)
        ]
        wanted = [
            by_words[at]
            if at is not None
            else Identity(None, None, " ".join(each.forms).replace("_", " "))
            if _has_no_id(each, corpus)
            else identity
            for at, each, identity in zip(positions, given, wanted, strict=True)
        ]
        positions = _positions(corpus, by_words, wanted, given)
    # A second version of a sentence must not be added as a new one.
    named = {identities[at].sent_id: at for at in positions if at is not None}
    for sentence, identity, at in zip(given, wanted, positions, strict=True):
        if at is None and identity.sent_id and identity.sent_id in named:
            raise SrldbError(
                f"{sentence.place}: it is not the only correction of sentence {named[identity.sent_id] + 1} of "
                f"'{corpus.name}', which has the sent_id '{identity.sent_id}'. Give a new sentence an id of its own."
            )
    return [None if at is None else at + 1 for at in positions]


def _has_no_id(sentence: Sentence, corpus: Corpus) -> bool:
    """A conversion to brackets cannot keep most ids, and the sent_id that its columns imply is not the corpus's."""
    is_converted = is_bracketed(sentence.layout) and not is_bracketed(corpus.layout)
    return not sentence.uid and (is_converted or not sentence.sent_id)


def _positions(
    corpus: Corpus, stored: Sequence[Identity], wanted: Sequence[Identity], given: Sequence[Sentence]
) -> list[int | None]:
    try:
        return matched(stored, wanted, strict=True)
    except AmbiguousError as error:
        sent_id, numbers = wanted[error.at].sent_id, ", ".join(str(at + 1) for at in error.candidates[:5])
        if len(error.candidates) == 1:
            cause = f"it is not the only correction of sentence {numbers} of '{corpus.name}'. Keep one of them"
        else:
            shared = f"the sent_id '{sent_id}'" if sent_id else "these words"
            cause = (
                f"it could be any of the sentences {numbers} of '{corpus.name}', which have {shared}. Give all of "
                "them in their order, or correct them in jsonl or brat, which carry each sentence's uid"
            )
        raise SrldbError(f"{given[error.at].place}: {cause}.") from None


def _out_of_date(
    session: Session,
    base: Corpus,
    newest: Corpus,
    given: Mapping[int, Sentence],
    spelling: AnySpelling | None,
    *,
    checked: bool,
) -> set[int]:
    """Return the numbers of the given sentences that changed in the corpus since `base`, and were not edited.

    Raise an error if any was edited or is to be `checked`, unless an edit only overrules a model or is there already.
    """
    changed = [each for each in members.only_in(session, newest.id, base.id) if each.sentence in given]
    earlier = corpora.by_number(session, base, (each.sentence for each in members.only_in(session, base.id, newest.id)))
    by_uid = {each.uid: each for each in earlier.values()}
    current = corpora.by_number(session, newest, (each.sentence for each in changed))

    def is_edit_of(version: Sentence | None, number: int) -> bool:
        return not version or new_version(version, given[number], spelling, mark_checked=False) is not version

    unedited = {each.sentence for each in changed if not is_edit_of(by_uid.get(each.uid), each.sentence)}
    if uids := [
        uid
        for number, _, uid, provenance in changed
        if checked or (provenance == CHECKED and number not in unedited and is_edit_of(current[number], number))
    ]:
        raise ConflictError(
            f"{count_of(len(uids), 'sentence')} of '{newest.name}' changed after revision {base.revision}, on which "
            f"these corrections are based, so none was stored. `srldb corpus diff {base.reference} {newest.name}` "
            "shows the changes.",
            uids,
        )
    return unedited
