"""Plain CoNLL-U: syntax and no semantics."""

from collections.abc import Sequence

from .layout import Column, Layout, id_column, text_column
from .sentence import Layer, Predicate, Sentence
from .table import NO_SEMANTICS, Table


def read_syntax(table: Table, predicates: Sequence[Predicate], *, has_deps_and_misc: bool = True) -> Sentence:
    layer = Layer(
        lemma=table.cells(2),
        upos=table.tags(3),
        xpos=table.tags(4),
        feats=table.cells(5),
        head=table.heads(6, "HEAD"),
        deprel=table.tags(7),
    )
    nothing = [None] * table.length
    deps, misc = (table.cells(8), table.cells(9)) if has_deps_and_misc else (nothing, nothing)
    return Sentence(table.forms(), layer, Layer.empty(table.length), predicates, deps, misc, table.nodes)


def syntax_columns(sentence: Sentence) -> list[Column]:
    """The ten CoNLL-U columns. They hold one layer: the gold one if it has a tree."""
    layer = sentence.gold if sentence.gold.has_tree else sentence.predicted
    return [id_column(sentence), sentence.forms, *map(text_column, (*layer, sentence.deps, sentence.misc))]


def _read(table: Table, marks_only: bool) -> Sentence:
    for at, row in enumerate(table.rows):
        beyond = len(row) > 10 and not NO_SEMANTICS.issuperset(row[10:])
        if beyond or (len(row) > 9 and (row[8] == "Y" or "PBSENSE=" in row[9])):
            raise table.fault(
                at,
                "the file is being read as plain CoNLL-U, but this row holds semantics or surplus columns. "
                "Name the file's format.",
            )
    return read_syntax(table, ())


CONLLU = Layout("conllu", "conllu", 8, _read, syntax_columns, node_cells=10)
