"""The UD files that give a stand-off corpus or a bracket file its syntax."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from .._util.errors import FormatError, SrldbError
from .._util.files import PathLike
from .._util.plurals import count_of
from ..corpus.sentence import sent_id_in, source_sent_id_in
from .blocks import Block, display_name, read_blocks
from .conllu import CONLLU
from .detection import detect
from .layout import Layout
from .pairing import Key, paired

log = logging.getLogger(__name__)


class UnjoinedError(FormatError):
    """A sentence of a bracket file has no match in the UD files."""


class Treebank:
    """The sentences of the UD files, which are read once and shared by all the files that are joined to them."""

    def __init__(self, paths: Sequence[PathLike], encoding: str, *, lenient: bool) -> None:
        self._paths, self._encoding, self._lenient = paths, encoding, lenient
        self._names = ", ".join(map(display_name, paths))
        self._index: dict[str, list[Block]] = {}

    def load(self) -> None:
        self._index = self._index or self._read()

    @cached_property
    def _blocks(self) -> list[Block]:
        found: list[Block] = []
        for path in self._paths:
            name = display_name(path)
            layout, blocks = detect(read_blocks(path, self._encoding, lenient=self._lenient), name, None)
            if layout.format not in ("conllu", "up1"):
                raise SrldbError(f"--syntax takes a plain CoNLL-U file or an up1 file, and {name} is {layout.format}.")
            found += blocks if layout.format == "conllu" else (_without_semantics(each, layout) for each in blocks)
        return found

    @cached_property
    def _keys(self) -> list[Key]:
        return [Key.of(_copy(block), CONLLU) for block in self._blocks]

    def _read(self) -> dict[str, list[Block]]:
        index: dict[str, list[Block]] = {}
        for block in self._blocks:
            if sent_id := sent_id_in(block.comments):
                index.setdefault(sent_id, []).append(block)
        if not index:
            raise SrldbError(f"{self._names} has no '# sent_id' comments, by which a stand-off file is joined to it.")
        return index

    def _key_of(self, block: Block) -> str | None:
        sent_id, source = sent_id_in(block.comments), source_sent_id_in(block.comments)
        # A treebank that was exported from the joined corpus has the stand-off file's sent_id.
        same_id = self._index.get(sent_id or "", [])
        is_exported = any(source_sent_id_in(each.comments) == source for each in same_id)
        return source if source and not is_exported else sent_id

    def syntax_of(self, block: Block) -> Block:
        sent_id = self._key_of(block)
        if not sent_id:
            raise block.fault(0, f"the sentence has no '# sent_id', by which to find it in {self._names}.")
        if sent_id not in self._index:
            raise block.fault(0, f"there is no sentence '{sent_id}' in {self._names}. Give its UD file to --syntax.")
        first, *others = self._index[sent_id]
        if other := next((each for each in others if each.lines != first.lines), None):
            places = " and ".join(f"{each.file}, line {each.numbers[0]}" for each in (first, other))
            raise block.fault(0, f"two different sentences have the sent_id '{sent_id}': {places}.")
        if first.error:
            raise first.error
        return _copy(first)

    def joined(self, brackets: Iterable[Block], layout: Layout) -> Iterator[Block]:
        """Yield the blocks of a bracket file, each with its `syntax` or else an `UnjoinedError`."""
        blocks = list(brackets)
        pairs = paired([Key.of(_copy(block), layout) for block in blocks], self._keys)
        for at, block in enumerate(blocks):
            if at in pairs:
                syntax = self._blocks[pairs[at]]
                block.syntax, block.error = _copy(syntax), block.error or syntax.error
            elif not block.error:
                block.error = UnjoinedError(block.file, block.numbers[0], f"{self._names} has no such sentence.")
        if unjoined := [block for block in blocks if isinstance(block.error, UnjoinedError)]:
            log.warning(
                "%s, line %d: skipped %d of %s, for which %s has no sentence with the same words or, if they are "
                "masked, with the same id and length.",
                unjoined[0].file,
                unjoined[0].numbers[0],
                len(unjoined),
                count_of(len(blocks), "sentence"),
                self._names,
            )
        return map(_copy, blocks)


def _copy(block: Block) -> Block:
    """Return a copy to read, so that a block that is kept does not also keep its cells, which take far more memory."""
    return replace(block, remarks=[], syntax=block.syntax and _copy(block.syntax))


def _without_semantics(block: Block, layout: Layout) -> Block:
    """Return a block of up1 as plain CoNLL-U."""
    padding = ["_"] * (CONLLU.node_cells - layout.node_cells)
    rows = ["\t".join(line.split("\t")[: layout.node_cells] + padding) for line in block.row_lines]
    return replace(block, lines=[*block.comments, *rows], row_lines=rows)
