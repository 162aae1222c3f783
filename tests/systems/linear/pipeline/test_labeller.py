from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import srldb
from srldb.corpus.columns import Semantics, Syntax
from srldb.sample import SAMPLE
from srldb.systems.protocol import Decoding

SENTENCES = list(srldb.read(SAMPLE))


@pytest.fixture(scope="module", params=["default", "thesis-en"])
def model(request, tmp_path_factory):
    """A model trained on little data, so that it makes mistakes."""
    store = srldb.open(tmp_path_factory.mktemp("weak") / "srl.duckdb")
    store.add_corpus(SENTENCES[::4], "few")
    model = store.train(features=request.param, jobs=1).model
    assert model.has_reranker
    return model


@pytest.fixture(scope="module")
def corpus(model):
    syntax = Syntax.of(SENTENCES, "gold")
    gold = Semantics.of([each.predicates for each in SENTENCES], syntax)
    return model.features.extractor.batch(syntax, gold.predicate), gold


def label(model, corpus, decoding, **options):
    instances, gold = corpus
    system = replace(model.system, options=replace(model.system.options, **options))
    return system.label_instances(instances, decoding, gold)


def arguments(semantics):
    return set(zip(semantics.predicate[semantics.owner], semantics.argument, semantics.label, strict=True))


def f1_of_each(semantics, gold):
    given, wanted = arguments(semantics), arguments(gold)
    correct, *sizes = (
        np.bincount([each[0] for each in found], minlength=gold.predicate[-1] + 1)[gold.predicate]
        for found in (given & wanted, given, wanted)
    )
    return np.where(sum(sizes), 2 * correct / np.maximum(sum(sizes), 1), 1)


def test_a_one_by_one_beam_equals_the_plain_pipeline(model, corpus):
    narrow = label(model, corpus, Decoding(), ai_beam=1, ac_beam=1)
    instances = corpus[0].with_senses(narrow.semantics.predicate, narrow.semantics.sense)
    rows = narrow.candidates[model.system.ai.margins(instances, narrow.candidates) > 0]
    labels = [model.system.ac.labels[best] for best in model.system.ac.scores(instances, rows).argmax(axis=1)]
    plain = set(zip(rows.predicate, rows.argument, labels, strict=True))
    assert arguments(narrow.semantics) == plain
    assert arguments(label(model, corpus, Decoding(reranker=False)).semantics) == plain
    assert arguments(label(model, corpus, Decoding(reranker=False, keep_pool=True)).semantics) == plain
    assert arguments(label(model, corpus, Decoding(), alpha=5).semantics) != plain


@settings(max_examples=15)
@given(ai_beam=st.integers(2, 6), ac_beam=st.integers(1, 6), alpha=st.floats(0, 3))
def test_the_oracle_is_never_below_the_reranker(model, corpus, ai_beam, ac_beam, alpha):
    reranked, oracle = (
        f1_of_each(label(model, corpus, decoding, ai_beam=ai_beam, ac_beam=ac_beam, alpha=alpha).semantics, corpus[1])
        for decoding in (Decoding(), Decoding(oracle=True))
    )
    assert (oracle >= reranked).all()
    assert (oracle > reranked).any()
