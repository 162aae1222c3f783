"""Warnings about files that can be read, but perhaps not as their author meant."""

import logging
from dataclasses import dataclass, field

from .._util.plurals import count_of
from ..corpus.sentence import Remark, Sentence

log = logging.getLogger(__name__)

# A quote and a comma as a spreadsheet saves them. They could be real words, so they are left unchanged.
_QUOTED = frozenset(['""""', '","'])
_TO_SETTLE = "Add the comment '# numbering = ids' or '# numbering = rows' to a sentence to settle it."
# For each kind of remark: what is counted, and the warning.
_WARNINGS = {
    "quoted": (
        "sentence",
        "a word has quotes around it, which are read as part of it. If a spreadsheet added them, save without quoting.",
    ),
    "masked": ("sentence", "the words are masked as [WORD] in {count}. Name the UD file that has them with --syntax."),
    "short_rows": ("row", "label cells are missing at the end of {count}, and were read as empty."),
    "swapped_columns": (
        "sentence",
        "the label columns seem to be swapped in {count}: {detail}. They were read in the order of the predicates, "
        "so the arguments may belong to the wrong ones.",
    ),
    "column_without_sense": (
        "sentence",
        "a predicate with FILLPRED but no PRED has a label column in {count}. eval09.pl would give that column to "
        "the next predicate, and so score these labels differently.",
    ),
    "row_numbers": (
        "sentence",
        "the positions of predicates and arguments count empty nodes, such as {detail}, in {count}. They were read "
        "as row numbers, not as token IDs.",
    ),
    "doubtful_numbers": (
        "sentence",
        "the empty node {detail} leaves in doubt whether positions are token IDs, or row numbers that count it. "
        "They were read as IDs in {count}. " + _TO_SETTLE,
    ),
    "predicate_on_empty_node": ("predicate", "left out {count} on empty nodes, since only tokens can have labels."),
    "argument_on_empty_node": ("argument", "left out {count} on empty nodes, since only tokens can have labels."),
}


@dataclass
class Oddities:
    """Collects the remarks on one file's sentences, and logs one warning per kind that names its first occurrence."""

    _first: dict[str, tuple[str, Remark]] = field(default_factory=dict)
    _counts: dict[str, int] = field(default_factory=dict)

    def add(self, sentence: Sentence) -> None:
        origin = sentence.origin
        if not origin or sentence.fault:
            return
        if not _QUOTED.isdisjoint(sentence.forms):
            self._count(origin.file, Remark("quoted", origin.line))
        if origin.short_rows:
            self._count(origin.file, Remark("short_rows", origin.line), origin.short_rows)
        for remark in sentence.as_read.remarks if sentence.as_read else ():
            self._count(origin.file, remark)

    def update(self, later: "Oddities") -> None:
        for kind, first in later._first.items():
            self._count(*first, later._counts[kind])

    def _count(self, file: str, remark: Remark, count: int = 1) -> None:
        self._first.setdefault(remark.kind, (file, remark))
        self._counts[remark.kind] = self._counts.get(remark.kind, 0) + count

    def warn(self) -> None:
        for kind, (file, remark) in self._first.items():
            counted, message = _WARNINGS[kind]
            count = count_of(self._counts[kind], counted)
            log.warning("%s, line %d: %s", file, remark.line, message.format(count=count, detail=remark.detail))
