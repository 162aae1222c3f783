"""One accuracy check per system on the real English corpus. The full tables are in benchmarks/."""

import pytest

import srldb


@pytest.fixture(scope="module")
def english(data, tmp_path_factory):
    store = srldb.open(tmp_path_factory.mktemp("english") / "srl.duckdb")
    for part in ("train", "dev"):
        store.import_corpus(
            data / f"up1/en_ewt-up-{part}.conllu", part, spans=data / f"spans/en_ewt-{part}.gold_conll.gz"
        )
    return store


def test_the_default_pipeline_on_a_quarter_of_the_corpus(english):
    english.subset_corpus("train", "quarter", "sentence % 4 = 0")
    scores = english.train("quarter", name="small", dev="dev").run.scores
    assert scores.arg_f1 >= 83.8
    assert scores.pred_f1 >= 91.3
    assert scores.as_dict()["span_f1"] >= 82.3


@pytest.mark.slow
def test_the_default_pipeline_is_well_ahead_of_the_original(english):
    trained = english.train("train", name="pipeline", dev="dev")
    assert trained.run.scores.arg_f1 >= 87.5
    assert trained.run.scores.pred_f1 >= 93.6
    assert trained.run.scores.as_dict()["span_f1"] >= 86.5
    assert english.evaluate("pipeline", "dev", reranker=False).scores.arg_f1 >= 86.9
    found = english.evaluate("pipeline", "dev", predicates="find").scores
    assert found.unlabeled_predicates.f1 >= 97.8
    assert found.arg_f1 >= 86.0


def test_the_crf_under_tosiks_protocol(english):
    trained = english.train("train", name="crf", dev="dev", system="crf", features="tosik-3", protocol="tosik")
    assert trained.run.scores.arg_f1 >= 86.5


def test_a_short_training_of_the_smallest_encoder_labels_from_words_alone(english, tiny_encoder):
    english.subset_corpus("train", "part", "sentence % 10 = 0")
    english.subset_corpus("dev", "dev-part", "sentence % 5 = 0")
    options = {"system": "encoder", "encoder": "sentence-transformers/all-MiniLM-L6-v2", "epochs": 1, "jobs": 1}
    trained = english.train("part", name="encoder", dev="dev-part", layer="none", **options)
    assert len(trained.model.parameters["revision"]) == 40
    assert trained.run.scores.arg_f1 >= 45
    assert trained.run.scores.as_dict()["span_f1"] >= 40
