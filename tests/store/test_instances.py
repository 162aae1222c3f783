import gzip
import logging
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from small_corpora import NO_PREDICATE, SLEEPS, conll09

import srldb
from srldb.api.features import put_set
from srldb.corpus.columns import WORD_SCHEMA, Semantics, Syntax
from srldb.features.extractor import Extractor
from srldb.features.sets import FeatureSet
from srldb.features.space import FeatureSpace
from srldb.features.templates import built_in_templates
from srldb.sample import SAMPLE
from srldb.systems.linear.pipeline import argument_classification, argument_identification
from srldb.systems.linear.stage import pos_groups
from srldb.systems.linear.training import predicate_identification
from srldb.systems.linear.training.fitting import Examples
from srldb.systems.linear.training.training_set import TrainingSet
from srldb.systems.training import TrainingData

AWKWARD = r"""
    a&b  a&b  NN  x|x|y 2 SBJ  _      A0|A1 _  _
    \N   \N   VBZ _     0 ROOT odd.01 _     _  _
    \    _    JJ  _     2 OBJ  odd.02 A2    A0 _
    NULL NULL VBG _     2 OBJ  Y      _     _  _
"""


def features_of_training(path, feature_set):
    """Each active cell of the matrices that the stages build, with the label of its row."""
    sentences = list(srldb.read(path))
    syntax = Syntax.of(sentences, sentences[0].default_layer)
    gold = Semantics.of([each.predicates for each in sentences], syntax)
    data = TrainingSet.combining(
        TrainingData.of(syntax, gold, 0), Extractor(built_in_templates().values()).corpus(syntax, gold.predicate)
    )
    words = predicate_identification.examples(data)
    senses, targets = np.unique(data.gold.sense, return_inverse=True)
    stages = [
        words,
        Examples("pd", words.rows[data.gold.predicate], targets, senses.tolist()),
        argument_identification.examples(data, None),
        argument_classification.examples(data),
    ]
    for examples in stages:
        groups = feature_set.groups(examples.stage)
        for group, members in pos_groups(groups, data.instances, examples.rows).items():
            rows, targets = examples.rows[members], examples.targets[members]
            space, matrix = FeatureSpace.fit(groups[group], data.instances.source(rows))
            names = space.describe().to_pylist()
            for row, column in zip(*matrix.nonzero(), strict=True):
                predicate = rows.predicate[row]
                argument = syntax.token[rows.argument[row]] if examples.stage in ("ai", "ac") else None
                place = syntax.sentence[predicate] + 1, syntax.token[predicate], argument
                yield examples.stage, *place, *names[column].values(), examples.labels[targets[row]]


def shown(store, corpus):
    columns = "stage, sentence, predicate, argument, template, value, label"
    return Counter(map(tuple, store.sql(f"SELECT {columns} FROM feature_instances WHERE corpus = ?", [corpus])))


@pytest.mark.parametrize("features", ["thesis-en", "thesis-cs", "default"])
@pytest.mark.parametrize("corpus", ["sample", "awkward"])
def test_feature_instances_shows_the_matrices_of_training(store, corpus, features):
    if corpus == "sample":
        srldb.write(list(srldb.read(SAMPLE))[::16], "corpus.txt")
    else:
        conll09("corpus.txt", NO_PREDICATE, AWKWARD, SLEEPS)
    store.import_corpus("corpus.txt")
    store.materialize(features=features)
    assert (rows := shown(store, "corpus"))
    assert rows == Counter(features_of_training("corpus.txt", store.feature_set(features)))


def test_stored_instances_train_the_same_model_as_fresh_ones(trained):
    assert trained.materialize("sample-train", "lean").extracted == 0
    assert trained.train("sample-train", jobs=1).model.blob == trained.model("m:1").blob


