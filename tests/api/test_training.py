import pytest
from small_corpora import NO_PREDICATE, SLEEPS, conll09, czech_like, propositions

import srldb
from srldb.sample import SAMPLE
from srldb.systems.linear.training import liblinear


def test_one_seed_gives_one_blob_on_one_core_and_on_two(trained):
    first = trained.model("m:1").blob
    assert trained.train("sample-train", name="other", jobs=2).model.blob == first
    assert trained.train("sample-train", seed=1, jobs=1).model.blob != first


def test_training_uses_lean_unless_a_set_of_the_users_has_that_name(trained, caplog):
    def used():
        return trained.train("sample-dev", reranker=False).model.features.feature_set.name

    entries = "SELECT count(*) FROM feature_sets WHERE feature_set = 'lean'"
    built_in = len(trained.feature_set("lean").entries())
    assert used() == "lean"
    mine = trained.derive_feature_set("thesis-en", "lean")
    assert "takes the place of the built-in lean" in caplog.text
    assert trained.feature_set("lean") == mine
    assert not trained.sql("FROM feature_instances WHERE feature_set = 'lean' LIMIT 1")
    assert used() == "default"
    with pytest.raises(srldb.SrldbError, match="remove it"):
        trained.derive_feature_set("thesis-de", "lean")
    trained.remove_features("lean")
    assert trained.sql(entries) == [(built_in,)]
    assert used() == "lean"


@pytest.mark.parametrize(
    ("options", "threshold"), [({}, 0.01), ({"pruning": "learnt"}, 0), ({"reranker": "thesis"}, 0)]
)
def test_a_model_records_the_threshold_of_its_beam(trained, options, threshold):
    assert trained.train("sample-dev", **options).model.parameters["beam_threshold"] == threshold


@pytest.mark.slow
def test_the_thesis_model_is_the_same_on_one_core_and_on_two(trained):
    one, two = (trained.train("sample-dev", features="thesis-en", solver="logistic", jobs=jobs) for jobs in (1, 2))
    assert one.model.has_reranker
    assert one.model.blob == two.model.blob


@pytest.mark.parametrize("features", ["default", "thesis-cs"])
@pytest.mark.slow
def test_a_corpus_like_the_czech_one_trains_parses_and_scores(store, features):
    store.import_corpus(conll09("train.txt", *czech_like(["Jan", "Eva", "Petr", "Ota", "Iva", "Dana"])))
    store.import_corpus(conll09("dev.txt", *czech_like(["Věra"])))
    trained = store.train("train", dev="dev", features=features, jobs=1)
    store.parse("dev.txt", "train", "labelled.txt")
    assert propositions(srldb.read("labelled.txt")) == propositions(srldb.read("dev.txt"))
    assert trained.run.scores == srldb.score("dev.txt", "labelled.txt")
    assert (trained.run.scores.sem_f1, trained.run.scores.arguments.gold) == (100, 18)
    (unseen,) = trained.model.label(srldb.read(conll09("unseen.txt", "spí spát V _ 0 Pred Y")))
    assert unseen.predicates[0].sense == "spát"


@pytest.mark.parametrize("solver", ["svm", "logistic"])
@pytest.mark.parametrize("features", ["default", "thesis-en", "thesis-ja"])
@pytest.mark.slow
def test_one_sentence_with_one_label_trains_without_a_reranker(store, caplog, features, solver):
    store.import_corpus(conll09("one.txt", SLEEPS))
    trained = store.train(dev="one", features=features, solver=solver, jobs=1)
    assert "without the reranker" in caplog.text
    assert not trained.model.has_reranker
    assert trained.run.scores.pred_f1 == 100
    assert len(trained.model.label(srldb.read(SAMPLE), predicates="find")) == len(list(srldb.read(SAMPLE)))


