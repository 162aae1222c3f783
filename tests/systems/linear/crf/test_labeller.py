import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from small_corpora import NO_PREDICATE, SLEEPS, conll09, czech_like, propositions, stored_propositions

import srldb
from srldb.corpus.batch import Batch
from srldb.corpus.columns import Semantics, Syntax
from srldb.systems.linear.pruning import Pruner
from srldb.systems.protocol import Decoding

QUICK = {"system": "crf", "features": "tosik-3", "jobs": 1}


@pytest.fixture(scope="module")
def crf_file(trained_file, tmp_path_factory):
    store = srldb.open(shutil.copy(trained_file, tmp_path_factory.mktemp("crf")))
    store.train("sample-train", name="crf", dev="sample-dev", system="crf", jobs=1)
    return store.path


@pytest.fixture
def crf(store, crf_file):
    """The store of `trained`, with the model crf:1 and its run 2 on dev."""
    shutil.copy(crf_file, store.path)
    return store


def test_one_query_compares_the_two_systems(crf):
    rows = crf.sql("SELECT system, arg_f1 FROM runs JOIN models USING (model, version) ORDER BY run")
    assert [row.system for row in rows] == ["pipeline", "crf"]
    assert rows[1].arg_f1 > 85


def test_the_errors_view_adds_up_to_the_scores(crf):
    counts = crf.evaluate("crf", "sample-dev").scores.arguments
    kinds = dict(map(tuple, crf.sql("SELECT kind, count(*) FROM errors WHERE run = 3 GROUP BY kind")))
    assert kinds["label"] + kinds.get("missed", 0) == counts.gold - counts.correct
    assert kinds["label"] + kinds.get("spurious", 0) == counts.predicted - counts.correct


def test_an_exported_model_labels_as_its_run_did_and_imports_with_its_weights(crf):
    crf.export_model("crf", "crf.srlmodel")
    labelled = srldb.load_model("crf.srlmodel").label(crf.sentences("sample-dev"))
    assert propositions(labelled) == stored_propositions(crf, 2, len(labelled))
    other = srldb.open("other.duckdb")
    other.import_model("crf.srlmodel")
    query = "FROM weights WHERE model = 'crf' ORDER BY ALL"
    assert list(other.sql(query)) == list(crf.sql(query))


def test_plain_conllu_gets_predicates_senses_and_arguments(crf, cli):
    wanted = list(crf.sentences("sample-train"))[:3]
    srldb.write(wanted, "plain.conllu", "conllu")
    cli("parse", "plain.conllu", "--model", "crf", "-o", "labelled.conllu")
    assert propositions(srldb.read("labelled.conllu")) == propositions(wanted)


def test_input_with_no_predicate_passes_through(crf):
    assert propositions(crf.model("crf").label(srldb.read(conll09("none.txt", NO_PREDICATE)))) == [[]]


def test_the_weights_view_gives_the_marginals_that_are_reported(store):
    store.import_corpus(conll09("one.txt", SLEEPS))
    model = store.train(system="crf", features="tosik-1", jobs=1).model
    weights = store.sql("SELECT template, value, label, weight FROM weights WHERE stage = 'crf'")

    def odds(first, second):
        on = {(value, first) for value in (None, "Ann", "NNP", "SBJ")}
        on |= {(value, second) for value in (None, "sleeps", "sleep", "VBZ", "ROOT")}
        total = 0
        for template, value, label, weight in weights:
            if template == "(transition)":
                total += weight * ((value, label) == (first, second))
            else:
                total += weight * ([first, second].count(label) if value is None else (value, label) in on)
        return np.exp(total)

    table = np.array([[odds(first, second) for second in ("A0", "_")] for first in ("A0", "_")])
    (argument,) = model.label(srldb.read("one.txt"))[0].predicates[0].arguments
    assert [(row.value, row.label) for row in weights if row.template == "(transition)"] == [("A0", "_")]
    assert argument[:3] == (1, "A0", pytest.approx(table[0].sum() / table.sum()))


@pytest.mark.parametrize(
    "sentences",
    [[SLEEPS], ["go go VB _ 0 ROOT go.01 A0"], [SLEEPS, NO_PREDICATE], czech_like(["Jan", "Eva"])],
    ids=["one sentence", "nothing but an argument", "a sentence with no predicate", "composite labels"],
)
@pytest.mark.slow
def test_a_tiny_corpus_is_learnt(store, sentences):
    store.import_corpus(conll09("tiny.txt", *sentences))
    assert store.train(dev="tiny", system="crf", jobs=1).run.scores.sem_f1 == 100


