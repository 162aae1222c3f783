"""Detects whether the positions in an up2 file are token IDs or row numbers, which differ after an empty node.

Some published files count rows: with the rows 1 2 2.1 3 4 5, a predicate written on 3 is the node 2.1, and A1:5 is
token 4. Nothing declares this, so each such sentence is read both ways, and the reading that fits the trees wins.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from .._util.errors import FormatError
from ..corpus.sentence import Reading, Sentence
from .blocks import Block, cell_of, stored_block
from .layout import Layout
from .up2 import NUMBERING, empty_nodes

# Evidence is how many more predicates and arguments fit the tree by row number than by ID.
_PROOF = 10  # the evidence when only one reading is valid; a total this large also ends the lookahead
_MIN_FILE_EVIDENCE = 2
_MIN_SENTENCE_EVIDENCE = (
    3  # the evidence that lets a sentence differ from the rest of its file, as when files were joined
)
_LOOKAHEAD = 2_000  # sentences


def with_numbering(blocks: Iterable[Block], layout: Layout) -> Iterator[Block]:
    """Set each block's `reading` and yield it.

    Blocks are buffered only while an empty node leaves the numbering in doubt.
    """
    waiting: list[tuple[Block, int | None]] = []
    total = 0
    for block in blocks:
        if stated := next(filter(None, map(NUMBERING.fullmatch, block.comments)), None):
            block.reading = "rows" if stated[1] == "rows" else "usual"
        evidence = None if stated else _evidence(block, layout)
        total += evidence or 0
        waiting.append((block, evidence))
        if waiting[0][1] is None or abs(total) >= _PROOF or len(waiting) >= _LOOKAHEAD:
            yield from (_with_reading(*each, total) for each in waiting)
            waiting = []
    yield from (_with_reading(*each, total) for each in waiting)


def with_stated_numbering(sources: Sequence[str], sentences: Sequence[Sentence], layout: Layout) -> list[str]:
    """Return the sentences' lines, adding a `# numbering` comment to any that would otherwise be misread."""
    texts = list(sources)
    with_nodes = [at for at, each in enumerate(sentences) if empty_nodes(each.nodes) and not each.fault]
    while True:  # repeat, since a sentence with the comment no longer counts as evidence for the others
        blocks = with_numbering((stored_block(texts[at]) for at in with_nodes), layout)
        both = zip(with_nodes, blocks, strict=True)
        misread = {
            at: name for at, block in both if (name := _numbering_to_state(sentences[at], texts[at], block, layout))
        }
        if not misread:
            return texts
        for at, name in misread.items():
            texts[at] = texts[at].replace("\n", f"\n# numbering = {name}\n", 1)


def _numbering_to_state(sentence: Sentence, text: str, block: Block, layout: Layout) -> str | None:
    """Return the numbering to state in a comment, or None if the block is read correctly without one.

    Lines that srldb generates, rather than copies from the source, always use IDs.
    """
    if any(map(NUMBERING.fullmatch, block.comments)) or _evidence(block, layout) is None:
        return None
    if text != sentence.source or not sentence.as_read:
        return "ids" if block.remarks else None
    reading = sentence.as_read.reading
    return None if reading in ("0.1", block.reading) else "rows" if reading == "rows" else "ids"


def _with_reading(block: Block, evidence: int | None, total: int) -> Block:
    if evidence is None:
        return block
    if abs(evidence) < _MIN_SENTENCE_EVIDENCE:
        evidence = total if abs(total) >= _MIN_FILE_EVIDENCE else 0
    if evidence >= 0:
        block.remark(0, "row_numbers" if evidence else "doubtful_numbers", _empty_node_in(block))
    block.reading = "rows" if evidence > 0 else "usual"
    return block


def _empty_node_in(block: Block) -> str:
    for each in filter(None, (block, block.syntax)):
        column = each.columns.index("ID") if "ID" in each.columns else 0
        for line in each.row_lines:
            if "." in (identifier := cell_of(line.split("\t", column + 1), column)):
                return identifier
    return ""


def _evidence(block: Block, layout: Layout) -> int | None:
    """Return how much better row numbers fit the tree than IDs do, or None if the choice makes no difference."""
    if block.error or not _empty_node_in(block):
        return None
    by_ids, by_rows = (_try_reading(block, layout, reading) for reading in ("usual", "rows"))
    if by_ids and by_rows:
        return None if by_ids == by_rows else _tree_fit(*by_rows) - _tree_fit(*by_ids)
    return _PROOF if by_rows else -_PROOF if by_ids else None


def _try_reading(block: Block, layout: Layout, reading: Reading) -> tuple[Sentence, int] | None:
    """Return the sentence under one reading and its number of predicates on empty nodes, or None if it is invalid."""
    trial = replace(block, reading=reading, remarks=[])
    try:
        sentence = layout.read(trial, True)
    except FormatError:
        return None
    return sentence, sum(remark.kind == "predicate_on_empty_node" for remark in trial.remarks)


def _tree_fit(sentence: Sentence, on_empty_nodes: int) -> int:
    """Score how well the semantics fit the tree.

    Most predicates are verbs, and most arguments are their dependents. A predicate on an empty node counts too, since
    an empty node is usually an elided verb.
    """
    layer, fit = sentence.gold, on_empty_nodes
    for predicate in sentence.predicates:
        fit += layer.upos[predicate.token - 1] in ("VERB", "AUX")
        fit += sum(layer.head[argument.head - 1] == predicate.token for argument in predicate.arguments)
    return fit