def test_each_layer_has_separate_instances(store, data):
    store.import_corpus(data / "conll09/es-trial.txt", "es")
    done = [store.materialize("es", "thesis-es", layer=layer) for layer in ("gold", None)]
    assert [(each.layer, each.extracted > 0) for each in done] == [("gold", True), ("predicted", True)]
    rows = store.sql(
        """SELECT i.value, if(layer = 'gold', deprel, pdeprel) AS read, deprel <> pdeprel AS differs
        FROM feature_instances AS i JOIN tokens AS t ON t.sentence = i.sentence AND t.token = i.argument
        WHERE stage = 'ac' AND template = 'ArgDeprel'"""
    )
    assert len(rows) == 2 * 406
    assert any(row.differs for row in rows)
    assert all(row.value == row.read for row in rows)


def test_a_replaced_corpus_keeps_no_stale_instances(store):
    store.import_corpus(conll09("corpus.txt", SLEEPS))
    store.materialize(features="thesis-en")
    store.import_corpus(conll09("corpus.txt", SLEEPS.replace("Ann", "Bob")), replace=True)
    words = "SELECT DISTINCT value FROM feature_instances WHERE stage = 'ac' AND template = 'ArgWord'"
    assert store.sql(words) == []
    store.materialize(features="thesis-en")
    assert store.sql(words) == [("Bob",)]
    store.remove_corpus("corpus")
    assert store.sql("FROM stored_column_codes") == store.sql("FROM stored_column_values") == []


SENTENCES = list(srldb.read(SAMPLE))[:14]
OPTIONS = {"features": "small", "jobs": 1}
# Every scope and kind of template, and the sense.
SMALL = {
    "pi": ["PredWord"],
    "pd": ["ChildWordSet"],
    "ai": ["DeprelPath", "ArgFeats"],
    "ac": ["ArgWord+Sense", "POSPath", "PredFeats"],
}


@pytest.fixture(scope="module")
def new_store(tmp_path_factory):
    """Makes stores that have only the feature set `small`."""
    empty = srldb.open(tmp_path_factory.mktemp("empty") / "srl.duckdb")
    templates = {stage: {"*": names} for stage, names in SMALL.items()}
    put_set(empty._workspace, FeatureSet("small", templates, reranker="none"))
    return lambda path="srl.duckdb": srldb.open(shutil.copy(empty.path, path))


@pytest.fixture
def extracted(monkeypatch):
    """The numbers of sentences and predicates that each extraction was given."""
    calls, extract = [], Extractor.corpus

    def counting(self, syntax, predicates, *others):
        calls.append((len(syntax.lengths), len(predicates)))
        return extract(self, syntax, predicates, *others)

    monkeypatch.setattr(Extractor, "corpus", counting)
    return calls


def with_other_labels(sentence):
    first, *others = sentence.predicates
    arguments = [first.arguments[0]._replace(label="ARG4"), *first.arguments[1:]]
    return sentence.with_predicates([first._replace(sense="other.01", arguments=arguments), *others])


def with_another_predicate(sentence):
    token = min(set(range(1, len(sentence) + 1)) - {each.token for each in sentence.predicates})
    return sentence.with_predicates(sorted([*sentence.predicates, srldb.Predicate(token, "other.01")]))


def cache_size(store):
    tables = ("instance_keys", "column_codes", "column_values")
    return [store.sql(f"SELECT count(*) FROM stored_{name}")[0][0] for name in tables]


@pytest.mark.slow
def test_retraining_extracts_only_new_sentences_and_predicates(new_store, extracted, caplog):
    store = new_store()
    caplog.set_level(logging.INFO, "srldb")

    def retrain(corpus="c"):
        extracted.clear()
        caplog.clear()
        return store.train(corpus, name="m", **OPTIONS).model.blob

    store.add_corpus(SENTENCES[:12], "c")
    first = retrain()
    assert [sentences for sentences, _ in extracted] == [12]

    store.update_corpus("c", [with_other_labels(SENTENCES[3])])
    assert retrain() != first
    assert extracted == [] and "'c': there is nothing to extract" in caplog.text

    store.update_corpus("c", [with_another_predicate(SENTENCES[5])])
    retrain()
    assert extracted == [(1, 1)] and "templates for 1 predicate." in caplog.text

    store.update_corpus("c", SENTENCES[12:])
    partly_warm, predicates = retrain(), sum(len(each.predicates) for each in SENTENCES[12:])
    assert extracted == [(2, predicates)] and f"for 2 sentences and {predicates} predicates." in caplog.text

    assert (retrain("c:1"), extracted) == (first, [])
    cold = new_store("cold.duckdb")
    cold.add_corpus(store.sentences("c"), "c")
    assert cold.train("c", **OPTIONS).model.blob == partly_warm