def test_a_chain_that_pruning_empties_leaves_the_others_as_they_were(crf):
    model, sentences = crf.model("crf"), list(crf.sentences("sample-dev"))
    syntax = Syntax.of(sentences, "gold")
    predicates = Semantics.of([each.predicates for each in sentences], syntax).predicate
    instances = model.features.extractor.batch(syntax, predicates)
    rows = instances.pairs(predicates)
    shapes, relations = (instances.column(name, rows).values for name in ("PathShape", "ArgDeprel"))
    kept = np.tile([each in ("obj", "iobj") for each in [*relations.to_pylist(), None]], (len(shapes) + 1, 1))
    system = replace(model.system, pruner=Pruner(shapes, relations, kept))

    def labelled(chosen_predicates):
        semantics = system.label(Batch(syntax, chosen_predicates), Decoding()).semantics
        return list(zip(semantics.predicate[semantics.owner], semantics.argument, semantics.label, strict=True))

    chained = np.unique(system.label(Batch(syntax, predicates), Decoding()).candidates.predicate)
    assert 0 < len(chained) < len(predicates)
    assert labelled(predicates) == labelled(chained) != []


def test_a_users_template_gets_weights_and_travels_with_the_model(trained):
    trained.define_template("ArgLength", "length(arg.form)", corpus="sample-dev")
    trained.train("sample-dev", name="own", add="crf:ArgLength+IsChild", **QUICK).model.save("own.srlmodel")
    assert trained.sql("FROM weights WHERE stage = 'crf' AND template = 'ArgLength+IsChild' AND value = '3 & true'")
    run = trained.evaluate("own", "sample-dev")
    labelled = srldb.load_model("own.srlmodel").label(trained.sentences("sample-dev"))
    assert propositions(labelled) == stored_propositions(trained, run.id, len(labelled))


def test_a_pipelines_set_gives_the_templates_of_ai_and_ac(trained):
    trained.train("sample-dev", system="crf", features="thesis-en", jobs=1)
    used = {row.template for row in trained.sql("SELECT DISTINCT template FROM weights WHERE stage = 'crf'")}
    thesis = trained.feature_set("thesis-en")
    assert used == {*thesis.union("ai"), *thesis.union("ac"), "(bias)", "(transition)"}


def test_cross_validation_labels_every_predicate_with_a_model_that_never_saw_it(trained):
    both = trained.train("sample-dev", dev="sample-dev", cv=2, **QUICK)
    assert both.cv_run.scores.unlabeled_predicates.f1 == 100
    assert 30 < both.cv_run.scores.arg_f1 < both.dev_run.scores.arg_f1


def test_the_blob_does_not_depend_on_the_number_of_jobs(crf):
    assert crf.train("sample-train", system="crf", jobs=2).model.blob == crf.model("crf").blob


def test_a_damaged_blob_is_refused(crf):
    blob = crf.model("crf").blob
    middle = len(blob) // 2
    for damaged in (blob[:middle], blob[:middle] + bytes([blob[middle] ^ 1]) + blob[middle + 1 :]):
        Path("crf.srlmodel").write_bytes(damaged)
        with pytest.raises(srldb.ModelFileError, match="damaged"):
            srldb.load_model("crf.srlmodel")


def test_crfsuites_options_are_recorded(trained, cli):
    cli("train", "sample-dev", "--system", "crf", "--c1", 0.5, "--c2", 0, "--iterations", 7, "--jobs", 1)
    options = trained.model("sample-dev").system.options
    assert (options.c1, options.c2, options.iterations) == (0.5, 0, 7)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train sample --system crf --tune", "--tune does not apply to --system crf"),
        ("train sample --system crf --c-ac 1", "--c-ac does not apply to --system crf"),
        ("train sample --system crf --reranker softmax", "--reranker does not apply to --system crf"),
        ("train sample --system crf --add reranker:ArgPOS", "does not apply to a model without a reranker"),
        ("train sample --no-reranker --add reranker:ArgPOS", "does not apply to a model without a reranker"),
        ("train sample --system crf --c2 inf", "c2 must be 0 or more"),
        ("train sample --iterations 5", "--iterations does not apply to --system pipeline"),
        ("eval crf sample-dev --oracle", "no oracle"),
        ("eval crf sample-dev --store-pool", "no pool to store"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(crf, cli, arguments, message):
    assert message in cli(*arguments.split(), status=1).err
