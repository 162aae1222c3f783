"""Adding, annotating and splitting corpora."""

import dataclasses
import logging
from collections.abc import Iterable
from dataclasses import asdict
from itertools import compress
from pathlib import Path

from .._util.errors import SrldbError, UnknownNameError
from .._util.files import PathLike
from .._util.plurals import count_of
from .._util.progress import counted
from ..corpus.edits import checked
from ..corpus.heads import with_heads_of
from ..corpus.provenance import from_model
from ..corpus.rules import LABELS_ONLY, holds_spans, is_bracketed
from ..corpus.sentence import Parser, Sentence
from ..corpus.splits import UNITS, document_draws, draws
from ..store import corpora, query, revisions, settings, statistics, views
from ..store.corpora import Corpus
from ..store.notes import Note
from ..store.session import Session
from ..store.staging import Staged
from ..text.parser import load_pipeline
from .workspace import Workspace

log = logging.getLogger(__name__)


def add(
    workspace: Workspace,
    sentences: Iterable[Sentence],
    name: str,
    *,
    language: str | None = None,
    labelled_by: str | None = None,
    replace: bool = False,
    append: bool = False,
    message: str | None = None,
    author: str | None = None,
) -> Corpus:
    if replace and append:
        raise SrldbError("Choose either --replace or --append.")
    workspace.check_can_store(name)
    if labelled_by:
        provenance = from_model(labelled_by)
        sentences = (dataclasses.replace(checked(each), provenance=provenance) for each in sentences)
    note = Note(message, author)
    if append:
        return _append(workspace, sentences, name, language, note)
    return put(workspace, Staged.of(sentences), name, note, language=language, replace=replace)


def put(workspace: Workspace, staged: Staged, name: str, note: Note, *, language: str | None, replace: bool) -> Corpus:
    with workspace.database.writing(create=True) as session:
        old = corpora.find(session, name)
        corpus, changed = revisions.put(session, name, staged, note, language=language, replace=replace)
    _report(corpus, staged, changed)
    if old and old.checked > corpus.checked and corpus.model_labelled > old.model_labelled:
        log.warning(
            "'%s' had %s, and now has %d. `srldb corpus revert %s` brings them back.",
            *(name, count_of(old.checked, "checked sentence"), corpus.checked, old.reference),
        )
    return corpus


def _report(corpus: Corpus, staged: Staged, changed: bool) -> None:
    if changed:
        warn_of_repeated_ids(corpus.name, staged.column("sentences", "sent_id"))
    else:
        log.info("The corpus '%s' has this content already, so nothing changed.", corpus.name)


def _append(workspace: Workspace, sentences: Iterable[Sentence], name: str, language: str | None, note: Note) -> Corpus:
    while True:
        old = workspace.find_corpus(name)
        added = Staged.of(sentences, like=workspace.sentence(old, 1) if old else None)
        with workspace.database.writing(create=True) as session:
            if corpora.find(session, name) != old:
                sentences = added.reread()
                continue  # another process changed the corpus meanwhile, so append to its new content
            if not old or old.fingerprint == added.fingerprint:
                corpus, changed = revisions.put(session, name, added, note, language=language)
                _report(corpus, added, changed)
                return corpus
            corpus = revisions.patch(session, old, added, [None] * added.size, note)
            _warn_of_repeats(session, corpus, old)
            return revisions.set_language(session, corpus, language)


def _warn_of_repeats(session: Session, joined: Corpus, old: Corpus) -> None:
    repeated, added = statistics.repeats_after(session, joined, old.sentences), joined.sentences - old.sentences
    if 2 * repeated > added:  # a few short sentences recur in any corpus
        log.warning(
            "'%s' already had %d of the %s, and now has each of those twice. "
            "If that was not meant, `srldb corpus revert %s` takes it back, and `import --update` corrects sentences.",
            *(old.name, repeated, count_of(added, "appended sentence"), old.reference),
        )
    warn_of_repeated_ids(old.name, [each.sent_id for each in corpora.identities(session, joined)], old.sentences)


def warn_of_repeated_ids(name: str, sent_ids: list[str | None], start: int = 0) -> None:
    first: dict[str, int] = {}
    repeats = [
        (at, sent_id)
        for at, sent_id in enumerate(sent_ids)
        if sent_id and first.setdefault(sent_id, at) != at and at >= start
    ]
    if repeats:
        at, sent_id = repeats[0]
        log.warning(
            "In '%s', the sent_id of %s is a duplicate of an earlier one: sentences %d and %d are both '%s'. "
            "Each was stored. Give them unique ids, or import a corrected file with --replace.",
            name,
            count_of(len(repeats), "sentence"),
            first[sent_id] + 1,
            at + 1,
            sent_id,
        )


