"""Importing, exporting and dividing corpora."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, compress
from pathlib import Path
from typing import Any, TextIO

from ..arrays import Mask
from ..corpus.reader import Paths, Reader, listed
from ..corpus.sentence import Parser, Sentence
from ..corpus.splits import draws
from ..corpus.writer import write
from ..exceptions import SrldbError
from ..files import PathLike, without_gz
from ..plurals import count_of
from ..progress import counted
from ..store import corpora, query, settings, statistics
from ..store.corpora import Corpus
from ..store.staging import Staged
from ..text.parser import load_pipeline
from .base import Base

log = logging.getLogger(__name__)


def name_of(path: PathLike) -> str:
    """What a file's content is called unless the user names it."""
    if path == "-":
        raise SrldbError("Standard input has no name of its own. Give one with --name.")
    return without_gz(path).stem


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
            "Each was stored. Give them ids of their own, or import a corrected file with --replace.",
            name,
            count_of(len(repeats), "sentence"),
            first[sent_id] + 1,
            at + 1,
            sent_id,
        )


class Corpora(Base):
    def import_corpus(
        self,
        files: Paths,
        name: str | None = None,
        *,
        format: str | None = None,
        language: str | None = None,
        encoding: str = "utf-8",
        syntax: Paths | None = None,
        skip_invalid: bool = False,
        replace: bool = False,
        append: bool = False,
    ) -> Corpus:
        """Store one or more files as one corpus. Its name defaults to the first file's stem.

        `syntax` is the UD file, or files, of stand-off up2. `skip_invalid` leaves faulty sentences out, with warnings.
        """
        paths = listed(files)
        if not paths:
            raise SrldbError("There is no file to import.")
        name = name_of(paths[0]) if name is None else name
        reader = Reader(encoding, syntax, skip_invalid)
        sentences = chain.from_iterable(reader.valid(path, format) for path in paths)
        return self.add_corpus(
            counted(sentences, "Reading sentences", self._progress),
            name,
            language=language,
            replace=replace,
            append=append,
        )

    def add_corpus(
        self,
        sentences: Iterable[Sentence],
        name: str,
        *,
        language: str | None = None,
        labelled_by: str | None = None,
        replace: bool = False,
        append: bool = False,
    ) -> Corpus:
        """Store sentences as a corpus. `labelled_by` marks them as a model's output."""
        if replace and append:
            raise SrldbError("Choose either --replace or --append.")
        corpora.check_name(name)
        added = Staged.of(sentences)
        while True:
            old, staged = self._find_corpus(name) if append else None, added
            if old and old.fingerprint != added.fingerprint:
                staged = Staged.of(chain(self.sentences(name), added.reread()))
            with self._database.writing(create=True) as session:
                if append and corpora.find(session, name) != old:
                    continue  # another process changed the corpus meanwhile, so append to what it left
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
        if not changed:
            log.info("The corpus '%s' has this content already, so nothing changed.", name)
        return corpus

    @staticmethod
    def _check_training_corpus(corpus: Corpus) -> None:
        corpus.require_semantics("learn from")
        if not corpus.arguments:
            raise SrldbError(f"The corpus '{corpus.name}' has predicates but no arguments to learn from.")
        if corpus.labelled_by:
            log.warning("'%s' is the output of %s: the model will learn its errors.", corpus.name, corpus.labelled_by)

    def _annotated(self, corpus: Corpus, use: str) -> Mask:
        """Which sentences were annotated. The user is told of the others."""
        with self._database.reading() as session:
            corpora.require_unchanged(session, corpus)
            annotated = corpora.annotated(session, corpus)
        if missing := int((~annotated).sum()):
            log.info("Never annotated, and so not %s: %s of '%s'.", use, count_of(missing, "sentence"), corpus.name)
        return annotated

    def _find_corpus(self, name: str) -> Corpus | None:
        if not self._database.exists():
            return None
        with self._database.reading() as session:
            return corpora.find(session, name)

    def corpora(self) -> list[Corpus]:
        with self._database.reading() as session:
            return corpora.all_corpora(session)

    def corpus(self, name: str | None = None) -> Corpus:
        """The record of a corpus, or with no name of the only one."""
        with self._database.reading() as session:
            return corpora.get(session, name)

    def sentences(self, corpus: str) -> Iterator[Sentence]:
        with self._database.reading() as session:
            return corpora.sentences(session, corpora.get(session, corpus))

    def export_corpus(
        self, corpus: str, output: PathLike | TextIO, format: str | None = None, *, force: bool = False
    ) -> None:
        """Write a corpus to a path or a stream, by default exactly as it came in. `force` may overwrite a store."""
        write(self.sentences(corpus), self.checked_output(output, force=force), format)

    def corpus_statistics(self, corpus: str | None = None) -> dict[str, Any]:
        """The corpus's record, the figures of the thesis's Table 3.1, and how often each label occurs."""
        with self._database.reading() as session:
            record = corpora.get(session, corpus)
            return record.as_dict() | statistics.of(session, record)

    def annotate(self, corpus: str, spacy: PathLike, name: str, *, replace: bool = False) -> Corpus:
        """Store a copy of a corpus whose predicted layer is filled by a spaCy pipeline, given by name or folder."""
        record = self.corpus(corpus)
        folder = str(Path(spacy).resolve()) if Path(spacy).is_dir() else None
        pipeline = load_pipeline(folder or str(spacy))
        sentences = counted(pipeline.annotate(self.sentences(corpus)), "Parsing", self._progress, record.sentences)
        copy = self.add_corpus(
            sentences, name, language=record.language, labelled_by=record.labelled_by, replace=replace
        )
        with self._database.writing() as session:  # a model holds no path, so the store remembers it
            settings.put(session, f"spacy:{pipeline.parser}", folder)
        return copy

    def _pipeline_folder(self, parser: Parser | None) -> str | None:
        if not parser or not self._database.exists():
            return None
        with self._database.reading() as session:
            return settings.get(session, f"spacy:{parser}")

    def split_corpus(
        self, corpus: str, *, dev: float = 0.1, test: float = 0.1, seed: int = 0, replace: bool = False
    ) -> list[Corpus]:
        """Store CORPUS-train, -dev and -test. A sentence's part depends on its own words and the seed alone."""
        if min(dev, test) < 0 or not 0 < dev + test < 1:
            raise SrldbError("--dev and --test are shares of the corpus, such as 0.1, whose sum is between 0 and 1.")
        record, sentences = self.corpus(corpus), list(self.sentences(corpus))
        drawn = draws((sentence.forms for sentence in sentences), seed)
        # dev and test are cut from opposite ends, so that changing one share leaves the other part as it was.
        parts = {"train": (drawn >= dev) & (drawn < 1 - test), "dev": drawn < dev, "test": drawn >= 1 - test}
        staged = {}
        for (part, members), share in zip(parts.items(), (1, dev, test), strict=True):
            if share and not members.any():
                raise SrldbError(f"No sentence of '{corpus}' falls in the {part} part. Try other shares or --seed.")
            if share:
                staged[f"{corpus}-{part}"] = Staged.of(compress(sentences, members))
        with self._database.writing() as session:
            inherited: dict[str, Any] = {"language": record.language, "labelled_by": record.labelled_by}
            stored = [corpora.put(session, *each, replace=replace, **inherited)[0] for each in staged.items()]
            for name in (f"{corpus}-{part}" for part in parts):
                if name not in staged and corpora.find(session, name):
                    log.warning("The corpus '%s' is not of this split, and may overlap with its parts.", name)
        return stored

    def subset_corpus(self, corpus: str, name: str, where: str, *, replace: bool = False) -> Corpus:
        """Store the sentences for which a SQL condition over the `sentences` view holds."""
        with self._database.reading() as session:
            record = corpora.get(session, corpus)
            sql = f"SELECT sentence FROM (FROM sentences WHERE corpus = ?) AS sentences WHERE ({where}\n)"
            numbers = {row[0] for row in query.run(session, sql, [corpus])}
            sentences = corpora.sentences(session, record)
        if not numbers:
            raise SrldbError(f"No sentence of '{corpus}' meets the condition, so nothing was stored.")
        chosen = (sentence for number, sentence in enumerate(sentences, 1) if number in numbers)
        return self.add_corpus(chosen, name, language=record.language, labelled_by=record.labelled_by, replace=replace)

    def remove_corpus(self, corpus: str, *, force: bool = False) -> None:
        """With `force`, the runs on the corpus go with it. Models that learnt from it stay."""
        with self._database.writing() as session:
            corpora.remove(session, corpus, force=force)
