from collections import Counter

import numpy as np
import pytest
from small_corpora import NO_PREDICATE, SLEEPS, conll09

import srldb
from srldb.corpus.columns import Semantics, Syntax
from srldb.features.extractor import Extractor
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


@pytest.mark.parametrize("features", ["thesis-en", "thesis-cs", "default"])
@pytest.mark.parametrize("corpus", ["sample", "awkward"])
def test_feature_instances_shows_the_matrices_of_training(store, corpus, features):
    if corpus == "sample":
        srldb.write(list(srldb.read(SAMPLE))[::16], "corpus.txt")
    else:
        conll09("corpus.txt", NO_PREDICATE, AWKWARD, SLEEPS)
    store.import_corpus("corpus.txt")
    store.materialize(features=features)
    shown = store.sql("SELECT stage, sentence, predicate, argument, template, value, label FROM feature_instances")
    assert shown
    assert Counter(map(tuple, shown)) == Counter(features_of_training("corpus.txt", store.feature_set(features)))


def test_stored_instances_train_the_same_model_as_fresh_ones(trained):
    assert trained.materialize("sample-train").extracted == 0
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