@pytest.mark.slow
def test_several_corpora_share_their_instances(new_store, extracted):
    store = new_store()
    cold = new_store("cold.duckdb")
    for each in (store, cold):
        each.add_corpus(SENTENCES[:6], "a")
        each.add_corpus([*SENTENCES[6:12][::-1], SENTENCES[7]], "b")
    store.add_corpus(SENTENCES[:10], "other")
    store.materialize("other", "small")
    extracted.clear()
    partly_warm = store.train(["a", "b"], **OPTIONS).model.blob
    assert [sentences for sentences, _ in extracted] == [2]
    assert partly_warm == cold.train(["a", "b"], **OPTIONS).model.blob


def test_the_view_follows_corrections(new_store):
    store = new_store()

    def expected():
        store.export_corpus("c", "now.conllu", force=True)
        return Counter(features_of_training("now.conllu", store.feature_set("small")))

    store.add_corpus(SENTENCES[:4], "c")
    store.materialize("c", "small")
    store.update_corpus("c", [with_other_labels(SENTENCES[1])])
    assert shown(store, "c") == expected()
    store.update_corpus("c", [with_another_predicate(SENTENCES[2]), SENTENCES[4]])
    assert not shown(store, "c")
    assert store.check().problems == []
    store.materialize("c", "small")
    assert shown(store, "c") == expected()


def test_every_column_that_a_template_can_read_is_part_of_the_key(new_store, extracted):
    store = new_store()
    sentence = SENTENCES[0]
    leaf = next(at for at in range(len(sentence)) if at + 1 not in sentence.gold.head)
    variants = [sentence, replace(sentence, forms=["x", *sentence.forms[1:]])]
    for name in sentence.gold._fields:
        column = list(getattr(sentence.gold, name))
        column[leaf] = min({1, 2, 3} - {leaf + 1, column[leaf]}) if name == "head" else "X=x"
        variants.append(replace(sentence, gold=sentence.gold._replace(**{name: column})))
    store.add_corpus(variants[:1], "one")
    store.add_corpus(variants, "variants")
    for corpus in ("one", "variants"):
        store.materialize(corpus, "small")
    assert [sentences for sentences, _ in extracted] == [1, len(WORD_SCHEMA)]


@pytest.mark.slow
def test_instances_that_no_corpus_needs_are_dropped(new_store, extracted):
    store = new_store()
    fresh = new_store("fresh.duckdb")
    for each, sentences in ((fresh, SENTENCES[2:4]), (store, SENTENCES[:6])):
        each.add_corpus(sentences, "c")
        each.materialize("c", "small")
    store.add_corpus(SENTENCES[1:4], "other")
    store.materialize("other", "small")
    store.add_corpus(SENTENCES[2:4], "c", replace=True)
    store.remove_corpus("other")
    assert cache_size(store) == cache_size(fresh)
    extracted.clear()
    assert store.train("c", **OPTIONS).model.blob == fresh.train("c", **OPTIONS).model.blob
    assert extracted == []

    store.revert_corpus("c:1")
    assert store.check().problems == []
    store.materialize("c", "small")
    assert [sentences for sentences, _ in extracted] == [4]


def test_instances_from_the_sql_of_a_release_are_not_trained_on(store, new_store, extracted):
    store.path.write_bytes(gzip.decompress((Path(__file__).parents[1] / "fixtures/0.1/store.duckdb.gz").read_bytes()))
    store.upgrade()
    warm = store.train("train", reranker=False, jobs=1).model.blob
    assert [sentences for sentences, _ in extracted] == [store.corpus("train").sentences]
    cold = new_store("cold.duckdb")
    cold.add_corpus(store.sentences("train"), "train", language="en")
    assert cold.train("train", reranker=False, jobs=1).model.blob == warm
