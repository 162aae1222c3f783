from dataclasses import replace

import numpy as np
import pytest

import srldb
from srldb.corpus.columns import Semantics, Syntax
from srldb.features.extractor import Extractor
from srldb.features.templates import built_in_templates
from srldb.sample import SAMPLE
from srldb.systems.linear.pruning import RELATION, SHAPE, Pruner, candidates
from srldb.systems.linear.training.training_set import TrainingSet
from srldb.systems.protocol import Decoding
from srldb.systems.training import TrainingData

SMALL = [
    *(f"up1/{language}-up-dev.conllu" for language in ("en_ewt", "de", "es", "fi", "fr", "it", "zh")),
    "conll09/es-trial.txt",
    "conll09/hr-dev.conll",
]


def training_set(path):
    sentences = list(srldb.read(path))
    syntax = Syntax.of(sentences, sentences[0].default_layer)
    gold = Semantics.of([each.predicates for each in sentences], syntax)
    extractor = Extractor(built_in_templates()[name] for name in (SHAPE, RELATION))
    return TrainingSet.combining(TrainingData.of(syntax, gold, seed=0), extractor.corpus(syntax, gold.predicate))


def kept(training, unseen):
    """The arguments that pruning lets through, and the candidates."""
    rows = candidates(Pruner.learn(training), unseen.instances, unseen.gold.predicate)
    return unseen.is_argument(rows).sum(), len(rows)


@pytest.mark.parametrize("file", SMALL)
def test_pruning_keeps_the_arguments_of_held_out_sentences(data, file):
    corpus = training_set(data / file)
    fold = corpus.folds(5)
    arguments = sum(kept(corpus.only(fold != number), corpus.only(fold == number))[0] for number in range(5))
    assert arguments >= 0.995 * len(corpus.arguments)


@pytest.mark.slow
def test_pruning_keeps_the_english_arguments_and_drops_most_candidates(data):
    train, dev = (training_set(data / f"up1/en_ewt-up-{part}.conllu") for part in ("train", "dev"))
    arguments, rows = kept(train, dev)
    assert arguments >= 0.995 * len(dev.arguments)
    assert rows < len(dev.instances.pairs(dev.gold.predicate)) / 2


@pytest.mark.parametrize("finding", [False, True])
@pytest.mark.parametrize("share", [0, 0.5])
def test_labels_are_the_same_when_sql_drops_the_pruned_pairs(trained, share, finding):
    model, corpus = trained.model("m:1"), training_set(SAMPLE)
    # The sample is too small to learn a pruner from. This one has never seen the last shape or relation.
    shapes, relations = (corpus.instances.columns[name].values[:-1] for name in (SHAPE, RELATION))
    pruner = Pruner(shapes, relations, np.random.default_rng(0).random((len(shapes) + 1, len(relations) + 1)) < share)
    system, syntax, predicates = replace(model.system, pruner=pruner), corpus.syntax, corpus.gold.predicate

    def extracted(dropped):
        with model.features.extractor.holding(syntax) as extraction:
            return extraction.with_pairs(extraction.of_words(None if finding else predicates), predicates, dropped)

    whole, pruned = extracted(None), extracted(pruner.dropped)
    assert len(pruned.pairs(pruned.predicates)) < len(whole.pairs(whole.predicates))
    wanted, found = (system.label_instances(each, Decoding()).semantics for each in (whole, pruned))
    assert bool(len(wanted.argument)) == bool(share)
    assert found.by_sentence(syntax) == wanted.by_sentence(syntax)
