from dataclasses import replace

import pytest

import srldb
from srldb.corpus.heads import head_of, with_heads_of
from srldb.corpus.sentence import Argument, Layer, Predicate


def layer(heads, deprels):
    return Layer.empty(len(heads))._replace(head=heads, deprel=deprels.split())


FORMS = ["John", "Smith", "paid", "$", "40", "for", "it", "."]
UD = layer([3, 1, 0, 3, 4, 7, 3, 3], "nsubj flat root obj nummod case obl punct")
SPACY = layer([2, 3, 0, 5, 3, 3, 6, 3], "compound nsubj ROOT nmod dobj prep pobj punct")


@pytest.mark.parametrize(
    ("span", "ud", "spacy"),
    [((1, 2), 1, 2), ((4, 5), 4, 5), ((6, 7), 7, 6), ((4, 4), 4, 4), ((5, 7), 7, 6), ((7, 8), 7, 7)],
)
def test_the_head_of_a_span_depends_on_the_tree(span, ud, spacy):
    assert (head_of(span, UD), head_of(span, SPACY)) == (ud, spacy)


def test_without_a_tree_the_head_is_the_first_token():
    assert head_of((4, 7), Layer.empty(8)) == 4


def test_labels_move_to_the_parsers_heads_by_their_spans_or_else_by_the_rules():
    arguments = [Argument(1, "ARG0"), Argument(4, "ARG1", span=(4, 4)), Argument(7, "ARG3")]
    sentence = srldb.Sentence(FORMS, UD, SPACY, [Predicate(3, "pay.01", arguments)], [None] * 8, [None] * 8)
    moved = [Argument(2, "ARG0"), Argument(4, "ARG1", span=(4, 4)), Argument(6, "ARG3")]
    assert with_heads_of(sentence, "predicted") == replace(sentence, predicates=[Predicate(3, "pay.01", moved)])
