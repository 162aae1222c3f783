"""Reading sentences from files."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..exceptions import FormatError, SrldbError
from ..files import PathLike
from .blocks import Block, cell_of, display_name, read_blocks, stored_block
from .formats import DECLARED, LAYOUTS, declared_layout, detect
from .layout import Layout
from .sentence import Declared, Layer, LayerName, Origin, Sentence
from .table import NODE_ID
from .treebank import Treebank
from .up2 import UP2_STAND_OFF

log = logging.getLogger(__name__)

# A quote and a comma as a spreadsheet saves them. They could be words, so they are not undone.
_QUOTED = frozenset(['""""', '","'])
_QUOTED_WARNING = (
    "a word has quotes around it, which are read as part of it. If a spreadsheet added them, save without quoting."
)

Paths = PathLike | Sequence[PathLike]


def listed(paths: Paths | None) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


def read(
    path: PathLike,
    format: str | None = None,
    *,
    encoding: str = "utf-8",
    syntax: Paths | None = None,
    skip_invalid: bool = False,
    marks_only: bool = False,
) -> Iterator[Sentence]:
    """Stream the sentences of a file, or of standard input for `-`.

    The content tells the format. `syntax` is the UD file of a stand-off one. With `skip_invalid`, each faulty
    sentence is left out with a warning. With `marks_only`, the file is input to a labeller:
    its senses only mark the predicates, so it needs no label columns.
    """
    return Reader(encoding, syntax, skip_invalid).valid(path, format, marks_only=marks_only)


class Reader:
    """How the files of one command are read."""

    def __init__(self, encoding: str = "utf-8", syntax: Paths | None = None, skip_invalid: bool = False) -> None:
        self.encoding, self.skip_invalid = encoding, skip_invalid
        paths = listed(syntax)
        self._treebank = Treebank(paths, encoding, lenient=skip_invalid) if paths else None
        self._stdin_uses = paths.count("-")

    def valid(self, path: PathLike, format: str | None = None, *, marks_only: bool = False) -> Iterator[Sentence]:
        left_out, total = 0, 0
        for sentence in self.in_place(path, format, marks_only=marks_only):
            total += 1
            if sentence.fault:
                left_out += 1
                log.warning("Left out sentence %d: %s", total, sentence.fault)
            else:
                yield sentence
        if left_out:
            log.warning("%s: left out %d of %d sentences.", display_name(path), left_out, total)

    def in_place(self, path: PathLike, format: str | None = None, *, marks_only: bool = False) -> Iterator[Sentence]:
        """Every sentence. With `skip_invalid`, a faulty one keeps its place and has a `fault`."""
        layout, blocks = self.blocks(path, format)
        oddities = Oddities()
        for block in blocks:
            sentence = sentence_of(block, layout, marks_only=marks_only, lenient=self.skip_invalid)
            oddities.add(sentence)
            yield sentence
        oddities.warn()

    def blocks(self, path: PathLike, format: str | None = None) -> tuple[Layout, Iterator[Block]]:
        """A file's layout, and its blocks, each of which `sentence_of` can read alone."""
        self._stdin_uses += path == "-"
        if self._stdin_uses > 1:
            raise SrldbError("Only one of the files can be standard input.")
        name = display_name(path)
        layout, blocks = detect(read_blocks(path, self.encoding, lenient=self.skip_invalid), name, format)
        return layout, _checked(blocks, layout, self._treebank_for(layout, name))

    def _treebank_for(self, layout: Layout, name: str) -> Treebank | None:
        if layout is not UP2_STAND_OFF:
            if self._treebank:
                log.warning("%s has its own syntax, so --syntax is not used for it.", name)
            return None
        if not self._treebank:
            raise FormatError(name, 1, "this is stand-off up2, with no syntax. Name its UD file with --syntax.")
        self._treebank.load()  # a fault of the whole UD file is not one to skip
        return self._treebank


