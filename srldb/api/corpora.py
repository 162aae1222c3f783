"""Importing, annotating and splitting corpora."""

import logging
from collections.abc import Iterable
from itertools import chain, compress
from pathlib import Path
from typing import Any

from .._util.errors import SrldbError, UnknownNameError
from .._util.files import PathLike, without_gz
from .._util.plurals import count_of
from .._util.progress import counted
from ..corpus.heads import with_heads_of
from ..corpus.rules import holds_spans, is_bracketed
from ..corpus.sentence import Parser, Sentence
from ..corpus.splits import draws
from ..formats.reader import Paths, Reader, listed
from ..formats.span_files import with_spans
from ..store import corpora, query, settings
from ..store.corpora import Corpus
from ..store.staging import Staged
from ..text.parser import load_pipeline
from .workspace import Workspace

log = logging.getLogger(__name__)


def name_of(path: PathLike) -> str:
    """Return the default name for the content of a file: its stem, ignoring .gz."""
    if path == "-":
        raise SrldbError("Standard input has no file name to use as a name. Give one with --name.")
    return without_gz(path).stem


def import_files(
    workspace: Workspace,
    files: Paths,
    name: str | None,
    reader: Reader,
    format: str | None,
    spans: Paths | None,
    **options: Any,
) -> Corpus:
    """Read files and store them as one corpus, with the spans of any bracket files. `options` are passed to `add`."""
    paths = listed(files)
    if not paths:
        raise SrldbError("There is no file to import.")
    name = name_of(paths[0]) if name is None else name
    sentences: Iterable[Sentence] = chain.from_iterable(reader.valid(path, format) for path in paths)
    if span_paths := listed(spans):
        sentences = with_spans(sentences, span_paths, reader)
    return add(workspace, counted(sentences, "Reading sentences", workspace.progress), name, **options)


def add(
    workspace: Workspace,
    sentences: Iterable[Sentence],
    name: str,
    *,
    language: str | None = None,
    labelled_by: str | None = None,
    replace: bool = False,
    append: bool = False,
) -> Corpus:
    if replace and append:
        raise SrldbError("Choose either --replace or --append.")
    corpora.check_name(name)
    workspace.corpora()  # fail before the long read if the store cannot be opened
    added = Staged.of(sentences)
    while True:
        old, staged = next((each for each in workspace.corpora() if each.name == name), None) if append else None, added
        if old and old.fingerprint != added.fingerprint:
            staged = Staged.of(chain(workspace.sentences(name), added.reread()))
        with workspace.database.writing(create=True) as session:
            if append and corpora.find(session, name) != old:
                continue  # another process changed the corpus meanwhile, so append to its new content
            corpus, changed = corpora.put(
                session,
                name,
                staged,
                language=language,
                labelled_by=labelled_by or (old.labelled_by if old else None),
                replace=replace or staged is not added,
            )
        break
    if old and staged is not added:
        _warn_of_repeats(staged, old)
    elif changed:
        _warn_of_repeated_ids(name, staged.sentences["sent_id"].to_pylist())
    else:
        log.info("The corpus '%s' has this content already, so nothing changed.", name)
    return corpus


def _warn_of_repeats(joined: Staged, old: Corpus) -> None:
    sources, sent_ids = (joined.sentences[name].to_pylist() for name in ("source", "sent_id"))
    known, added = set(sources[: old.sentences]), sources[old.sentences :]
    repeated = sum(source in known for source in added)
    if 2 * repeated > len(added):  # a few short sentences recur in any corpus
        log.warning(
            "'%s' already had %d of the %s, and now has each of those twice. "
            "If that was not meant, import its files again with --replace.",
            old.name,
            repeated,
            count_of(len(added), "appended sentence"),
        )
    _warn_of_repeated_ids(old.name, sent_ids, old.sentences)


