"""The Finnish PropBank: CoNLL-U with senses in MISC and arguments among the DEPS."""

import re
from collections.abc import Sequence
from dataclasses import replace
from heapq import merge

from ..corpus.rules import NO_SENSE, NODE_ID, entries
from ..corpus.sentence import Argument, Predicate, Sentence
from .blocks import Block
from .conllu import read_syntax, shows_fipb, syntax_columns, ten_columns
from .declarations import COLUMNS
from .labels import FIPB_PREFIX, fipb_label
from .layout import Column, Layout, Row
from .table import Table

_SENSE = "PBSENSE="


def _without_semantics(cell: str | None) -> str | None:
    if not cell or not shows_fipb([cell]):
        return cell
    return "|".join(entry for entry in cell.split("|") if not shows_fipb([entry])) or None


def _semantic_entries(table: Table, column: int) -> list[tuple[int, str]]:
    return [
        (row, entry) for row, cell in enumerate(table.raw(column)) for entry in entries(cell) if shows_fipb([entry])
    ]


def _predicates(table: Table) -> list[Predicate]:
    senses: dict[int, str] = {}
    for row, entry in _semantic_entries(table, 9):
        if not entry.startswith(_SENSE) or row + 1 in senses:
            raise table.fault(row, f"MISC can hold one sense, like PBSENSE=alkaa.1, and not '{entry[:40]}'.")
        senses[row + 1] = entry.removeprefix(_SENSE).strip(" ")
    arguments: dict[int, list[Argument]] = {token: [] for token in senses}
    for row, entry in dict.fromkeys(_semantic_entries(table, 8)):
        head, _, label = entry.partition(":")
        if not label.startswith(FIPB_PREFIX):
            raise table.fault(row, f"an argument in DEPS is like 3:PBArg_1, not '{entry[:40]}'.")
        if (token := table.token(row, head, entry)) not in senses:
            raise table.fault(row, f"'{entry[:40]}' has no predicate: token {token} has no PBSENSE.")
        arguments[token].append(Argument(row + 1, label))
    return [Predicate(token, None if sense in NO_SENSE else sense, arguments[token]) for token, sense in senses.items()]


def _read(block: Block, marks_only: bool) -> Sentence:
    table = ten_columns(block, "fipb")
    for at, row in enumerate(block.rows):
        if NODE_ID.fullmatch(row[0]) and shows_fipb(row[8:]):
            raise block.fault(at, "a multiword range or an empty node cannot be a predicate or an argument.")
    if table.width >= 10:
        block.short_rows = sum(width < 10 for width in table.widths)
    sentence = read_syntax(table, _predicates(table))
    deps, misc = (list(map(_without_semantics, cells)) for cells in (sentence.deps, sentence.misc))
    return replace(sentence, deps=deps, misc=misc)


def _spell(predicate: Predicate) -> Predicate:
    arguments = {(each.head, fipb_label(each.label)): each for each in predicate.arguments}
    return predicate._replace(
        sense=predicate.sense and predicate.sense.replace("|", "/"),
        arguments=[each._replace(label=label) for (_, label), each in arguments.items()],
    )


def _head(entry: str) -> int:
    digits = re.match(r"[0-9]{1,9}", entry)
    return int(digits[0]) if digits else 0


def _write(sentence: Sentence) -> list[Column]:
    labels: list[list[str]] = [[] for _ in sentence.forms]
    senses: list[list[str]] = [[] for _ in sentence.forms]
    for predicate in sentence.predicates:
        senses[predicate.token - 1].append(_SENSE + (predicate.sense or "_"))
        for argument in predicate.arguments:
            labels[argument.head - 1].append(f"{predicate.token}:{argument.label}")
    # Merging puts the new entries where CoNLL-U sorts them, and leaves the others in their order.
    deps = [
        merge(new, old.split("|") if old else [], key=_head) for new, old in zip(labels, sentence.deps, strict=True)
    ]
    misc = [merge(new, old.split("|") if old else []) for new, old in zip(senses, sentence.misc, strict=True)]
    return [*syntax_columns(sentence)[:8], *(["|".join(cell) or "_" for cell in column] for column in (deps, misc))]


def _blank(row: Row, columns: Sequence[str]) -> Row:
    return row[:8] + [_without_semantics(cell) or "_" for cell in row[8:]]


FIPB = Layout("fipb", "fipb", _read, _write, _blank, columns=COLUMNS, spell=_spell)
