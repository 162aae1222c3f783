from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from small_corpora import conll09

import srldb
from srldb.corpus.columns import Semantics, Syntax
from srldb.features.extractor import Extractor
from srldb.features.sets import FeatureSet, built_in_sets
from srldb.features.templates import built_in_templates
from srldb.systems.linear.pipeline.global_features import propositions
from srldb.systems.linear.pipeline.pool import Pool
from srldb.systems.linear.pipeline.reranker import choose, log_final
from srldb.systems.linear.pipeline.reranker_training import RerankerExamples, with_gold

# The first clause of Figure 1.1 of the thesis, with one more word, which can be taken for an adjunct.
HANDED = """
    Warren warren NNP _ 2 SBJ  _       A0
    handed hand   VBD _ 0 ROOT hand.01 _
    him    him    PRP _ 2 OBJ  _       A2
    the    the    DT  _ 6 NMOD _       _
    metal  metal  NN  _ 6 NMOD _       _
    box    box    NN  _ 2 OBJ  _       A1
    today  today  NN  _ 2 TMP  _       _
"""
LABELS = ["A0", "A1", "A2", "AM-TMP"]
CORE = built_in_sets()["thesis-en"].core_labels


def handed(copies=1):
    sentences = list(srldb.read(conll09("handed.txt", *[HANDED] * copies)))
    syntax = Syntax.of(sentences, "gold")
    gold = Semantics.of([each.predicates for each in sentences], syntax)
    instances = Extractor(built_in_templates().values()).corpus(syntax, gold.predicate)
    return instances.with_senses(gold.predicate, gold.sense), gold


def pool_of(*hypotheses):
    """Propositions of `handed`, each a dict from word to label."""
    words = np.array([word for each in hypotheses for word in each])
    labels = np.array([LABELS.index(label) for each in hypotheses for label in each.values()])
    zeros, sizes = np.zeros(len(hypotheses)), np.array([len(each) for each in hypotheses])
    return Pool(LABELS, np.array([1]), zeros.astype(int), zeros, zeros, sizes, words, labels, np.zeros(len(words)))


def test_the_features_of_handed_are_those_of_section_5_3():
    instances, gold = handed(copies=10)  # rare features get no weight
    templates = {"ai": {"*": ["ArgDeprel"]}, "ac": {"*": ["ArgDeprel"]}, "reranker": {"*": ["CoreLabelSequence"]}}
    pool = Pool.of_gold(LABELS, gold)
    examples = RerankerExamples.of(pool, instances, gold, FeatureSet("example", templates), "thesis", CORE)
    values = {}
    # With one weight of 1, a proposition's score is the value of that feature.
    for unit in np.eye(len(examples.design.transposed(np.zeros(len(pool))))):
        reranker = examples.reranker(unit)
        score = reranker.scores(pool, instances)[0]
        assert examples.design.scores(unit)[0] == score
        for block in reranker.weights(LABELS):
            for row, column in zip(*block.matrix.nonzero(), strict=True):
                feature = block.features.to_pylist()[row]
                if feature["value"]:
                    values[feature["value"], block.labels[column] or feature["classifier"]] = score
    assert values == {
        ("SBJ", "ai"): 1,
        ("OBJ", "ai"): 2,
        ("SBJ", "A0"): 1,
        ("OBJ", "A1"): 1,
        ("OBJ", "A2"): 1,
        ("A0+hand.01+A2+A1", "global"): 1,
    }


def test_the_core_label_sequence_leaves_out_adjuncts():
    instances, _ = handed()
    pool = pool_of({0: "A0", 2: "A2", 5: "A1", 6: "AM-TMP"}, {}, {5: "A1"})
    sequences = propositions(pool, instances, CORE).column("CoreLabelSequence").strings().to_pylist()
    assert sequences == ["A0+hand.01+A2+A1", "hand.01", "hand.01+A1"]


def test_the_gold_proposition_is_the_only_positive_if_the_pool_has_it():
    _, positive = with_gold(pool_of({0: "A0", 2: "A2"}, {0: "A0", 2: "A2", 5: "A1"}), handed()[1])
    assert positive.tolist() == [False, True]


def test_a_missing_gold_proposition_joins_the_best_of_the_pool_as_a_positive():
    pool, positive = with_gold(pool_of({0: "A0", 2: "A2"}, {0: "A0"}, {0: "A0", 5: "A1"}), handed()[1])
    assert positive.tolist() == [True, False, True, True]
    assert pool.argument[pool.proposition == 3].tolist() == [0, 2, 5]


@pytest.mark.parametrize("alpha", [0, 1, 2.5])
def test_the_thesis_combines_the_local_model_and_the_reranker_by_its_formula(alpha):
    pool = replace(pool_of({0: "A0", 2: "A2"}, {}), log_ai=np.log([0.6, 0.1]), log_ac=np.log([0.25, 1]))
    scores = np.array([-1.0, 2.0])
    wanted = np.array([0.6 * 0.25 ** (1 / 2), 0.1]) * expit(scores) ** alpha
    assert np.exp(log_final(pool, "thesis", scores, alpha)) == pytest.approx(wanted / wanted.sum())


@pytest.mark.parametrize(
    ("kind", "probabilities", "wanted"),
    [
        ("thesis", [0.4, 0.32, 0.28], 0),
        ("softmax", [0.4, 0.32, 0.28], 1),  # A0 has 0.6, and A2 only 0.28
        ("softmax", [0.25, 0.35, 0.4], 2),
        ("softmax", [0.3, 0.6, 0.1], 1),
        ("softmax", [0.7, 0.2, 0.1], 0),
    ],
)
def test_the_thesis_reranker_chooses_by_probability_and_the_softmax_by_expected_f1(kind, probabilities, wanted):
    pool = pool_of({}, {0: "A0"}, {0: "A0", 2: "A2"})
    assert choose(pool, kind, np.log(probabilities)).tolist() == [wanted]
