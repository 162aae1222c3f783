"""The format of the CoNLL-2009 shared task, with a gold and a predicted layer side by side."""

import re
from dataclasses import replace

from ..corpus.sentence import LayerName, Sentence
from .blocks import Block
from .layout import Column, Grid, Layout, blank_from, fillpred_column, id_column, semantic_columns, text_column
from .table import Table

_WHITE_SPACE = re.compile(r"[^\S\t\n]")
_GOLD = {"lemma": 2, "xpos": 4, "feats": 6, "head": 8, "deprel": 10}
_GRID = Grid({"gold": _GOLD, "predicted": {name: at + 1 for name, at in _GOLD.items()}}, 12, has_fillpred=True)


def _read(block: Block, marks_only: bool) -> Sentence:
    table = Table(block, _GRID.width)
    gold, predicted = table.layer(_GRID.layers["gold"], "HEAD"), table.layer(_GRID.layers["predicted"], "PHEAD")
    predicates = table.predicates(_GRID.sense, has_fillpred=True, marks_only=marks_only)
    if any(predicate.sense for predicate in predicates):
        table.require(_GRID.sense + 1, "its PRED column")
    deps, misc = [None] * table.length, [None] * table.length
    unannotated = table.is_blank(_GRID.width)
    return Sentence(table.forms(), gold, predicted, predicates, deps, misc, (), block.comments, unannotated=unannotated)


def _write(sentence: Sentence) -> list[Column]:
    columns = [id_column(sentence), sentence.forms]
    for attribute in ("lemma", "pos", "feats", "head", "deprel"):
        columns += [text_column(getattr(layer, attribute)) for layer in (sentence.gold, sentence.predicted)]
    return [*columns, fillpred_column(sentence), *semantic_columns(sentence)]


def without_spaces(text: str) -> str:
    """Replace white space within cells with _, because eval09.pl splits a row at any white space."""
    return _WHITE_SPACE.sub("_", text)


def as_submission(sentence: Sentence, layer: LayerName) -> Sentence:
    """Copy the tree of `layer` to HEAD and DEPREL, which is where eval09.pl reads a system's tree.

    Comments, multiword ranges and empty nodes are dropped.
    """
    read = sentence.layer(layer)
    gold = sentence.gold._replace(head=read.head, deprel=read.deprel)
    return replace(sentence, gold=gold, comments=(), nodes=(), source=None)


CONLL09 = Layout("conll09", "conll09", _read, _write, blank_from(_GRID.sense), node_cells=0, grid=_GRID)
