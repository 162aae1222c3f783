"""The format of the CoNLL-2009 shared task, with a gold and a predicted layer side by side."""

import re
from dataclasses import replace

from ..corpus.sentence import Layer, LayerName, Sentence
from .blocks import Block
from .layout import Column, Layout, blank_from, fillpred_column, id_column, semantic_columns, text_column
from .table import Table

_WHITE_SPACE = re.compile(r"[^\S\t\n]")


def _layer(table: Table, shift: int, head_name: str) -> Layer:
    return Layer(
        lemma=table.cells(2 + shift),
        upos=[None] * table.length,
        xpos=table.tags(4 + shift),
        feats=table.cells(6 + shift),
        head=table.heads(8 + shift, head_name),
        deprel=table.tags(10 + shift),
    )


def _read(block: Block, marks_only: bool) -> Sentence:
    table = Table(block, 12)
    gold, predicted = _layer(table, 0, "HEAD"), _layer(table, 1, "PHEAD")
    predicates = table.predicates(13, has_fillpred=True, marks_only=marks_only)
    if any(predicate.sense for predicate in predicates):
        table.require(14, "its PRED column")
    deps, misc = [None] * table.length, [None] * table.length
    return Sentence(
        table.forms(), gold, predicted, predicates, deps, misc, (), block.comments, unannotated=table.is_blank(12)
    )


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


CONLL09 = Layout("conll09", "conll09", _read, _write, blank_from(13), node_cells=0)
