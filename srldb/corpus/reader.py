"""Reading sentences from files."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from ..files import PathLike
from .blocks import Block, display_name, read_lines, split_blocks
from .formats import LAYOUTS, detect
from .layout import Layout
from .sentence import Origin, Sentence
from .table import Table

log = logging.getLogger(__name__)


def read(
    path: PathLike, format: str | None = None, *, encoding: str = "utf-8", marks_only: bool = False
) -> Iterator[Sentence]:
    """Stream the sentences of a file, or of standard input for `-`.

    The content tells the format. With `marks_only`, the file is input to a labeller:
    its senses only mark the predicates, so it needs no label columns.
    """
    name = display_name(path)
    layout, blocks = detect(split_blocks(read_lines(path, encoding), name), name, format)
    short_rows, first_short = 0, 0
    for block in blocks:
        table = Table(block, layout.required)
        yield _sentence(table, layout, marks_only)
        short_rows += table.short_rows
        if table.short_rows and not first_short:
            first_short = block.numbers[0]
    if short_rows:
        log.warning(
            "%s: %d rows lack label cells at their end, which were read as empty "
            "(the first is in the sentence at line %d).",
            name,
            short_rows,
            first_short,
        )


def reread(source: str, layout_name: str) -> Sentence:
    """The sentence whose `source` and `layout` these are."""
    layout = LAYOUTS[layout_name]
    (block,) = split_blocks(source.split("\n"), "a stored sentence")
    return replace(_sentence(Table(block, layout.required), layout, marks_only=True), origin=None)


def _sentence(table: Table, layout: Layout, marks_only: bool) -> Sentence:
    block: Block = table.block
    sentence = layout.read(table, marks_only)
    if not (sentence.gold.has_tree or sentence.predicted.has_tree):
        raise table.fault(0, "the sentence has no dependency tree: its heads are empty. Parse it first.")
    return replace(
        sentence,
        comments=block.comments,
        layout=layout.name,
        source="\n".join(block.lines),
        origin=Origin(block.file, block.numbers[0]),
    )
