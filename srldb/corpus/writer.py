"""Writing sentences to files."""

import gzip
import io
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..files import PathLike, replacing
from .conll09 import CONLL09
from .conllu import CONLLU
from .formats import LAYOUTS, layouts_of
from .layout import Layout
from .sentence import Sentence
from .up1 import UP1_ENGLISH

log = logging.getLogger(__name__)


def write(sentences: Iterable[Sentence], output: PathLike | TextIO, format: str | None = None) -> None:
    """Write sentences to a path or a stream, by default in the format that they came in."""
    layout, lost = None, set[str]()
    with _opened(output) as stream:
        for sentence in sentences:
            layout = layout or _target(sentence, format)
            if layout.name != sentence.layout:
                lost.update(_losses(sentence, layout))
            stream.write(lines_of(sentence, layout) + "\n\n")
    if layout and lost:
        log.warning("%s cannot hold, and the output lacks: %s.", layout.format, "; ".join(sorted(lost)))


def own_layout(sentence: Sentence) -> Layout:
    """The layout that a sentence came in, or the nearest one if that cannot hold its predicates."""
    if sentence.layout == CONLLU.name and sentence.source is None:
        return UP1_ENGLISH
    return LAYOUTS[sentence.layout]


def lines_of(sentence: Sentence, layout: Layout) -> str:
    if sentence.source is not None and layout.name == sentence.layout:
        return sentence.source
    columns = layout.write(sentence)
    rows = list(map("\t".join, zip(*columns, strict=True)))
    if layout.node_cells:
        padding = ["_"] * (len(columns) - layout.node_cells)
        for node in reversed(sentence.nodes):
            rows.insert(node.after, "\t".join([*node.cells[: layout.node_cells], *padding]))
    return "\n".join([*sentence.comments, *rows])


def _target(sentence: Sentence, format: str | None) -> Layout:
    own = own_layout(sentence)
    return own if format in (None, own.format) else layouts_of(str(format))[0]


def _losses(sentence: Sentence, layout: Layout) -> Iterator[str]:
    if layout is CONLLU and sentence.predicates:
        yield "predicates and arguments"
    if layout is not CONLL09 and sentence.gold.has_tree and sentence.predicted.has_tree:
        yield "the predicted layer"
    if layout.node_cells < 10 and (any(sentence.deps) or any(sentence.misc)):
        yield "DEPS and MISC"
    if not layout.node_cells and sentence.nodes:
        yield "multiword ranges and empty nodes"
    if layout is CONLL09 and any(sentence.gold.upos) and sentence.gold.pos != sentence.gold.upos:
        yield "UPOS"


@contextmanager
def _opened(output: PathLike | TextIO) -> Iterator[TextIO]:
    if isinstance(output, io.IOBase) or hasattr(output, "write"):
        yield output  # type: ignore[misc]
        return
    with replacing(output) as scratch:
        opener = gzip.open if Path(output).suffix == ".gz" else open
        with opener(scratch, "wt", encoding="utf-8", newline="\n") as stream:
            yield stream
