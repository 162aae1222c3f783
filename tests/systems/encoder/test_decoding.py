"""The parts of labelling that need no network: trees, lemmas and the choice of arguments."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from srldb.corpus.rules import token_on_cycle
from srldb.systems.encoder.lemmas import Lemmatizer, Script
from srldb.systems.encoder.trees import SoftTree, best_tree


@given(st.integers(1, 4), st.integers(0, 1000))
def test_the_best_tree_is_the_best_of_all_trees_with_one_root(length, seed):
    pytest.importorskip("ufal.chu_liu_edmonds")
    scores = np.log(np.random.default_rng(seed).dirichlet(np.ones(length), length))
    trees = [h for h in product(range(length + 1), repeat=length) if h.count(0) == 1 and not token_on_cycle(list(h))]
    best = max(trees, key=lambda heads: sum(scores[at, head - 1 if head else at] for at, head in enumerate(heads)))
    assert best_tree(scores).tolist() == list(best)


def test_a_given_tree_marks_the_subtree_of_an_argument():
    # The old man gave Ann a key
    features = SoftTree.of([3, 3, 4, 0, 4, 7, 4], is_given=True).span_features(np.array([3]), np.array([2]))
    assert features[0, :, 0].round().tolist() == [1, 1, 1, 0, 0, 0, 0]


@given(st.text("abAB", min_size=1), st.text("abAB", min_size=1))
def test_a_script_turns_its_form_into_its_lemma(form, lemma):
    assert Script.between(form, lemma).apply(form) == lemma


def test_the_dictionary_comes_first_and_then_the_best_script_that_fits():
    scripts = [Script.between("tried", "try"), Script.between("walked", "walk"), Script.between("Ann", "Ann")]
    lemmatizer = Lemmatizer(scripts, {"VBD": {"went": ["go"], "lied": ["lie", "lied"]}})
    lemmas = [lemmatizer.lemma(form, "VBD", np.array([3, 2, 1])) for form in ("went", "Cried", "jumped", "put", "lied")]
    assert lemmas == ["go", "cry", "jump", "put", "lied"]
    assert [lemmatizer.lemma("went", pos, np.array([3, 2, 1])) for pos in ("VBN", "NN")] == ["go", "went"]


def test_a_close_script_that_gives_a_known_lemma_wins():
    lemmatizer = Lemmatizer([Script.between("walked", "walk"), Script.between("baked", "bake")], {})
    lemmas = [lemmatizer.lemma("persuaded", "VBD", np.array([top, 0]), {"persuade"}) for top in (1, 9)]
    assert lemmas == ["persuade", "persuad"]
