"""Tracking the information that is lost when a layout cannot hold all of a sentence."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from .._util.printable import printable
from ..corpus.rules import LABELS_ONLY, holds_spans, is_bracketed
from ..corpus.sentence import Sentence
from ..corpus.spans import with_phrases
from .brackets import split_sense, without_overlaps
from .conll05 import PROPS, holds_sense_numbers
from .conll09 import CONLL09
from .conll2012 import PROPBANK
from .conllu_plus import foreign_cells
from .declarations import COLUMNS
from .layout import Layout
from .up2 import UP2_MERGED, UP2_STAND_OFF

log = logging.getLogger(__name__)


class Losses:
    """Collects what is lost in writing many sentences, so that it can be reported in one warning."""

    def __init__(self) -> None:
        self._lost: dict[str, str] = {}  # each kind, with its first example

    def add(self, kind: str, example: str = "") -> None:
        self._lost.setdefault(kind, example)

    def update(self, later: "Losses") -> None:
        self._lost = later._lost | self._lost

    def fitted(self, sentence: Sentence, layout: Layout) -> Sentence:
        """Return the sentence with its senses and labels spelt as the layout requires, and record what is lost."""
        if layout.name == sentence.layout and sentence.source is not None:
            return sentence
        for kind in _lost(sentence, layout):
            self.add(kind)
        if is_bracketed(layout.name):
            sentence = self._without_overlaps(with_phrases(self._with_joined_spans_only(sentence)))
        if not layout.spell:
            return sentence
        spelt = list(map(layout.spell, sentence.predicates))
        for old, new in zip(sentence.predicates, spelt, strict=True):
            if new is old:
                continue
            if old.sense != new.sense:
                self.add("the spelling of senses", f" ({old.sense} is written {new.sense})")
            for argument in old.arguments:
                (label,) = (each.label for each in layout.spell(old._replace(arguments=[argument])).arguments)
                if label != argument.label:
                    self.add("the spelling of labels", f" ({argument.label} is written {label})")
            if layout.format == "up2" and set(old.arguments) != set(new.arguments):
                self.add("a span that misses its head, beside an argument of the same label that has no span")
        return replace(sentence, predicates=spelt)

    def add_joined_spans(self, sentence: Sentence, layout: Layout) -> None:
        """Record the loss of spans that were joined from a bracket file. A store keeps these, but a file may not."""
        if sentence.joined_spans is None:
            return
        if _has_gold_span(sentence) and not (holds_spans(layout.name) and layout.name != sentence.layout):
            self.add("argument spans")
        if sentence.extents and not is_bracketed(layout.name):
            self.add("the extents of predicates")

    def _with_joined_spans_only(self, sentence: Sentence) -> Sentence:
        """Leave out the head labels that a joined bracket file lacks, since the rule's spans could cut gold ones."""
        if all(each.span for predicate in sentence.predicates for each in predicate.arguments):
            return sentence
        if sentence.joined_spans is False:
            self.add("the difference between gold spans and those that follow from the tree")
        if not (sentence.joined_spans and sentence.has_gold_spans):
            return sentence
        self.add("the head labels that have no gold span", f" ({sentence.place})")
        predicates = [each._replace(arguments=[a for a in each.arguments if a.span]) for each in sentence.predicates]
        return replace(sentence, predicates=predicates)

    def _without_overlaps(self, sentence: Sentence) -> Sentence:
        predicates = [without_overlaps(each, sentence.extent(each)) for each in sentence.predicates]
        if any(new.arguments != list(old.arguments) for old, new in zip(sentence.predicates, predicates, strict=True)):
            self.add("the overlapping parts of spans", f" ({sentence.place})")
        return replace(sentence, predicates=predicates)

    def warn(self, layout: Layout) -> None:
        if self._lost:
            lost = "; ".join(kind + example for kind, example in sorted(self._lost.items()))
            log.warning("Left out because %s cannot hold them: %s.", layout.format, printable(lost))


