"""Reading sentences from files."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain, compress, islice

from .._util.errors import FormatError, SrldbError
from .._util.files import PathLike
from .._util.plurals import count_of
from ..corpus.columns import in_batches
from ..corpus.edits import snapshot
from ..corpus.rules import LABELS_ONLY, is_bracketed
from ..corpus.sentence import Declared, Layer, LayerName, Origin, Reading, Sentence
from .blocks import Block, display_name, stored_block
from .bracket_rows import GAP
from .declarations import declared_columns
from .detection import DECLARED, LAYOUTS, declared_layout, read_file
from .layout import Layout, words_of
from .numbering import with_numbering
from .oddities import Oddities
from .treebank import Treebank, UnjoinedError
from .up2 import UP2_MERGED, UP2_STAND_OFF, has_stars

log = logging.getLogger(__name__)

# The published English corpus marks the sentences that PropBank lacks, or whose tokens it could not match.
_NOT_IN_PROPBANK = re.compile(r"#\s*propbank\s*=\s*(no-up|diff-number-tokens)")
_SAMPLED = 500  # the number of sentences that may be examined to learn a file's conventions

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
    """Stream the sentences of a file or a brat folder, or of standard input for `-`.

    By default the format is detected from the content. `syntax` is the UD file that holds the syntax of a stand-off
    or bracket file. With `skip_invalid`, each faulty sentence is left out with a warning. With `marks_only`, the file
    is treated as input to a labeller: its senses only mark the predicates, so it needs no label columns.
    """
    return Reader(encoding, syntax, skip_invalid).valid(path, format, marks_only=marks_only)


@dataclass(frozen=True)
class Blocks:
    """Consecutive blocks of a file, which any process can read as sentences. The options are those of `sentence_of`."""

    blocks: list[Block]
    layout: Layout
    _: KW_ONLY
    lenient: bool
    marks_only: bool = False
    layer: LayerName | None = None
    needs_tree: bool = False

    def __iter__(self) -> Iterator[Sentence]:
        options = {name: getattr(self, name) for name in ("marks_only", "lenient", "layer", "needs_tree")}
        return (sentence_of(block, self.layout, **options) for block in self.blocks)

    def size(self) -> int:
        return sum(map(Block.size, self.blocks))

    def only(self, kept: Iterable[bool]) -> "Blocks":
        return replace(self, blocks=list(compress(self.blocks, kept)))


@dataclass
class LeftOut:
    """Warns of each faulty sentence of a file, and at the end of their number."""

    _count: int = 0
    _total: int = 0

    def add(self, fault: FormatError | None) -> None:
        """Count the next sentence, which has this fault or none."""
        self._total += 1
        if fault and not isinstance(fault, UnjoinedError):  # the treebank counts those in one warning
            self._count += 1
            log.warning("Left out sentence %d: %s", self._total, fault)

    def warn(self, path: PathLike) -> None:
        if self._count:
            log.warning("%s: left out %d of %s.", display_name(path), self._count, count_of(self._total, "sentence"))


class Reader:
    """Reads the files of one command, all with the same options."""

    def __init__(self, encoding: str = "utf-8", syntax: Paths | None = None, skip_invalid: bool = False) -> None:
        self.encoding, self.skip_invalid = encoding, skip_invalid
        paths = listed(syntax)
        self._treebank = Treebank(paths, encoding, lenient=skip_invalid) if paths else None
        self._stdin_uses = paths.count("-")

    def valid(self, path: PathLike, format: str | None = None, *, marks_only: bool = False) -> Iterator[Sentence]:
        """Yield the valid sentences. With `skip_invalid`, faulty ones are left out with a warning."""
        left_out = LeftOut()
        for sentence in self.in_place(path, format, marks_only=marks_only):
            left_out.add(sentence.fault)
            if not sentence.fault:
                yield sentence
        left_out.warn(path)

    def batches(self, path: PathLike, format: str | None, rows: int) -> Iterator[Blocks]:
        """Yield a file in batches of about this many rows, to be stored as they are read."""
        layout, blocks = self.blocks(path, format)
        has_trees, blocks = _has_trees(blocks, layout)
        for batch in in_batches(blocks, rows, Block.size, before_error=True):
            yield Blocks(batch, layout, lenient=self.skip_invalid, needs_tree=has_trees)

    def in_place(
        self, path: PathLike, format: str | None = None, *, marks_only: bool = False, allow_cycles: bool = False
    ) -> Iterator[Sentence]:
        """Yield every sentence. With `skip_invalid`, a faulty one is yielded as a placeholder with a `fault`."""
        layout, blocks = self.blocks(path, format)
        has_trees, blocks = _has_trees(blocks, layout)
        oddities = Oddities()
        for block in blocks:
            block.allows_cycles = allow_cycles
            sentence = sentence_of(
                block, layout, marks_only=marks_only, lenient=self.skip_invalid, needs_tree=has_trees
            )
            oddities.add(sentence)
            yield sentence
        oddities.warn()

    def detected(self, path: PathLike, format: str | None = None) -> tuple[Layout, Iterator[Block]]:
        """Return a file's layout and its blocks, without joining them to any syntax."""
        self._stdin_uses += path == "-"
        if self._stdin_uses > 1:
            raise SrldbError("Only one of the files can be standard input.")
        return read_file(path, format, self.encoding, lenient=self.skip_invalid)

    def blocks(self, path: PathLike, format: str | None = None) -> tuple[Layout, Iterator[Block]]:
        """Return a file's layout and its blocks. `sentence_of` can read each block independently."""
        layout, blocks = self.detected(path, format)
        if layout.name in LABELS_ONLY:
            if self._treebank:
                log.warning("--syntax is not used for %s, since jsonl and brat take no trees.", display_name(path))
            return layout, blocks
        if layout is UP2_MERGED and self._treebank:
            first = next(blocks)
            declared, blocks = declared_columns(first.declaration), chain([first], blocks)
            if "ID" in declared and "HEAD" not in declared:  # prefer the treebank to a column such as STANZA:HEAD
                layout = UP2_STAND_OFF
        if is_bracketed(layout.name) and self._treebank:
            return layout, self._treebank.joined(blocks, layout)
        blocks = _checked(blocks, layout, self._treebank_for(layout, display_name(path)))
        return layout, with_numbering(_with_stars(blocks), layout) if layout.format == "up2" else blocks

    def _treebank_for(self, layout: Layout, name: str) -> Treebank | None:
        if layout is not UP2_STAND_OFF:
            if self._treebank:
                log.warning("%s has its own syntax, so --syntax is not used for it.", name)
            return None
        if not self._treebank:
            raise FormatError(name, 1, "this is stand-off up2, with no syntax. Name its UD file with --syntax.")
        self._treebank.load()  # load it now, so that a fault in the whole UD file is never skipped
        return self._treebank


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