def annotate(
    workspace: Workspace, corpus: str, spacy: PathLike, name: str, note: Note, *, heads: str | None, replace: bool
) -> Corpus:
    if heads not in (None, "parser", "gold"):
        raise UnknownNameError.among("choice of heads", str(heads), ["parser", "gold"])
    with workspace.database.reading() as session:
        record = corpora.get(session, corpus)
        has_brackets = is_bracketed(record.layout) or corpora.has_joined_spans(session, record)
    heads = heads or ("parser" if has_brackets or record.layout in LABELS_ONLY else "gold")
    if heads == "parser" and not (has_brackets or record.has_gold_layer or holds_spans(record.layout)):
        raise SrldbError(
            f"'{record.name}' has neither spans nor gold trees, so its phrases are unknown. Use --heads gold."
        )
    folder = str(Path(spacy).resolve()) if Path(spacy).is_dir() else None
    pipeline = load_pipeline(folder or str(spacy))
    sentences = counted(pipeline.annotate(workspace.sentences(corpus)), "Parsing", workspace.progress, record.sentences)
    if heads == "parser":
        sentences = (with_heads_of(each, "predicted") for each in sentences)
    note = note.or_else(f"Parse {record.reference} with {pipeline.parser}")
    copy = add(workspace, sentences, name, language=record.language, replace=replace, **asdict(note))
    with workspace.database.writing() as session:  # models do not record paths, so the store does
        settings.put(session, f"spacy:{pipeline.parser}", folder)
    return copy


def pipeline_folder(workspace: Workspace, parser: Parser | None) -> str | None:
    """The folder from which `annotate` loaded this spaCy pipeline, if it was not an installed one."""
    if not parser or not workspace.database.exists():
        return None
    with workspace.database.reading() as session:
        return settings.get(session, f"spacy:{parser}")


def split(
    workspace: Workspace, corpus: str, dev: float, test: float, seed: int, note: Note, *, by: str, replace: bool
) -> list[Corpus]:
    if min(dev, test) < 0 or not 0 < dev + test < 1:
        raise SrldbError("--dev and --test are fractions of the corpus, such as 0.1, whose sum is between 0 and 1.")
    if by not in UNITS:
        raise UnknownNameError.among("unit", by, UNITS)
    record = workspace.corpus(corpus)
    sentences = list(workspace.sentences(record.reference))
    if by == "document":
        drawn = document_draws(sentences, seed, dev, test)
    else:
        drawn = draws((sentence.forms for sentence in sentences), seed)
    # dev and test are cut from opposite ends, so that changing one share leaves the other part as it was.
    parts = {"train": (drawn >= dev) & (drawn < 1 - test), "dev": drawn < dev, "test": drawn >= 1 - test}
    staged = {}
    for (part, members), share in zip(parts.items(), (1, dev, test), strict=True):
        if share and not members.any():
            raise SrldbError(f"No sentence of '{corpus}' falls in the {part} part. Try other fractions or --seed.")
        if share:
            staged[f"{record.history}-{part}"] = Staged.of(compress(sentences, members))
    with workspace.database.writing() as session:
        note = note.or_else(f"Split {record.reference}" + " by document" * (by == "document"))
        stored = [
            revisions.put(session, *each, note, language=record.language, replace=replace)[0] for each in staged.items()
        ]
        for name in (f"{record.history}-{part}" for part in parts):
            if name not in staged and corpora.find(session, name):
                log.warning("The corpus '%s' was not created by this split, and may overlap with the new parts.", name)
    return stored


def subset(workspace: Workspace, corpus: str, name: str, where: str, note: Note, *, replace: bool) -> Corpus:
    with workspace.database.reading() as session:
        record = corpora.get(session, corpus)
        sql = f"SELECT sentence FROM ({views.sentences_of(record.id)}) AS sentences WHERE ({where}\n)"
        numbers = [row[0] for row in query.run(session, sql)]
        if not numbers:
            raise SrldbError(f"No sentence of '{corpus}' meets the condition, so nothing was stored.")
        chosen = corpora.sentences(session, record, numbers)
    note = note.or_else(f"Select from {record.reference} where {where}")
    return add(workspace, chosen, name, language=record.language, replace=replace, **asdict(note))
