"""One accuracy check per system on the real English corpus. The full tables are in benchmarks/."""

import pytest

import srldb


@pytest.fixture(scope="module")
def english(data, tmp_path_factory):
    store = srldb.open(tmp_path_factory.mktemp("english") / "srl.duckdb")
    for part in ("train", "dev"):
        store.import_corpus(data / f"up1/en_ewt-up-{part}.conllu", part)
    return store


def test_the_default_pipeline_is_well_ahead_of_the_original(english):
    trained = english.train("train", name="pipeline", dev="dev")
    assert trained.run.scores.arg_f1 >= 87.5
    assert trained.run.scores.pred_f1 >= 93.6
    assert english.evaluate("pipeline", "dev", reranker=False).scores.arg_f1 >= 86.9
    found = english.evaluate("pipeline", "dev", predicates="find").scores
    assert found.unlabeled_predicates.f1 >= 97.8
    assert found.arg_f1 >= 86.0


def test_under_tosiks_protocol_her_third_set_is_well_ahead_of_her_first(english):
    first, third = (
        english.train("train", name="crf", dev="dev", system="crf", features=features, protocol="tosik", jobs=1).run
        for features in ("tosik-1", "tosik-3")
    )
    assert third.scores.arg_f1 >= 86.5
    assert third.scores.arg_f1 >= first.scores.arg_f1 + 10
