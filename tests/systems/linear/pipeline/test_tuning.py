from dataclasses import replace

from small_corpora import SLEEPS, conll09

from srldb.systems.linear.options import TUNABLE


def test_tuning_chooses_the_options_not_given_and_the_model_records_them(trained):
    options = trained.train("sample-train", tune=True, c_ac=0.3, ai_beam=3, folds=2, jobs=1).model.system.options
    assert options.tuned == [name for name in TUNABLE if name not in ("c_ac", "ai_beam")]
    assert (options.c_ac, options.ai_beam) == (0.3, 3)
    usual = trained.model("m").system.options
    assert any(getattr(options, name) != getattr(usual, name) for name in options.tuned)

    chosen = {name: getattr(options, name) for name in TUNABLE}
    again = trained.train("sample-train", folds=2, jobs=1, **chosen).model.system.options
    assert again == replace(options, tuned=[])


def test_a_corpus_too_small_for_folds_says_that_it_was_not_tuned(store, caplog):
    store.import_corpus(conll09("one.txt", SLEEPS))
    assert store.train(tune=True, jobs=1).model.system.options.tuned == []
    assert "without the reranker or tuning" in caplog.text