@pytest.mark.parametrize("features", ["default", "thesis-en"])
def test_a_corpus_with_one_label_trains_a_reranker(store, features):
    sentences = [SLEEPS.replace("Ann", f"Ann{number}") for number in range(30)]
    store.import_corpus(conll09("corpus.txt", NO_PREDICATE, *sentences))
    trained = store.train(dev="corpus", features=features, jobs=1)
    assert trained.model.has_reranker
    assert trained.run.scores.sem_f1 == 100


@pytest.mark.parametrize(
    ("sentence", "message"), [(SLEEPS.replace("A0", "_"), "no arguments to learn from"), (NO_PREDICATE, "learn from")]
)
def test_a_corpus_with_nothing_to_learn_says_so(store, sentence, message):
    store.import_corpus(conll09("corpus.txt", sentence))
    with pytest.raises(srldb.SrldbError, match=message):
        store.train()
    assert store.models() == []


def test_cross_validation_labels_each_sentence_with_a_model_that_never_saw_it(store):
    sentences = [SLEEPS.replace("sleep", f"verb{n}").replace("A0", f"L{n}") for n in range(6)]
    store.import_corpus(conll09("corpus.txt", *sentences, sentences[0], NO_PREDICATE))
    trained = store.train(dev="corpus", cv=3, reranker=False, jobs=1)
    assert trained.dev_run.scores.arguments.correct > 0
    assert trained.cv_run.scores.arguments.correct == 0
    assert trained.cv_run.scores.predicates.predicted == 7
    assert store.sql("SELECT folds, on_training_data FROM runs ORDER BY run") == [(None, True), (3, False)]


def test_a_cross_validation_whose_folds_had_no_reranker_does_not_claim_one(store):
    store.import_corpus(conll09("corpus.txt", *(SLEEPS.replace("Ann", f"Ann{number}") for number in range(22))))
    trained = store.train(cv=2, jobs=1)
    assert trained.model.has_reranker
    assert not trained.cv_run.settings.reranker


def test_adding_to_a_stage_that_a_set_leaves_out_keeps_the_templates_it_would_get(store):
    store.import_corpus(conll09("one.txt", SLEEPS))
    plain, wider = (
        store.train(features="thesis-en", add=add, jobs=1).model.features.feature_set.union("pi")
        for add in ([], ["pi:PredParentFeats"])
    )
    assert set(wider) == {*plain, "PredParentFeats"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dev": "sample-deev"}, "Did you mean sample-dev"),
        ({"features": "thesis-xx"}, "no feature set"),
        ({"layer": "predicted"}, "predicted"),
        ({"cv": 1}, "at least 2 folds"),
        ({"cv": 500}, "500 folds"),
        ({"c_ai": float("nan")}, "above 0"),
        ({"ai_beam": 0}, "width"),
        ({"core_labels": "A[0"}, "regular expression"),
        ({"sed": 1}, "Did you mean seed"),
    ],
)
def test_a_faulty_option_is_refused_before_a_model_is_stored(trained, options, message):
    with pytest.raises(srldb.SrldbError, match=message):
        trained.train("sample-train", name="m", jobs=1, **options)
    assert len(trained.models()) == 1


@pytest.mark.parametrize("tune", [False, True])
def test_a_training_past_liblinears_limit_is_refused_before_any_fit(trained, monkeypatch, tune):
    fits = []
    monkeypatch.setattr(liblinear, "MAX_WEIGHTS", 50_000)
    monkeypatch.setattr(liblinear, "fit", lambda *arguments: fits.append(arguments))
    with pytest.raises(srldb.SrldbError, match=r"ac has [\d,]+ features and \d+ labels.*features derive --drop"):
        trained.train("sample-train", jobs=1, tune=tune)
    assert not fits


def test_fitting_ai_by_itself_as_for_a_large_corpus_gives_the_same_model(trained, monkeypatch):
    monkeypatch.setattr("srldb.systems.linear.pipeline.trainer._MANY_CANDIDATES", 0)
    monkeypatch.setattr("srldb.systems.linear.training.fitting._MANY_ENTRIES", 0)
    assert trained.train("sample-train", jobs=1).model.blob == trained.model("m:1").blob