def _has_trees(blocks: Iterator[Block], layout: Layout) -> tuple[bool, Iterator[Block]]:
    """Return whether the file has trees, and an iterator over all its blocks.

    A file may have no trees at all, but in a file that has some, a sentence without one is faulty.
    """
    seen = []
    for block in islice(blocks, 0 if layout.name in LABELS_ONLY else _SAMPLED):
        seen.append(block)
        trial = replace(block, remarks=[], allows_cycles=True)
        if sentence_of(trial, layout, marks_only=True, lenient=True).written_layer.has_tree:
            return True, chain(seen, blocks)
    return False, chain(seen, blocks)


def _with_stars(blocks: Iterator[Block]) -> Iterator[Block]:
    """Tell each block whether its file writes * for an empty value."""

    def shows_stars(block: Block) -> bool:
        return any("*" in line for line in block.row_lines) and has_stars(block)

    first = list(islice(blocks, _SAMPLED))
    uses_stars = any(map(shows_stars, first))
    for block in chain(first, blocks):
        block.uses_stars = uses_stars = uses_stars or shows_stars(block)
        yield block


def sentence_of(
    block: Block,
    layout: Layout,
    *,
    marks_only: bool,
    lenient: bool,
    layer: LayerName | None = None,
    needs_tree: bool = False,
) -> Sentence:
    """Parse a block into a sentence.

    The sentence is faulty if it has no tree in `layer` or, with `needs_tree`, no tree in either layer. If `lenient` is
    true, a faulty block gives a sentence with a `fault` instead of raising an error. So does a bracket sentence that
    the UD file lacks, since the two files need not hold the same sentences.
    """
    try:
        if block.error:
            raise block.error
        sentence = block.sentence or _sentence(block, layout, marks_only)
        if sentence.fault:
            raise sentence.fault
        if layer and not sentence.layer(layer).has_tree:
            raise (block.syntax or block).fault(0, sentence.missing_tree(layer))
        if needs_tree and not sentence.written_layer.has_tree:
            raise (block.syntax or block).fault(0, sentence.missing_tree("gold"))
    except FormatError as fault:
        if not (lenient or isinstance(fault, UnjoinedError)):
            raise
        return _faulty(block, layout, fault)
    return sentence