def _warn_of_repeated_ids(name: str, sent_ids: list[str | None], start: int = 0) -> None:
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
    workspace: Workspace, corpus: str, spacy: PathLike, name: str, *, heads: str | None, replace: bool
) -> Corpus:
    if heads not in (None, "parser", "gold"):
        raise UnknownNameError.among("choice of heads", str(heads), ["parser", "gold"])
    with workspace.database.reading() as session:
        record = corpora.get(session, corpus)
        has_brackets = is_bracketed(record.layout) or corpora.has_joined_spans(session, record)
    heads = heads or ("parser" if has_brackets else "gold")
    if heads == "parser" and not (has_brackets or record.has_gold_layer or holds_spans(record.layout)):
        raise SrldbError(
            f"'{record.name}' has neither spans nor gold trees, so its phrases are unknown. Use --heads gold."
        )
    folder = str(Path(spacy).resolve()) if Path(spacy).is_dir() else None
    pipeline = load_pipeline(folder or str(spacy))
    sentences = counted(pipeline.annotate(workspace.sentences(corpus)), "Parsing", workspace.progress, record.sentences)
    if heads == "parser":
        sentences = (with_heads_of(each, "predicted") for each in sentences)
    copy = add(workspace, sentences, name, language=record.language, labelled_by=record.labelled_by, replace=replace)
    with workspace.database.writing() as session:  # models do not record paths, so the store does
        settings.put(session, f"spacy:{pipeline.parser}", folder)
    return copy


def pipeline_folder(workspace: Workspace, parser: Parser | None) -> str | None:
    """The folder from which `annotate` loaded this spaCy pipeline, if it was not an installed one."""
    if not parser or not workspace.database.exists():
        return None
    with workspace.database.reading() as session:
        return settings.get(session, f"spacy:{parser}")


def split(workspace: Workspace, corpus: str, dev: float, test: float, seed: int, *, replace: bool) -> list[Corpus]:
    if min(dev, test) < 0 or not 0 < dev + test < 1:
        raise SrldbError("--dev and --test are fractions of the corpus, such as 0.1, whose sum is between 0 and 1.")
    record, sentences = workspace.corpus(corpus), list(workspace.sentences(corpus))
    drawn = draws((sentence.forms for sentence in sentences), seed)
    # dev and test are cut from opposite ends, so that changing one share leaves the other part as it was.
    parts = {"train": (drawn >= dev) & (drawn < 1 - test), "dev": drawn < dev, "test": drawn >= 1 - test}
    staged = {}
    for (part, members), share in zip(parts.items(), (1, dev, test), strict=True):
        if share and not members.any():
            raise SrldbError(f"No sentence of '{corpus}' falls in the {part} part. Try other fractions or --seed.")
        if share:
            staged[f"{corpus}-{part}"] = Staged.of(compress(sentences, members))
    with workspace.database.writing() as session:
        inherited: dict[str, Any] = {"language": record.language, "labelled_by": record.labelled_by}
        stored = [corpora.put(session, *each, replace=replace, **inherited)[0] for each in staged.items()]
        for name in (f"{corpus}-{part}" for part in parts):
            if name not in staged and corpora.find(session, name):
                log.warning("The corpus '%s' was not created by this split, and may overlap with the new parts.", name)
    return stored


def subset(workspace: Workspace, corpus: str, name: str, where: str, *, replace: bool) -> Corpus:
    with workspace.database.reading() as session:
        record = corpora.get(session, corpus)
        sql = f"SELECT sentence FROM (FROM sentences WHERE corpus = ?) AS sentences WHERE ({where}\n)"
        numbers = {row[0] for row in query.run(session, sql, [corpus])}
        sentences = corpora.sentences(session, record)
    if not numbers:
        raise SrldbError(f"No sentence of '{corpus}' meets the condition, so nothing was stored.")
    chosen = (sentence for number, sentence in enumerate(sentences, 1) if number in numbers)
    return add(workspace, chosen, name, language=record.language, labelled_by=record.labelled_by, replace=replace)
