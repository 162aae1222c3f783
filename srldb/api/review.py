"""Importing lexicons, and reviewing a corpus's annotation."""

from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..analysis import corpus_check
from ..analysis.corpus_check import Finding
from ..corpus.lexicon import Lexicon
from ..formats.frames import read_frames
from ..store import lexicons, statistics
from .importing import name_of
from .workspace import Workspace


class ImportedLexicon(NamedTuple):
    lexicon: str
    rolesets: int
    roles: int
    fingerprint: str
    skipped: list[str]  # the malformed files


def import_lexicon(workspace: Workspace, path: Path, name: str | None, *, replace: bool) -> ImportedLexicon:
    if name is None:
        name = path.resolve().name if path.is_dir() else name_of(path).removesuffix(".tar")
    lexicon, skipped = read_frames(path)
    with workspace.database.writing(create=True) as session:
        lexicons.put(session, name, lexicon, replace=replace)
    roles = sum(map(len, lexicon.roles.values()))
    return ImportedLexicon(name, len(lexicon.rolesets), roles, lexicon.fingerprint, skipped)


def check_corpus(workspace: Workspace, corpus: str | None, other: str | None, lexicon: Lexicon | None) -> list[Finding]:
    record = workspace.corpus(corpus)
    sentences = list(workspace.sentences(record.name))
    hits = corpus_check.review(sentences, lexicon)
    if other is None:
        return corpus_check.findings(record.name, hits)
    second = workspace.corpus(other)
    labels, other_labels = corpus_check.labels(sentences), corpus_check.labels(list(workspace.sentences(other)))
    with workspace.database.reading() as session:
        shared = [("overlap", f"also in {other}", number) for number in statistics.overlap(session, record, second)]
    return [
        *corpus_check.findings(record.name, chain(hits, shared, corpus_check.unseen_labels(labels, other_labels))),
        *corpus_check.findings(other, corpus_check.unseen_labels(other_labels, labels)),
    ]
