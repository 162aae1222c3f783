"""What a layout cannot hold of a sentence."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from ..printable import printable
from .conll09 import CONLL09
from .layout import Layout
from .sentence import Sentence
from .up2 import UP2_MERGED

log = logging.getLogger(__name__)


class Losses:
    """Gathers what is lost of many sentences, for one warning."""

    def __init__(self) -> None:
        self._lost: dict[str, str] = {}  # each kind, with its first example

    def add(self, kind: str, example: str = "") -> None:
        self._lost.setdefault(kind, example)

    def update(self, later: "Losses") -> None:
        self._lost = later._lost | self._lost

    def fitted(self, sentence: Sentence, layout: Layout) -> Sentence:
        """The sentence with senses and labels that the layout can spell."""
        if layout.name == sentence.layout and sentence.source is not None:
            return sentence
        if layout.name != sentence.layout:
            for kind in _lost_in_conversion(sentence, layout):
                self.add(kind)
        if not layout.spell:
            return sentence
        spelt = list(map(layout.spell, sentence.predicates))
        for old, new in zip(sentence.predicates, spelt, strict=True):
            if old.sense != new.sense:
                self.add("the spelling of senses", f" ({old.sense} is written {new.sense})")
            for argument in old.arguments:
                (label,) = (each.label for each in layout.spell(old._replace(arguments=[argument])).arguments)
                if label != argument.label:
                    self.add("the spelling of labels", f" ({argument.label} is written {label})")
        return replace(sentence, predicates=spelt)

    def warn(self, layout: Layout) -> None:
        if self._lost:
            lost = "; ".join(kind + example for kind, example in sorted(self._lost.items()))
            log.warning("%s cannot hold, and the output lacks: %s.", layout.format, printable(lost))


def _lost_in_conversion(sentence: Sentence, layout: Layout) -> Iterator[str]:
    if layout.format == "conllu" and sentence.predicates:
        yield "predicates and arguments"
    # A model's spans follow from the tree, so only annotated ones can be lost.
    arguments = (argument for predicate in sentence.predicates for argument in predicate.arguments)
    if layout.format != "up2" and any(each.span and each.probability is None for each in arguments):
        yield "argument spans"
    if layout is not CONLL09:
        name, other = ("predicted", sentence.predicted) if sentence.gold.has_tree else ("gold", sentence.gold)
        if other.has_tree or any(map(any, other)):
            yield f"the {name} layer"
    node_cells = [cell for node in sentence.nodes for cell in node.cells[8:] if cell != "_"]
    if layout.node_cells < 10 and (any(sentence.deps) or any(sentence.misc) or node_cells):
        yield "DEPS and MISC"
    if not layout.node_cells and sentence.nodes:
        yield "multiword ranges and empty nodes"
    if layout is CONLL09 and any(
        upos not in (None, pos) for upos, pos in zip(sentence.gold.upos, sentence.gold.pos, strict=True)
    ):
        yield "UPOS"
    if sentence.declared:
        yield from (f"the column {name}" for name in sentence.declared.columns if name not in UP2_MERGED.columns)