@dataclass
class Oddities:
    """What a file is read in spite of, gathered for one warning of each kind."""

    quoted: str | None = None  # the place of the first word in quotes
    short_rows: int = 0
    first_short: Origin | None = None

    def add(self, sentence: Sentence) -> None:
        if not sentence.origin or sentence.fault:
            return
        if not self.quoted and not _QUOTED.isdisjoint(sentence.forms):
            self.quoted = sentence.place
        if sentence.origin.short_rows:
            self.short_rows += sentence.origin.short_rows
            self.first_short = self.first_short or sentence.origin

    def update(self, later: "Oddities") -> None:
        self.quoted, self.first_short = self.quoted or later.quoted, self.first_short or later.first_short
        self.short_rows += later.short_rows

    def warn(self) -> None:
        if self.quoted:
            log.warning("%s: %s", self.quoted, _QUOTED_WARNING)
        if self.first_short:
            log.warning(
                "%s: %d rows lack label cells at their end, which were read as empty "
                "(the first is in the sentence at line %d).",
                self.first_short.file,
                self.short_rows,
                self.first_short.line,
            )


def _checked(blocks: Iterator[Block], layout: Layout, treebank: Treebank | None) -> Iterator[Block]:
    columns: tuple[str, ...] = ()
    for block in blocks:
        columns = columns or block.columns
        try:
            _check_block(block, layout, columns)
            block.syntax = treebank.syntax_of(block) if treebank else None
        except FormatError as fault:
            block.error = fault
        yield block


def sentence_of(
    block: Block, layout: Layout, *, marks_only: bool, lenient: bool, layer: LayerName | None = None
) -> Sentence:
    """When `lenient`, a faulty block gives a sentence with a `fault`. To lack a tree in `layer` is a fault."""
    try:
        if block.error:
            raise block.error
        sentence = _sentence(block, layout, marks_only)
        if layer and not sentence.layer(layer).has_tree:
            raise block.fault(0, f"it has no {layer} tree. Try --layer {sentence.default_layer}.")
    except FormatError as fault:
        if not lenient:
            raise
        return _faulty(block, layout, fault)
    return sentence


def reread(source: str, layout_name: str) -> Sentence:
    """The sentence whose `source` and `layout` these are."""
    return replace(_sentence(stored_block(source), LAYOUTS[layout_name], marks_only=True), origin=None)


def _check_block(block: Block, layout: Layout, columns: Sequence[str]) -> None:
    """Files that were joined may order their columns differently, but must have the same ones."""
    if block.error:
        raise block.error
    if layout in DECLARED and not block.declaration:
        raise block.fault(0, "this comes before '# global.columns', which must head the file.")
    if set(block.columns) != set(columns) if layout in DECLARED else declared_layout(block):
        cause = f"'# global.columns' changes the layout here, in a file that began as {layout.name}."
        raise block.fault(0, f"{cause} Keep the files apart.")


def _sentence(block: Block, layout: Layout, marks_only: bool) -> Sentence:
    sentence = layout.read(block, marks_only)
    if not (sentence.gold.has_tree or sentence.predicted.has_tree):
        raise (block.syntax or block).fault(
            0, "the sentence has no dependency tree: its heads are empty. Parse it first."
        )
    return replace(
        sentence,
        layout=layout.name,
        source=block.source,
        origin=Origin(block.file, block.numbers[0], block.short_rows),
        declared=Declared(block.declaration, block.columns, block.comments, block.rows) if block.declaration else None,
    )


def _faulty(block: Block, layout: Layout, fault: FormatError) -> Sentence:
    """What can be trusted of a faulty sentence: its words, and its lines without their semantics."""
    blanked = iter(["\t".join(layout.blank(row, block.columns)) for row in block.rows])
    comments = set(block.comments)
    lines = [line if line in comments else next(blanked) for line in block.lines]
    worded = block.syntax or block
    columns = worded.columns or ("ID", "FORM")
    identifier, form = (columns.index(name) if name in columns else len(columns) for name in ("ID", "FORM"))
    forms = [cell_of(row, form) or "_" for row in worded.rows if not NODE_ID.fullmatch(cell_of(row, identifier))]
    empty = Layer.empty(len(forms) or 1)
    return Sentence(
        forms or ["_"],
        empty,
        empty,
        predicates=(),
        deps=empty.lemma,
        misc=empty.lemma,
        comments=block.comments,
        layout=layout.name,
        source=replace(block, lines=lines).source,
        origin=Origin(block.file, block.numbers[0]),
        fault=fault,
    )