def reread(source: str, layout_name: str, reading: Reading = "usual") -> Sentence:
    """Rebuild a sentence from its `source` and the name of its layout."""
    block = stored_block(source, bracketed=is_bracketed(layout_name))
    block.reading = reading
    return replace(_sentence(block, LAYOUTS[layout_name], marks_only=True), origin=None)


def _check_block(block: Block, layout: Layout, columns: Sequence[str]) -> None:
    """Raise an error if the block is faulty or does not have the file's columns.

    Concatenated files may order their columns differently, but must have the same ones.
    """
    if block.error:
        raise block.error
    if layout in DECLARED and not block.declaration:
        raise block.fault(0, "this comes before '# global.columns', which must head the file.")
    if set(block.columns) != set(columns) if layout in DECLARED else declared_layout(block):
        cause = f"'# global.columns' changes the layout here, in a file that began as {layout.name}."
        raise block.fault(0, f"{cause} Keep the files apart.")


def is_not_in_propbank(comments: Sequence[str]) -> bool:
    return any(map(_NOT_IN_PROPBANK.match, comments))


def _sentence(block: Block, layout: Layout, marks_only: bool) -> Sentence:
    sentence = layout.read(block, marks_only)
    is_declared = block.declaration or is_bracketed(layout.name)
    _set(
        sentence,
        unannotated=sentence.unannotated or is_not_in_propbank(sentence.comments),
        layout=layout.name,
        source=block.source,
        origin=Origin(block.file, block.numbers[0], block.short_rows),
        declared=Declared(block.declaration, block.columns, [*block.comments], block.rows) if is_declared else None,
    )
    return _with_snapshot(sentence, block)


def _with_snapshot(sentence: Sentence, block: Block) -> Sentence:
    return _set(sentence, as_read=snapshot(sentence, block.reading, block.remarks or ()))


def _set(sentence: Sentence, **fields: object) -> Sentence:
    # Mutating the frozen sentence is safe, as nothing else refers to it yet. Another copy would slow all reading.
    for name, value in fields.items():
        object.__setattr__(sentence, name, value)
    return sentence


def _faulty(block: Block, layout: Layout, fault: FormatError) -> Sentence:
    """Build the placeholder for a faulty sentence, with only its words and its lines without their semantics."""
    if block.sentence:
        return replace(block.sentence, predicates=[], extents={}, provenance=None, fault=fault)
    separator = GAP if block.bracketed else "\t"
    blanked = iter([separator.join(layout.blank(row, block.columns)) for row in block.rows])
    comments = set(block.comments)
    lines = [line if line in comments else next(blanked) for line in block.lines]
    forms = words_of(block, layout)
    length = len(forms) or 1
    sentence = Sentence(
        forms or ["_"],
        Layer.empty(length),
        Layer.empty(length),
        predicates=[],
        deps=[None] * length,
        misc=[None] * length,
        comments=block.comments,
        layout=layout.name,
        source=replace(block, lines=lines).source,
        origin=Origin(block.file, block.numbers[0]),
        fault=fault,
    )
    return _with_snapshot(sentence, block)
