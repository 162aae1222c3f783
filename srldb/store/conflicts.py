"""Comparing corrections to an earlier revision with what has changed in the corpus since."""

from collections.abc import Iterable

from .._util.errors import ConflictError
from .._util.plurals import count_of
from ..corpus.identity import Identity, matched
from ..corpus.provenance import CHECKED
from ..corpus.sentence import Sentence
from ..formats.labels import AnySpelling
from . import corpora, members
from .corpora import Corpus
from .session import Session
from .versions import new_version


def out_of_date(
    session: Session,
    base: Corpus,
    newest: Corpus,
    given: Iterable[tuple[int | None, Sentence]],
    spelling: AnySpelling | None,
    *,
    checked: bool,
) -> set[int]:
    """Return the positions of the given sentences that are unedited, while the corpus changed or removed them.

    Each sentence comes with its number in `newest`, if it has one. Raise an error if such a sentence was edited or is
    to be `checked`, unless the edit only overrules a model or is there already.
    """
    current = _only_in(session, newest, base)
    earlier = {each.uid: each for each in _only_in(session, base, newest).values()}
    affected = {at: (number, each) for at, (number, each) in enumerate(given) if number is None or number in current}
    changed_uids = {each.uid for each in current.values()}
    removed = [each for uid, each in earlier.items() if uid not in changed_uids]
    among_removed = matched(list(map(Identity.of, removed)), [Identity.of(each) for _, each in affected.values()])

    def differs(version: Sentence | None, sentence: Sentence) -> bool:
        return not version or new_version(version, sentence, spelling, mark_checked=False) is not version

    unedited, conflicts = set(), []
    for (at, (number, sentence)), removed_at in zip(affected.items(), among_removed, strict=True):
        if number:
            now = current[number]
            uid, overrules_person = now.uid, now.provenance == CHECKED and differs(now, sentence)
        elif removed_at is not None:
            uid, overrules_person = removed[removed_at].uid, True
        else:
            continue  # a new sentence
        is_edited = differs(earlier.get(uid), sentence)
        if checked or (is_edited and overrules_person):
            conflicts.append(str(uid))
        elif not is_edited:
            unedited.add(at)
    if conflicts:
        raise ConflictError(
            f"{count_of(len(conflicts), 'sentence')} of '{newest.name}' changed after revision {base.revision}, on "
            f"which these corrections are based, so none was stored. `srldb corpus diff {base.reference} "
            f"{newest.name}` shows the changes. To overrule them, import your corrections with --based-on "
            f"{newest.revision}, which also undoes the other changes to the sentences that you give.",
            conflicts,
        )
    return unedited


def _only_in(session: Session, corpus: Corpus, other: Corpus) -> dict[int, Sentence]:
    return corpora.by_number(session, corpus, (each.sentence for each in members.only_in(session, corpus.id, other.id)))
