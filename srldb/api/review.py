"""Lexicons, and the review of a corpus's annotation."""

import logging
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..analysis import corpus_check
from ..analysis.corpus_check import Finding
from ..files import PathLike
from ..lexicon import Lexicon, read_frames
from ..plurals import count_of
from ..store import corpora, lexicons, statistics
from .corpora import Corpora, name_of

log = logging.getLogger(__name__)


class ImportedLexicon(NamedTuple):
    lexicon: str
    rolesets: int
    roles: int
    fingerprint: str
    skipped: list[str]  # the malformed files


class Review(Corpora):
    def import_lexicon(self, path: PathLike, name: str | None = None, *, replace: bool = False) -> ImportedLexicon:
        """Store the PropBank frame files of a folder or an archive, by default under its name."""
        path = Path(path)
        if name is None:
            name = path.resolve().name if path.is_dir() else name_of(path).removesuffix(".tar")
        lexicon, skipped = read_frames(path)
        with self._database.writing(create=True) as session:
            lexicons.put(session, name, lexicon, replace=replace)
        roles = sum(map(len, lexicon.roles.values()))
        return ImportedLexicon(name, len(lexicon.rolesets), roles, lexicon.fingerprint, skipped)

    def lexicon(self, name: str) -> Lexicon:
        with self._database.reading() as session:
            return lexicons.get(session, name)

    def remove_lexicon(self, name: str) -> None:
        """The models that were trained with it carry what they need."""
        with self._database.writing() as session:
            lexicons.remove(session, name)

    def check_corpus(
        self, corpus: str | None = None, other: str | None = None, *, lexicon: str | None = None
    ) -> list[Finding]:
        """Likely slips in the annotation; with `other`, also the sentences they share and the labels they do not."""
        name = self.corpus(corpus).name
        sentences = list(self.sentences(name))
        hits = corpus_check.review(sentences, None if lexicon is None else self.lexicon(lexicon))
        if other is None:
            return corpus_check.findings(name, hits)
        own, others = corpus_check.labels(sentences), corpus_check.labels(list(self.sentences(other)))
        shared = (("overlap", f"also in {other}", number) for number in self._overlap(name, other))
        return [
            *corpus_check.findings(name, chain(hits, shared, corpus_check.unseen_labels(own, others))),
            *corpus_check.findings(other, corpus_check.unseen_labels(others, own)),
        ]

    def _overlap(self, corpus: str, other: str) -> list[int]:
        with self._database.reading() as session:
            return statistics.overlap(session, corpora.get(session, corpus), corpora.get(session, other))

    def _warn_of_overlap(self, dev: str, training: str) -> None:
        if shared := self._overlap(dev, training):
            log.warning(
                "'%s' overlaps '%s': the training data also has %d of its %s, counting only those with predicates. "
                "That flatters its scores. `srldb corpus check` with both names lists them.",
                dev,
                training,
                len(shared),
                count_of(self.corpus(dev).sentences, "sentence"),
            )
