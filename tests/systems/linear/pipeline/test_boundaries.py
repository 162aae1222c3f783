from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import srldb
from srldb.corpus.columns import Semantics, Syntax
from srldb.corpus.sentence import Layer
from srldb.corpus.spans import with_phrases
from srldb.sample import SAMPLE
from srldb.systems.span_decoding import decode_spans

SENTENCES = list(srldb.read(SAMPLE))


def without_articles(sentence):
    """The rules' spans, but with a convention that the rules do not know."""

    def trimmed(argument):
        first, last = argument.span
        skipped = sentence.forms[first - 1].lower() == "the" and first < argument.head
        return srldb.Argument(argument.head, argument.label, span=(first + skipped, last))

    predicates = with_phrases(sentence).predicates
    return sentence.with_predicates([p._replace(arguments=list(map(trimmed, p.arguments))) for p in predicates])


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spans")
    srldb.write(map(without_articles, SENTENCES[30:]), folder / "train.conllup", "up2-merged")
    store = srldb.open(folder / "srl.duckdb")
    store.import_corpus(folder / "train.conllup")
    store.train(name="m", reranker=False, jobs=1)
    return store


def arguments(sentences):
    return [argument for each in sentences for predicate in each.predicates for argument in predicate.arguments]


def test_a_convention_of_the_gold_spans_is_learnt(learnt, trained):
    def articles(model):
        return sum(each.text.lower().startswith("the ") for each in arguments(model.label(SENTENCES[:30])))

    assert articles(trained.model("m")) > 20
    assert articles(learnt.model("m")) < 3
    assert learnt.sql("SELECT count(*) > 0 FROM weights WHERE stage = 'boundaries'") == [(True,)]


def test_the_views_say_where_each_span_comes_from(learnt, trained):
    query = "SELECT DISTINCT corpus, span_source FROM arguments WHERE corpus IN ('train', 'out') ORDER BY ALL"
    for store in (learnt, trained):
        store.parse(SAMPLE, "m", save_as="out", jobs=1)
    assert learnt.sql(query) == [("out", "model"), ("train", "gold")]
    assert trained.sql(query) == [("out", "rule")]
    learnt.subset_corpus("out", "part", "sentence < 9")
    assert learnt.sql("SELECT DISTINCT span_source FROM phrases WHERE corpus = 'part' AND label NOTNULL") == [
        ("model",)
    ]
    assert learnt.check().ok


@given(st.data())
def test_on_any_tree_spans_hold_their_heads_and_never_overlap(learnt, data):
    sentence = data.draw(st.sampled_from(SENTENCES))
    size = len(sentence)
    order = data.draw(st.permutations(range(1, size + 1)))
    heads = {token: data.draw(st.sampled_from([0, *order[:at]])) for at, token in enumerate(order)}
    sentence = replace(sentence, gold=sentence.gold._replace(head=[heads[token] for token in sorted(heads)]))
    predicate = data.draw(st.integers(0, size - 1))
    words = np.array(sorted(data.draw(st.sets(st.integers(0, size - 1)))), dtype=np.int64)
    labels, ones = np.full(len(words), "ARG1", object), np.full(len(words), 1e9)  # so that no phrase is dropped
    semantics = Semantics(np.array([predicate]), np.array(["x.01"]), 0 * words, words, labels, None, ones)
    found = learnt.model("m").system.boundaries.with_spans(Syntax.of([sentence], "gold"), semantics)
    assert all(first <= word + 1 <= last for word, (first, last) in zip(found.argument, found.span, strict=True))
    spans = sorted({*map(tuple, found.span.tolist()), (predicate + 1, predicate + 1)})
    assert all(one[1] < other[0] for one, other in pairwise(spans))


def test_a_name_is_never_two_arguments(learnt):
    tree = Layer.empty(3)._replace(
        upos=["PROPN", "PROPN", "VERB"], head=[2, 3, 0], deprel=["compound", "nsubj", "root"]
    )
    sentence = srldb.Sentence(["John", "Smith", "left"], tree, Layer.empty(3), [], [None] * 3, [None] * 3)
    labels, probabilities = np.array(["ARG1", "ARG0"], object), np.array([0.6, 0.9])
    semantics = Semantics(
        np.array([2]), np.array(["leave.11"]), np.array([0, 0]), np.array([0, 1]), labels, None, probabilities
    )
    found = learnt.model("m").system.boundaries.with_spans(Syntax.of([sentence], "gold"), semantics)
    assert (found.label.tolist(), found.span.tolist()) == (["ARG0"], [[1, 2]])


@given(st.integers(0, 2**32))
def test_decoding_finds_the_best_spans_that_do_not_overlap(seed):
    candidates = [[1, 0], [1, 2, 3], [4, 3, 2], [4, 5]]  # for two arguments, whose heads are the words 1 and 4
    choice, word = np.repeat(range(4), list(map(len, candidates))), np.concatenate(candidates)
    scores = np.random.default_rng(seed).random(len(word))
    possible = [at for at in product(*(np.flatnonzero(choice == n) for n in range(4))) if word[at[1]] < word[at[2]]]
    best = max(possible, key=lambda at: scores[list(at)].sum())
    assert decode_spans(choice, word, scores, np.zeros(2, int)).ravel().tolist() == word[list(best)].tolist()
