"""Storing a recipe's corpora and lexicon, without repeating an import or replacing anything of the user's."""

import hashlib
import logging
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from .._util.log_levels import at_level
from .._util.plurals import count_of
from .._util.progress import counted
from ..corpus.sentence import Sentence
from ..formats.frames import read_frames
from ..formats.reader import Reader
from ..formats.span_files import with_spans
from ..recipes.fetching import fetch
from ..recipes.finding import find
from ..recipes.published import Copy, Documents, File, Item
from ..recipes.recipe import Recipe
from ..store import corpora, lexicons, revisions, settings
from ..store.corpora import Corpus
from ..store.notes import Note
from ..store.staging import Staged
from .workspace import Workspace

log = logging.getLogger(__name__)

_DATA_LOGGERS = ("srldb.formats", "srldb.api.training", "srldb.api.training_corpora")


class Data(NamedTuple):
    train: Corpus
    dev: Corpus
    lexicon: str
    altered: list[str]  # the published files for which something else was used


def store_data(workspace: Workspace, recipe: Recipe, folder: Path | None) -> Data:
    """Import whatever the store lacks of a recipe's data, from `folder` or else from the network."""
    with TemporaryDirectory() as scratch:
        copies = find(recipe, folder, Path(scratch), workspace.progress) if folder else {}
        ids = {item: copies[item].id if folder else item.id for item in recipe.items}
        items = {part: [each for each in pair if each] for part, pair in recipe.parts.items()}
        keys = {part: _key(*(ids[item] for item in items[part])) for part in items}
        found = {part: _imported_corpus(workspace, keys[part], recipe.language) for part in items}
        stored = {part: corpus for part, corpus in found.items() if corpus}
        lexicon = _imported_lexicon(workspace, _key(ids[recipe.frames]))

        lacking = [part for part in items if part not in stored]
        wanted: list[Item] = [item for part in lacking for item in items[part]]
        wanted += [] if lexicon else [recipe.frames]
        if wanted and not folder:
            copies = fetch(wanted, Path(scratch), workspace.progress)
        altered = [item for item in ids if ids[item] != item.id]
        for part in lacking:
            with without_data_warnings(published=not any(item in altered for item in items[part])):
                sentences = _read(workspace, *recipe.parts[part], copies)
                name = f"{recipe.corpus}-{part}"
                stored[part] = _store_corpus(workspace, sentences, name, recipe.language, keys[part])
        if not lexicon:
            with without_data_warnings(published=recipe.frames not in altered):
                lexicon = _store_lexicon(workspace, copies[recipe.frames], recipe.lexicon)
    return Data(stored["train"], stored["dev"], lexicon, [*map(_title, altered)])


@contextmanager
def without_data_warnings(*, published: bool) -> Iterator[None]:
    """Silence the warnings about flaws in the data if it is as published, since the user cannot mend it.

    The model card reports how many development sentences were seen in training.
    """
    with ExitStack() as stack:
        for name in _DATA_LOGGERS if published else ():
            stack.enter_context(at_level(logging.getLogger(name), logging.ERROR))
        yield


def part_of(workspace: Workspace, corpus: Corpus, words: int | None) -> Corpus:
    """Return a corpus of at most about this many words, with sentences from all through `corpus`."""
    if not words or corpus.tokens <= words:
        return corpus
    step = math.ceil(corpus.tokens / words)
    key = _key(corpus.fingerprint, str(step))
    return _imported_corpus(workspace, key, corpus.language) or _store_corpus(
        workspace, islice(workspace.sentences(corpus.name), 0, None, step), f"{corpus.name}-part", corpus.language, key
    )


def _title(item: Item) -> str:
    return f"the documents of {item.list_path}" if isinstance(item, Documents) else item.path


def _key(*ids: str) -> str:
    """Return the name of the setting that holds the fingerprint of what was imported from files with these ids."""
    return f"setup:{hashlib.sha256(' '.join(ids).encode()).hexdigest()}"


def _read(workspace: Workspace, file: File, spans: Documents | None, copies: Mapping[Item, Copy]) -> Iterable[Sentence]:
    reader = Reader(skip_invalid=True)  # a user cannot mend a sentence of a pinned file
    sentences: Iterable[Sentence] = reader.valid(copies[file].paths[0], None)
    if spans:
        sentences = with_spans(sentences, copies[spans].paths, reader)
    return counted(sentences, f"Importing {file.name}", workspace.progress)


def _imported_corpus(workspace: Workspace, key: str, language: str | None) -> Corpus | None:
    if not workspace.database.exists():
        return None
    with workspace.database.reading() as session:
        return _with_content(corpora.all_corpora(session), settings.get(session, key), language)


def _with_content(known: Sequence[Corpus], fingerprint: str | None, language: str | None) -> Corpus | None:
    usable = (each for each in known if not each.superseded and not each.labelled_by)
    return next((each for each in usable if (each.fingerprint, each.language) == (fingerprint, language)), None)


def _store_corpus(
    workspace: Workspace, sentences: Iterable[Sentence], name: str, language: str | None, key: str
) -> Corpus:
    staged = Staged.of(sentences)
    with workspace.database.patient().writing(create=True) as session:
        known = corpora.all_corpora(session)
        if not (corpus := _with_content(known, staged.fingerprint, language)):
            name = _free_name("corpus", name, [each.name for each in known])
            corpus, _ = revisions.put(session, name, staged, Note("Import by `srldb setup`"), language=language)
        settings.put(session, key, corpus.fingerprint)
    log.info("The corpus '%s' has %s.", corpus.name, count_of(corpus.sentences, "sentence"))
    return corpus


def _imported_lexicon(workspace: Workspace, key: str) -> str | None:
    if not workspace.database.exists():
        return None
    with workspace.database.reading() as session:
        return _name_of(lexicons.fingerprints(session), settings.get(session, key))


def _name_of(fingerprints: Mapping[str, str], fingerprint: str | None) -> str | None:
    return next((name for name in fingerprints if fingerprints[name] == fingerprint), None)


def _store_lexicon(workspace: Workspace, frames: Copy, name: str) -> str:
    workspace.progress("Importing the frames", 0, 1)
    lexicon, _ = read_frames(frames.paths[0])
    with workspace.database.patient().writing() as session:
        known = lexicons.fingerprints(session)
        name = _name_of(known, lexicon.fingerprint) or _free_name("lexicon", name, known)
        lexicons.put(session, name, lexicon, replace=False)
        settings.put(session, _key(frames.id), lexicon.fingerprint)
    workspace.progress("Importing the frames", 1, 1)
    log.info("The lexicon '%s' has %s.", name, count_of(len(lexicon.rolesets), "roleset"))
    return name


def _free_name(kind: str, name: str, taken: Collection[str]) -> str:
    free = next(each for each in chain([name], (f"{name}-{number}" for number in count(2))) if each not in taken)
    if free != name:
        log.info("The store has another %s called '%s', so this one is stored as '%s'.", kind, name, free)
    return free
