"""Writing corpora. Every change is a new revision, and the earlier ones stay until they are removed."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain, count
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from .._util.errors import SrldbError
from ..corpus.identity import Identity, first_uid, made_unique, matched
from ..corpus.provenance import ProvenanceCounts, model_of
from . import corpora, drafts, edits, entries, instances, members, runs, tables
from .corpora import Corpus
from .notes import Note, default_author
from .session import Session, now
from .staging import Staged, converted


def taken(name: str) -> SrldbError:
    return SrldbError(
        f"The corpus '{name}' exists with other content. Use --replace or another name (`import` can also --append "
        "or --update)."
    )


def put(
    session: Session, name: str, staged: Staged, note: Note, *, language: str | None = None, replace: bool = False
) -> tuple[Corpus, bool]:
    """Store the whole content of a corpus, and return its record and whether anything changed."""
    corpora.check_name(name)
    old, provenance = corpora.find(session, name), staged.column("sentences", "provenance")
    if old and old.fingerprint == staged.fingerprint:
        state = corpora.provenance(session, old), corpora.annotated(session, old).tolist()
        if not replace or state == (provenance, staged.column("sentences", "annotated")):
            return set_language(session, old, language), language not in (None, old.language)
    elif old and not replace:
        raise taken(name)
    if old:
        entries.add_missing_contents(session, old)
    uids = _uids(staged, corpora.identities(session, old) if old else [])
    columns = [range(1, staged.size + 1), entries.add(session, name, staged), uids, provenance]
    form = {
        "language": language or (old.language if old else None),
        "format": staged.layout.format,
        "layout": staged.layout.name,
        "parser": staged.parser.name if staged.parser else None,
        "parser_version": staged.parser.version if staged.parser else None,
    }
    corpus = _commit(session, name, pa.table(columns, schema=members.SCHEMA), staged.fingerprint, form, note)
    if old:
        instances.drop_unneeded(session)
    return corpus, True


def _uids(staged: Staged, old: Sequence[Identity]) -> list[str]:
    """Return the uid of each sentence: its own, or that of the sentence that it replaces, or a new one."""
    new = list(map(Identity, *(staged.column("sentences", name) for name in Identity._fields)))
    pairs = zip(new, matched(old, new), strict=True)
    kept = [each.uid or (None if at is None else old[at].uid) for each, at in pairs]
    lasting = made_unique(uid for uid in kept if uid)
    fresh = iter(made_unique((first_uid(*each[1:]) for each, uid in zip(new, kept, strict=True) if not uid), lasting))
    remaining = iter(lasting)
    return [next(remaining if uid else fresh) for uid in kept]


def patch(session: Session, old: Corpus, staged: Staged, numbers: Sequence[int | None], note: Note) -> Corpus:
    """Put each staged sentence in the place of the one with its number, or at the end if that is None.

    `old` must be the newest revision, and the sentences must have been staged `like` one of its own.
    """
    if staged.layout.name != old.layout:  # the first labels of a plain CoNLL-U corpus give all its sentences columns
        return put(session, old.history, _widened(session, old, staged, numbers), note, replace=True)[0]
    entries.add_missing_contents(session, old)
    before = members.of(session, old.id)
    after = before.to_pydict()
    stored = zip(numbers, entries.add(session, old.history, staged).tolist(), strict=True)
    known = zip(*(staged.column("sentences", name) for name in ("provenance", *Identity._fields)), strict=True)
    added = []
    for (number, entry), (provenance, uid, sent_id, text) in zip(stored, known, strict=True):
        if number:
            after["entry"][number - 1], after["provenance"][number - 1] = entry, provenance
        else:
            after["entry"].append(entry)
            after["provenance"].append(provenance)
            added.append(uid or first_uid(sent_id, text))
    after["uid"] += made_unique(added, after["uid"])
    after["sentence"] = range(1, len(after["uid"]) + 1)
    if (changed := pa.table(after, schema=members.SCHEMA)).equals(before):
        return old
    return _commit(session, old.history, changed, entries.fingerprint(session, after["entry"]), _form_of(old), note)


def _widened(session: Session, old: Corpus, staged: Staged, numbers: Sequence[int | None]) -> Staged:
    """Stage the whole patched corpus, in the layout of the staged sentences."""
    given = list(zip(numbers, staged.reread(), strict=True))
    in_place = dict(given)
    kept = (
        replace(in_place[number], uid=each.uid) if number in in_place else each
        for number, each in enumerate(corpora.sentences(session, old), 1)
    )
    widened = (each if each.layout == staged.layout.name else converted(each, staged.layout) for each in kept)
    return Staged.of(chain(widened, (sentence for number, sentence in given if not number)))


def revert(session: Session, target: Corpus, note: Note) -> Corpus:
    """Make a new revision with the content of an earlier one, unless the newest has that content already."""
    newest, wanted = corpora.find(session, target.history), members.of(session, target.id)
    if newest and members.of(session, newest.id).equals(wanted):
        return newest
    entries.add_missing_contents(session, target)
    form = _form_of(target) | {"language": (newest or target).language}
    return _commit(session, target.history, wanted, target.fingerprint, form, note)


def _form_of(corpus: Corpus) -> dict[str, Any]:
    return {name: getattr(corpus, name) for name in ("language", "format", "layout", "parser", "parser_version")}


def _commit(
    session: Session, name: str, content: pa.Table, fingerprint: str, form: Mapping[str, Any], note: Note
) -> Corpus:
    """Store the next revision, with `content` as its members."""
    previous = next(reversed(corpora.revisions(session, name)), None)
    revision = previous.revision + 1 if previous else 1
    if previous:
        _update(session, previous, name=previous.reference, superseded=True)
    members.put(session, name, revision, content)
    corpus = Corpus(
        id=session.next_number("corpus"),
        name=name,
        history=name,
        revision=revision,
        fingerprint=fingerprint,
        superseded=False,
        created_at=now(),
        author=note.author or default_author(),
        message=note.message,
        **form,
        **summary(session, content),
    )
    session.insert(tables.corpora, **asdict(corpus))
    if previous:
        edits.record(session, previous, corpus)
    return corpus


def summary(session: Session, content: pa.Table) -> dict[str, Any]:
    """Return the fields of a corpus's record that follow from its members."""
    query = """FROM (
        SELECT count(*) AS tokens, count(head) = count(*) AS has_gold_layer,
            count(phead) = count(*) AS has_predicted_layer
        FROM stored_entry_tokens JOIN content USING (entry)
    ), (
        SELECT count(*) AS predicates, count(sense) > 0 AS has_senses
        FROM stored_entry_predicates JOIN content USING (entry)
    ), (SELECT count(*) AS arguments FROM stored_entry_arguments JOIN content USING (entry))"""
    session.duckdb.register("content", content)
    (counts,) = session.arrow(query).to_pylist()
    session.duckdb.unregister("content")
    provenance = content["provenance"].to_pylist()
    checked, model_labelled, _ = ProvenanceCounts.of(provenance)
    labelled_by = next(filter(None, map(model_of, reversed(provenance))), None)
    return dict(counts, sentences=len(content), checked=checked, model_labelled=model_labelled, labelled_by=labelled_by)


