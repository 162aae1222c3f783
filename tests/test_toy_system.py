"""A whole new system in one file: it needs only words, and nothing else in srldb knows of it."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest

import srldb
from srldb.corpus.columns import Semantics
from srldb.systems import registry
from srldb.systems.protocol import File, Labelling
from srldb.systems.training import parse_options


@dataclass(frozen=True)
class Options:
    reach: int = 1  # how far from its predicate an argument may be


@dataclass(frozen=True)
class Neighbours:
    """Gives each known word its commonest sense, and the words beside it the commonest label at their offset."""

    needs = frozenset(["words"])
    gives = frozenset(["predicates", "senses", "heads"])

    options: Options
    labels: dict[int, str]  # by offset from the predicate
    senses: File  # JSON, by word

    @cached_property
    def sense_of(self):
        return json.loads(bytes(self.senses.content))

    def label(self, batch, decoding):
        forms, sentence = batch.syntax.words["form"].to_pylist(), batch.syntax.sentence
        predicates = batch.predicates
        if predicates is None:
            predicates = np.flatnonzero([form in self.sense_of for form in forms])
        senses = np.array([self.sense_of.get(forms[word], f"{forms[word]}.01") for word in predicates], object)
        found = [
            (owner, word + offset, label)
            for owner, word in enumerate(predicates)
            for offset, label in sorted(self.labels.items())
            if 0 <= word + offset < len(forms) and sentence[word + offset] == sentence[word]
        ]
        owners, words, labels = np.array(found, object).reshape(-1, 3).T
        return Labelling(Semantics(predicates, senses, owners.astype(int), words.astype(int), labels))


class NeighboursTrainer:
    def __init__(self, options, library):
        self.options = parse_options(Options, options)

    def train(self, data, dev, workers):
        forms, gold, pairs = data.syntax.words["form"].take(data.gold.predicate), data.gold, data.arguments
        labels = commonest(zip((pairs.argument - pairs.predicate).tolist(), gold.label, strict=True))
        senses = commonest(zip(forms.to_pylist(), gold.sense, strict=True))
        near = {offset: label for offset, label in labels.items() if abs(offset) <= self.options.reach}
        return Neighbours(self.options, near, File("senses.json", json.dumps(senses).encode()))


def commonest(pairs):
    counts = defaultdict(Counter)
    for key, value in pairs:
        counts[key][value] += 1
    return {key: each.most_common(1)[0][0] for key, each in counts.items()}


def treeless(path, *sentences):
    """CoNLL-2009 with words and semantics alone. A sentence is like "Ann/A0 sees=see.01 Bo/A1"."""
    with Path(path).open("w") as file:
        for sentence in sentences:
            for number, word in enumerate(sentence.split(), 1):
                word, _, label = word.partition("/")
                form, _, sense = word.partition("=")
                cells = [number, form, *"_" * 10, "Y" if sense else "_", sense or "_", label or "_"]
                print(*cells, sep="\t", file=file)
            print(file=file)
    return path


@pytest.fixture
def toy(store, monkeypatch):
    monkeypatch.setattr(registry, "KINDS", dict(registry.KINDS))
    registry.register("neighbours", system=f"{__name__}:Neighbours", trainer=f"{__name__}:NeighboursTrainer")
    train = ["Ann/A0 sees=see.01 Bo/A1", "Bo/A0 likes=like.02 tea/A1", "Cy/A0 sees=see.01 the sea/A1"]
    store.import_corpus(treeless("train.txt", *train), "train")
    store.import_corpus(treeless("dev.txt", "Di/A0 likes=like.02 Ann/A1", "Ed/A0 sees=see.01 a cat/A1"), "dev")
    return store.train("train", name="toy", system="neighbours", dev="dev", jobs=1)


def propositions(sentence):
    return [(p.sense, [(a.label, sentence.forms[a.head - 1]) for a in p.arguments]) for p in sentence.predicates]


def test_it_trains_and_is_scored(toy, store):
    assert toy.as_dict()["scores"]["arg_f1"] == 75
    assert toy.model.parameters == {"reach": 1}
    assert store.describe_model("toy")["needs"] == ["words"]
    further = store.train("train", name="toy", system="neighbours", reach=2, cv=3, jobs=1)
    assert (further.model.system.labels, further.cv_run.settings.folds) == ({-1: "A0", 1: "A1", 2: "A1"}, 3)


def test_it_is_saved_loaded_and_labels_sentences_that_have_no_tree(toy, store):
    store.export_model("toy", "toy.srlmodel")
    model = srldb.load_model("toy.srlmodel")
    (sentence,) = model.label(srldb.read(treeless("new.txt", "Flo likes jam"), "conll09"), predicates="find")
    assert propositions(sentence) == [("like.02", [("A0", "Flo"), ("A1", "jam")])]
    assert model.sha256 == toy.model.sha256


def test_its_errors_are_in_the_views(toy, store):
    assert store.sql("SELECT kind, gold, predicted, arg_form FROM errors ORDER BY arg_form") == [
        ("spurious", None, "A1", "a"),
        ("missed", "A1", None, "cat"),
    ]


def test_the_commands_serve_it(toy, cli):
    cli("train", "train", "--system", "neighbours", "--name", "toy", "--jobs", 1)
    assert "neighbours" in cli("model", "show", "toy:2").out
    assert cli("eval", "toy:2", "dev", "--json").json["arg_f1"] == 75
    assert "cat" in cli("errors", 2).out
    assert "[A0: Di] [V: likes] [A1: Ann]" in cli("parse", "dev.txt", "--model", "toy", "--format", "readable").out
    cli("report", 2, "-o", "report.html")
    assert "cat" in Path("report.html").read_text()
    assert not cli("sql", "FROM weights", "--json").json
    cli("db", "check")


def test_what_it_does_not_give_is_refused(toy, cli):
    assert "cannot explain" in cli("explain", 1, 1, 2, status=1).err
    assert "no oracle" in cli("eval", "toy", "dev", "--oracle", status=1).err
    assert "reach" in cli("train", "train", "--system", "neighbours", "--c-ai", 1, status=1).err


def test_a_system_that_needs_trees_refuses_its_corpus(toy, cli):
    assert "tree" in cli("train", "train", status=1).err