def _lost(sentence: Sentence, layout: Layout) -> Iterator[str]:
    if is_bracketed(sentence.layout) and sentence.layout != layout.name and _has_further_columns(sentence):
        yield "any parse bits, names and coreference"
    if is_bracketed(layout.name):
        yield from _lost_in_brackets(sentence, layout)
        if layout.name == sentence.layout:  # its syntax, if it has any, is in a UD file
            return
    elif sentence.extents and sentence.joined_spans is None and layout.name not in LABELS_ONLY:
        yield "the extents of predicates"
    if layout.format == "conllu" and sentence.predicates:
        yield "predicates and arguments"
    if not holds_spans(layout.name) and _has_annotated_spans(sentence):
        yield "argument spans"
    # A parser's layer is kept by the store, and the writer warns about it.
    if layout is not CONLL09 and not sentence.parser:
        writes_gold = sentence.written_layer is sentence.gold
        name, other = ("predicted", sentence.predicted) if writes_gold else ("gold", sentence.gold)
        if other.has_tree or any(map(any, other)):
            yield f"the {name} layer"
    node_cells = [cell for node in sentence.nodes for cell in node.cells[8:] if cell != "_"]
    if layout.node_cells < 10 and (any(sentence.deps) or any(sentence.misc) or node_cells):
        yield "DEPS and MISC"
    if not layout.node_cells and sentence.nodes:
        yield "multiword ranges and empty nodes"
    if (layout is CONLL09 or is_bracketed(layout.name)) and any(
        upos not in (None, pos) for upos, pos in zip(sentence.gold.upos, sentence.gold.pos, strict=True)
    ):
        yield "UPOS"
    if declared := sentence.declared:
        is_kept = layout.name == sentence.layout and layout.columns
        if not (is_kept and foreign_cells(declared, layout.columns, len(sentence))):
            yield from (f"the column {name}" for name in declared.columns if name not in UP2_MERGED.columns)
        if is_kept:
            yield from (f"{name}, a column that the file does not declare" for name in _undeclared(sentence, layout))


def _has_further_columns(sentence: Sentence) -> bool:
    """Return whether a bracket sentence was read with columns that no field holds."""
    rows = sentence.declared.rows if sentence.declared else ()
    if sentence.layout == PROPBANK.name:
        return any(row[5] not in ("*", "-") for row in rows)
    return any(len(row) > 3 + len(sentence.predicates) for row in rows)


def _lost_in_brackets(sentence: Sentence, layout: Layout) -> Iterator[str]:
    has_numbers = any(split_sense(each.sense or "")[1] for each in sentence.predicates)
    if layout.format == "conll05" and has_numbers and not holds_sense_numbers(sentence, layout.name):
        yield "the numbers of senses"
    is_own = layout.name == sentence.layout
    if any(" " in form for form in sentence.forms) and not (is_own and sentence.gold.has_tree):
        yield "spaces within words, which are written as _"
    if is_own:
        return
    layer = sentence.written_layer
    parts = {
        "words and tags": layout is PROPS and set(sentence.forms) != {"_"},
        "dependency trees": layer.has_tree,
        "lemmas and features": any(layer.lemma) or any(layer.feats),
        "comments": bool(sentence.comments),
    }
    yield from (name for name, is_lost in parts.items() if is_lost)


def _undeclared(sentence: Sentence, layout: Layout) -> Iterator[str]:
    """Return the columns that an edit has filled but that the sentence's file does not declare."""
    assert sentence.declared
    needed = {"UP:ARGSPANS": _has_annotated_spans(sentence)}
    if layout is not UP2_STAND_OFF:
        columns = (*sentence.written_layer, sentence.deps, sentence.misc)
        needed |= dict(zip(COLUMNS[2:], map(any, columns), strict=True))
    return (name for name in layout.columns if needed.get(name) and name not in sentence.declared.columns)


def _has_annotated_spans(sentence: Sentence) -> bool:
    """Return whether the sentence's own lines need spans. A model's spans can be recomputed, so they are never lost."""
    return sentence.joined_spans is None and _has_gold_span(sentence)


def _has_gold_span(sentence: Sentence) -> bool:
    return any(each.has_gold_span for p in sentence.predicates for each in p.arguments)
