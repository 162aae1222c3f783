import logging
from pathlib import Path

import pytest
from small_corpora import SLEEPS, conll09, propositions
from span_corpora import GOLD, bracketed

import srldb
from srldb.formats.labels import spelling_of, spelt

QUICK = {"reranker": False, "jobs": 1}


def respelt_copy(store, corpus, name, **export):
    store.export_corpus(corpus, f"{name}.txt", **export)
    store.import_corpus(f"{name}.txt", name)


def labels_in(sentences):
    return {a.label for sentence in sentences for each in sentence.predicates for a in each.arguments}


@pytest.mark.parametrize(
    "spellings",
    [
        ("A0", "ARG0", "PBArg_0"),
        ("AM-TMP|A1", "ARGM-TMP|ARG1", "PBArgM_tmp|PBArg_1"),
        ("R-AM-LOC", "R-ARGM-LOC", "R-AM-LOC"),
        ("arg0-agt", "arg0-agt", "arg0-agt"),
    ],
)
def test_each_spelling_leads_to_each_other(spellings):
    for label in spellings:
        assert tuple(spelt(label, each) for each in ("short", "long", "fipb")) == spellings


def test_a_corpus_has_the_commonest_spelling_of_its_propbank_labels():
    assert spelling_of(["ACT", "ACT", "ACT", "ARG0", "A1|AM-TMP"]) == "short"
    assert spelling_of(["ACT", "arg0-agt"]) is None


@pytest.mark.parametrize("options", [{}, {"system": "crf", "iterations": 10}], ids=["pipeline", "crf"])
@pytest.mark.slow
def test_two_corpora_in_two_spellings_teach_what_their_concatenation_does(trained, options):
    trained.split_corpus("sample-train", dev=0.5, test=0)
    respelt_copy(trained, "sample-train-dev", "short", labels="short")
    both = [*trained.sentences("sample-train-train"), *trained.sentences("sample-train-dev")]
    srldb.write(both, "whole.txt")
    trained.import_corpus("whole.txt")
    whole, joined = (
        trained.train(each, dev="sample-dev", jobs=1, **options) for each in ("whole", ["sample-train-train", "short"])
    )
    assert joined.name == "sample-train-train+short"
    labelled = [each.model.label(trained.sentences("sample-dev")) for each in (whole, joined)]
    assert labelled[0] == labelled[1]
    assert whole.run.scores == joined.run.scores
    run = trained.evaluate(joined.model, "short")
    assert (run.settings.on_training_data, run.settings.training_overlap) == (True, run.scores.sentences)


@pytest.mark.parametrize("options", [{"store_pool": True}, {"oracle": True}, {"protocol": "tosik"}])
def test_eval_answers_in_the_spelling_of_the_gold_corpus(trained, options):
    respelt_copy(trained, "sample-dev", "short", labels="short")
    long, short = (trained.evaluate("m", each, **options) for each in ("sample-dev", "short"))
    assert {spelt(label, "short"): counts for label, counts in long.scores.labels.items()} == short.scores.labels
    for query in ("SELECT predicted || lost_at FROM errors", "SELECT labels::TEXT FROM pools"):
        wanted, found = (trained.sql(f"{query} WHERE run = ?", [run.id]) for run in (long, short))
        assert sorted(str(text).replace("ARG", "A") for (text,) in wanted) == sorted(str(text) for (text,) in found)


def test_parse_answers_in_the_first_corpus_spelling_or_as_asked(trained, cli):
    respelt_copy(trained, "sample-dev", "short", labels="short")
    cli("train", "short", "sample-train", "--name", "both", "--no-reranker", "--jobs", 1)
    for options, wanted in [([], "short"), (["--labels", "long"], "long")]:
        cli("parse", "sample-dev", "--model", "both", "-o", f"{wanted}.out", *options)
        assert {spelling_of([label]) for label in labels_in(srldb.read(f"{wanted}.out"))} - {None} == {wanted}
    assert Path("long.out").read_text().replace("ARG", "A") == Path("short.out").read_text()
    assert "A0" in labels_in(trained.model("m").label(trained.sentences("short"), labels="short"))
    with pytest.raises(srldb.SrldbError, match="spelling"):
        trained.model("m").label([], labels="brief")


@pytest.mark.slow
def test_the_later_of_two_copies_of_a_sentence_is_learnt(store, caplog):
    caplog.set_level(logging.INFO, "srldb")
    store.import_corpus(conll09("old.txt", SLEEPS, SLEEPS, SLEEPS))
    store.import_corpus(conll09("new.txt", SLEEPS.replace("A0", "A1")))
    for names in (["old", "new"], ["new", "old"]):
        model = store.train(names, **QUICK).model
        assert propositions(model.label(store.sentences(names[1]))) == propositions(store.sentences(names[1]))
    assert "Left out of 'old': 3 sentences that 'new' also has" in caplog.text


@pytest.mark.slow
def test_the_same_words_with_another_tree_are_learnt_too(annotated, caplog):
    model = annotated.train(["sample-dev", "parsed"], **QUICK).model
    assert model.description.corpora[0].sentences > annotated.corpus("sample-dev").sentences / 2
    assert model.parser.name == "en_core_web_sm"


def test_corpora_with_other_roles_are_warned_of(store, caplog):
    store.import_corpus(conll09("one.txt", SLEEPS))
    store.import_corpus(conll09("two.txt", SLEEPS.replace("A0", "ACT").replace("Ann", "Jan")))
    store.train(["one", "two"], **QUICK)
    assert "'one' and 'two' have different roles (ARG0 against ACT)" in caplog.text


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ([], {}, "at least one corpus"),
        (["sample", "sample"], {}, "named twice"),
        (["sample", "brackets"], {}, "'brackets' has no layer"),
        (["sample", "brackets"], {"system": "encoder"}, "'sample' has dependency trees and 'brackets' has none"),
        (["sample"], {"cv_by": "document"}, "give --cv too"),
        (["sample"], {"cv": 2, "cv_by": "page"}, "unit for folds"),
    ],
)
def test_what_cannot_be_trained_together_is_refused(trained, names, options, message):
    trained.import_corpus(bracketed("brackets.txt", GOLD))
    with pytest.raises(srldb.SrldbError, match=message):
        trained.train(names, **options)
    assert len(trained.models()) == 1


@pytest.mark.slow
def test_an_encoder_takes_several_corpora_and_combines_with_a_pipeline_in_another_spelling(encoded):
    respelt_copy(encoded, "sample-train", "short", labels="short")
    further = encoded.train(["short", "spans-dev"], from_model="e", epochs=1, jobs=1).model
    assert further.system.vocabulary.labels[:5] == encoded.model("e").system.vocabulary.labels[:5]
    assert spelling_of(further.system.vocabulary.labels) == "long"
    assert spelling_of(labels_in(further.label(encoded.sentences("sample-dev")))) == "short"
    encoded.train("short", jobs=1)
    respelt_copy(encoded, "sample-dev", "dev", labels="short")
    same, other = (
        encoded.combine_models("e", "m", "a", dev="sample-dev"),
        encoded.combine_models("e", "short", "b", dev="dev"),
    )
    assert same.model.parameters["weight"] == other.model.parameters["weight"] > 0
    assert same.run.scores.arguments == other.run.scores.arguments
    assert encoded.evaluate("b", "short").settings.on_training_data
