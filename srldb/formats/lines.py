"""Rendering a sentence as the lines of a column format."""

from collections.abc import Iterable

from .._util.errors import SrldbError
from ..corpus.edits import snapshot
from ..corpus.rules import is_bracketed
from ..corpus.sentence import Sentence
from .bracket_rows import END_OF_DOCUMENT, GAP
from .conll2012 import sent_id_of
from .conllu import CONLLU
from .conllu_plus import declared_rows
from .declarations import declared_columns
from .detection import DECLARED, LAYOUTS
from .layout import Layout, Row
from .up1 import UP1_ENGLISH
from .up2 import NUMBERING, UP2_MERGED, UP2_STAND_OFF


def with_semantics(layout: Layout) -> Layout:
    return UP1_ENGLISH if layout.format == "conllu" else layout


def layout_for(sentence: Sentence) -> Layout:
    """Return the layout that a checked sentence was read in, or the closest one if that cannot hold its edits."""
    layout = LAYOUTS[sentence.layout]
    if layout is UP2_STAND_OFF and sentence.source is None:
        has_same_syntax = sentence.as_read and sentence.as_read.syntax == snapshot(sentence).syntax
        return layout if has_same_syntax and sentence.declared else UP2_MERGED
    return with_semantics(layout) if sentence.annotated else layout


def common_layout(sentences: Iterable[Sentence]) -> Layout:
    """Return the first sentence's layout, or a wider one if an edited sentence in that layout needs it."""
    first = None
    for sentence in sentences:
        first = first or LAYOUTS[sentence.layout]
        if sentence.layout == first.name and (layout := layout_for(sentence)) is not first:
            return layout
    return first or CONLLU


def lines_of(sentence: Sentence, layout: Layout) -> str:
    """Return the lines of a checked sentence in this layout, in the form of its `source` field."""
    if sentence.source is not None:
        if layout.name == sentence.layout:
            return sentence.source
        if layout is CONLLU and (syntax := sentence.source.partition("\n\n")[2]):
            return syntax
    if is_bracketed(layout.name):
        return _bracket_lines(sentence, layout)
    rows, comments = _rows(sentence, layout), sentence.comments
    declared = sentence.declared if layout.name == sentence.layout and layout.columns else None
    if not declared:
        declaration = [f"# global.columns = {' '.join(layout.columns)}"] if layout in DECLARED else []
        return "\n".join([*declaration, _joined(sentence, comments, rows)])
    rows = declared_rows(declared, layout.columns, rows, len(sentence))
    if layout is not UP2_STAND_OFF:
        return "\n".join([declared.line, _joined(sentence, comments, rows)])
    if sentence.as_read and sentence.as_read.comments == tuple(comments):
        comments = [line for line in declared.comments if not NUMBERING.fullmatch(line)]
    return "\n".join([declared.line, _joined(sentence, comments, rows), "", lines_of(sentence, CONLLU)])


def _bracket_lines(sentence: Sentence, layout: Layout) -> str:
    """Return the lines of a bracket layout. If that is the sentence's own, they are followed by any tree it has."""
    rows = [[cell.replace(" ", "_") or "_" for cell in row] for row in _rows(sentence, layout)]
    is_joined, comments = sentence.layout == layout.name and sentence.gold.has_tree, list[str]()
    if sentence.layout == layout.name:  # other tools do not expect comments, so a conversion adds none
        original = sentence.declared.comments if sentence.declared else ()
        implied = f"# sent_id = {sent_id_of(rows[0])}"
        comments = [line for line in sentence.comments if line in original or not (is_joined or line == implied)]
    ends = [line for line in comments if line.startswith(END_OF_DOCUMENT)]
    text = _joined(sentence, [line for line in comments if line not in ends], rows, GAP)
    return "\n".join([text, *ends, *(["", lines_of(sentence, CONLLU)] if is_joined else [])])


def _rows(sentence: Sentence, layout: Layout) -> list[Row]:
    columns = layout.write(sentence)
    rows = list(map(list, zip(*columns, strict=True)))
    if layout.node_cells:
        padding = ["_" if column[0] else "" for column in columns[layout.node_cells :]]
        for node in sorted(sentence.nodes, key=lambda node: node.after)[::-1]:
            rows.insert(node.after, [*node.cells[: layout.node_cells], *padding])
    return rows


def _joined(sentence: Sentence, comments: Iterable[str], rows: list[Row], separator: str = "\t") -> str:
    """Join comments and rows into text, rejecting tabs and line breaks that would shift the file's cells."""
    for comment in comments:
        if not comment.startswith("#") or "\n" in comment or "\r" in comment or declared_columns(comment):
            cause = "a comment must be one line that begins with #, and cannot declare the columns"
            raise SrldbError(f"{sentence.place}: {cause}. This one is {comment[:60]!r}.")
    body = "\n".join(map("\t".join, rows))
    separators = body.count("\t") + body.count("\n") + 1
    if not sentence.fault and (separators != len(rows) * len(rows[0]) or "\r" in body or "\0" in body):
        cell = next(cell for row in rows for cell in row if not set(cell).isdisjoint("\t\n\r\0"))
        raise SrldbError(f"{sentence.place}: {cell[:60]!r} has a tab, a line break or a NUL, which no cell can hold.")
    return "\n".join([*comments, body.replace("\t", separator)])