def set_language(session: Session, corpus: Corpus, language: str | None) -> Corpus:
    """Record the language, if one is given. It is no part of the content, so this makes no revision."""
    if language in (None, corpus.language):
        return corpus
    _update(session, corpus, language=language)
    return replace(corpus, language=language)


def _update(session: Session, corpus: Corpus, **values: object) -> None:
    session.connection.execute(tables.corpora.update().where(tables.corpora.c.id == corpus.id).values(values))


def with_content(session: Session, staged: Staged, name: str, note: Note) -> Corpus:
    """Return the corpus with this content. If there is none, store it as `name` or the first unused name-N."""
    stored = sorted(corpora.all_corpora(session), key=lambda corpus: (corpus.superseded, corpus.id))
    if same := [corpus for corpus in stored if corpus.fingerprint == staged.fingerprint]:
        return same[0]
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return put(session, next(each for each in names if not corpora.find(session, each)), staged, note)[0]


def remove(session: Session, name: str, *, force: bool) -> None:
    """Remove a corpus with its history, or one earlier revision.

    Without `force`, no run loses its corpus, and a revision that a model was trained on goes only with its history.
    """
    corpus = corpora.get(session, name)
    doomed = {corpus.id}
    if name == corpus.history:
        drafts.release(session, name, force=force)
        scored = set() if force else set(session.column(sa.select(tables.runs.c.corpus_id)))
        doomed |= {each.id for each in corpora.revisions(session, name)} - scored
    elif not corpus.superseded:
        raise SrldbError(
            f"{name} is the newest revision, which cannot be removed alone. `srldb corpus revert` goes back to an "
            f"earlier one, and removing '{corpus.history}' removes them all."
        )
    elif not force and (trained := _models_trained_on(session, corpus)):
        raise SrldbError(
            f"The revision {name} is training data of {', '.join(trained)}. Use --force to remove it anyway, along "
            "with any runs that scored it. The models stay."
        )
    runs.release(session, tables.runs.c.corpus_id.in_(doomed), f"The corpus '{name}'", force=force)
    session.delete(tables.corpora, tables.corpora.c.id.in_(doomed))
    session.delete(tables.edits, tables.edits.c.corpus_id.in_(doomed))
    session.delete(tables.model_corpora, tables.model_corpora.c.corpus_id.in_(doomed))
    members.drop_unneeded(session)
    instances.drop_unneeded(session)


def _models_trained_on(session: Session, corpus: Corpus) -> list[str]:
    query = """SELECT concat(name, ':', version) AS model FROM stored_models
        WHERE id IN (SELECT model_id FROM stored_model_corpora WHERE corpus_id = ?) ORDER BY id"""
    return list(session.arrow(query, corpus.id)["model"].to_pylist())
