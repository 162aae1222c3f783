"""The UD files that give a stand-off corpus its syntax."""

from collections.abc import Sequence

from .._util.errors import SrldbError
from .._util.files import PathLike
from ..corpus.sentence import sent_id_in, source_sent_id_in
from .blocks import Block, display_name, read_blocks, stored_block
from .detection import detect


class Treebank:
    """An index of UD sentences by sent_id. The files are read once, and shared by all the stand-off files."""

    def __init__(self, paths: Sequence[PathLike], encoding: str, *, lenient: bool) -> None:
        self._paths, self._encoding, self._lenient = paths, encoding, lenient
        self._names = ", ".join(map(display_name, paths))
        self._index: dict[str, list[Block]] = {}

    def load(self) -> None:
        self._index = self._index or self._read()

    def _read(self) -> dict[str, list[Block]]:
        index: dict[str, list[Block]] = {}
        for path in self._paths:
            name = display_name(path)
            layout, blocks = detect(read_blocks(path, self._encoding, lenient=self._lenient), name, None)
            if layout.format != "conllu":
                raise SrldbError(f"--syntax takes a plain CoNLL-U file, and {name} is {layout.format}.")
            for block in blocks:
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
        syntax = stored_block(first.source, first.file)
        syntax.numbers, syntax.spaced = first.numbers, first.spaced
        return syntax
