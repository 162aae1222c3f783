"""Writing sentences to files."""

import gzip
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, get_args

from ..exceptions import UnknownNameError
from ..files import PathLike, replacing
from .blocks import declared_columns
from .conllu import COLUMNS, CONLLU
from .conllu_plus import declared_rows, rearranged
from .formats import DECLARED, LAYOUTS, OutputFormat, layouts_of
from .layout import Layout
from .losses import Losses
from .sentence import Sentence
from .up1 import UP1_ENGLISH
from .up2 import UP2_STAND_OFF


def write(sentences: Iterable[Sentence], output: PathLike | TextIO, format: str | None = None) -> None:
    """Write sentences to a path or a stream, by default in the format that they came in."""
    if format is not None and format not in get_args(OutputFormat):
        raise UnknownNameError.among("format", format, get_args(OutputFormat))
    layout, columns, losses = None, None, Losses()
    with _opened(output) as stream:
        for sentence in sentences:
            layout = layout or _target(sentence, format)
            # The source of a stand-off sentence goes on with its syntax, which belongs in another file.
            text = _text(sentence, layout, losses).partition("\n\n")[0]
            if columns is None:
                columns = declared_columns(text) or (COLUMNS if layout.columns else ())
            else:
                text = _under(columns, text, losses)
            stream.write(text + "\n\n")
    if layout:
        losses.warn(layout)


def _text(sentence: Sentence, layout: Layout, losses: Losses) -> str:
    if sentence.fault and sentence.source and sentence.layout != layout.name:
        if sentence.layout == CONLLU.name and layout is UP1_ENGLISH:
            return sentence.source.partition("\n")[2] if declared_columns(sentence.source) else sentence.source
        losses.add("all but the words of the faulty sentences")
    return lines_of(losses.fitted(sentence, layout), layout)


def _under(columns: Sequence[str], text: str, losses: Losses) -> str:
    """A later sentence of a file, which declares its columns only once."""
    own = declared_columns(text)
    if not own:
        return text
    if own == columns or not columns:
        return text.partition("\n")[2]
    for name in set(own) - set(columns):
        losses.add(f"the column {name}", ", which the first sentence does not have")
    return rearranged(text, columns)


def own_layout(sentence: Sentence) -> Layout:
    """The layout that a sentence came in, or the nearest one if that cannot hold its predicates."""
    layout = LAYOUTS[sentence.layout]
    return UP1_ENGLISH if layout.format == "conllu" and (sentence.source is None or sentence.fault) else layout


def lines_of(sentence: Sentence, layout: Layout) -> str:
    """The `source` that the sentence has in this layout."""
    is_own = layout.name == sentence.layout
    if sentence.source is not None:
        if is_own:
            return sentence.source
        if layout is CONLLU and (syntax := sentence.source.partition("\n\n")[2]):
            return syntax
    columns = layout.write(sentence)
    if is_own and sentence.declared and layout.columns:
        rows = declared_rows(sentence.declared, dict(zip(layout.columns, columns, strict=True)))
        if layout is not UP2_STAND_OFF:
            return "\n".join([sentence.declared.line, *sentence.comments, *rows])
        syntax = lines_of(sentence, CONLLU)
        return "\n".join([sentence.declared.line, *sentence.declared.comments, *rows, "", syntax])
    rows = list(map("\t".join, zip(*columns, strict=True)))
    if layout.node_cells:
        padding = ["_"] * (len(columns) - layout.node_cells)
        for node in reversed(sentence.nodes):
            rows.insert(node.after, "\t".join([*node.cells[: layout.node_cells], *padding]))
    declaration = [f"# global.columns = {' '.join(layout.columns)}"] if layout in DECLARED else []
    return "\n".join([*declaration, *sentence.comments, *rows])


def _target(sentence: Sentence, format: str | None) -> Layout:
    own = own_layout(sentence)
    if format is None or format == own.format:
        return own
    return LAYOUTS.get(format) or layouts_of(format)[0]


@contextmanager
def _opened(output: PathLike | TextIO) -> Iterator[TextIO]:
    if isinstance(output, io.IOBase) or hasattr(output, "write"):
        yield output  # type: ignore[misc]
        return
    with replacing(output) as scratch:
        opener = gzip.open if Path(output).suffix == ".gz" else open
        # The bad bytes of a sentence that is passed through go out as they came in.
        with opener(scratch, "wt", encoding="utf-8", errors="surrogateescape", newline="\n") as stream:
            yield stream
