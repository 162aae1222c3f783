"""`Workspace` holds a store's database and progress callback, with the look-ups that many operations need.

Models and their registry are imported where they are used: importing a corpus needs neither, and labelling with a
model file needs no registry.
"""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from .._util.arrays import Mask
from .._util.errors import NoStoreError, UnknownNameError
from .._util.files import PathLike
from .._util.plurals import count_of
from .._util.progress import Progress
from ..corpus.columns import Semantics, Syntax
from ..corpus.sentence import LayerName, Sentence
from ..store import corpora
from ..store.corpora import Corpus
from ..store.database import Database

if TYPE_CHECKING:
    from ..models.model import Model

log = logging.getLogger(__name__)

# name (its newest version), name:3, name@alias, the path of an exported model, or a loaded model.
Reference: TypeAlias = "PathLike | Model"


@dataclass(frozen=True)
class Workspace:
    database: Database
    progress: Progress

    def corpus(self, name: str | None) -> Corpus:
        """Return the named corpus, or the store's only corpus if `name` is None."""
        with self.database.reading() as session:
            return corpora.get(session, name)

    def find_corpus(self, name: str) -> Corpus | None:
        if not self.database.exists():
            return None
        with self.database.reading() as session:
            return corpora.find(session, name)

    def corpora(self) -> list[Corpus]:
        """Return all corpora, or an empty list if the store does not exist yet."""
        if not self.database.exists():
            return []
        with self.database.reading() as session:
            return corpora.all_corpora(session)

    def check_can_store(self, name: str) -> None:
        """Fail before a long read if the corpus's name is invalid or the store cannot be opened."""
        corpora.check_name(name)
        self.corpora()

    def sentences(self, corpus: str, numbers: Iterable[int] | None = None) -> Iterator[Sentence]:
        with self.database.reading() as session:
            return corpora.sentences(session, corpora.get(session, corpus), numbers)

    def sentence(self, corpus: Corpus, number: int) -> Sentence:
        with self.database.reading() as session:
            corpora.require_unchanged(session, corpus)
            return corpora.sentence(session, corpus, number)

    def columns(self, corpus: Corpus, layer: LayerName) -> tuple[Syntax, Semantics]:
        with self.database.reading() as session:
            corpora.require_unchanged(session, corpus)
            syntax = corpora.syntax(session, corpus, layer)
            return syntax, corpora.semantics(session, corpus, syntax)

    def annotated(self, corpus: Corpus, use: str) -> Mask:
        """Return a mask of the annotated sentences, and log that the others are not `use` (such as "scored")."""
        with self.database.reading() as session:
            corpora.require_unchanged(session, corpus)
            annotated = corpora.annotated(session, corpus)
        if missing := int((~annotated).sum()):
            log.info("Never annotated, and so not %s: %s of '%s'.", use, count_of(missing, "sentence"), corpus.name)
        return annotated

    def provenance(self, corpus: Corpus) -> list[str]:
        with self.database.reading() as session:
            corpora.require_unchanged(session, corpus)
            return corpora.provenance(session, corpus)

    def with_gold_spans(self, corpus: Corpus) -> Mask:
        """Return a mask of the sentences that take part in span training and span scores."""
        with self.database.reading() as session:
            corpora.require_unchanged(session, corpus)
            return corpora.with_gold_spans(session, corpus)

    def model(self, reference: Reference, expect_sha256: str | None = None) -> Model:
        """Load a model. A stored name takes precedence over a file of the same name; ./name is always the file."""
        from ..models.model import Model, is_path, load_model

        if isinstance(reference, Model):
            return reference.expect(expect_sha256)
        if isinstance(reference, str) and not is_path(reference):
            from ..store import models

            try:
                with self.database.reading(memory=models.BLOB_MEMORY) as session:
                    version = models.resolve(session, reference)
                    blob = models.read(session, version)
                return models.load(blob, version).expect(expect_sha256)
            except (UnknownNameError, NoStoreError):
                if not Path(reference).is_file():
                    raise
        return load_model(reference, expect_sha256=expect_sha256)

    def corpora_of(self, model: Model) -> list[Corpus | None]:
        """Return the revision of each of the model's training corpora, or None for one that is not in this store."""
        from ..store import models

        if not self.database.exists():
            return [None for _ in model.description.training_corpora]
        with self.database.reading() as session:
            return models.corpora_of(session, model)

    def stored_version(self, model: Model) -> int | None:
        """Return the model's version in this store, or None if it comes from a file or another store.

        The checksum is compared too, because a different model may have the same name and version here.
        """
        from ..store import models

        if not model.version:
            return None
        with self.database.reading() as session:
            return model.version if models.holds(session, model) else None
