"""A words-only model that costs nothing to build, and that a test can hold up or break through its input."""

import os
import time
import warnings
from dataclasses import dataclass
from logging import getLogger
from pathlib import Path

import numpy as np
import pyarrow as pa

from srldb.corpus.columns import Semantics, Syntax
from srldb.models.description import Description
from srldb.models.model import Model
from srldb.systems import registry
from srldb.systems.protocol import Labelling
from srldb.text.boundaries import BoundaryRules
from srldb.text.splitter import Splitter
from srldb.text.unspaced import Segmenter
from srldb.text.words import WordRules

SPLITTER = Splitter(
    WordRules([], [], {}, {}, Segmenter([], np.zeros(0, np.float32))), BoundaryRules(".!?", {}, [], False), {}
)
BATCHES = []  # the words of each batch that was labelled in this process


@dataclass(frozen=True)
class Options:
    sense: str


@dataclass(frozen=True)
class Endings:
    """A word in -ed is a verb and one in -ing a noun. Each is a predicate, with its neighbours as ARG0 and ARG1.

    The word HOLD makes the file `held` and waits for the file `released`. CRASH raises, and GRUMBLE warns.
    """

    needs = frozenset(["words"])
    gives = frozenset(["predicates", "senses", "heads", "spans", "tags"])
    splitter = SPLITTER

    options: Options

    def label(self, batch, decoding):
        syntax, forms = batch.syntax, batch.syntax.words["form"].to_pylist()
        BATCHES.append(forms)
        obey(forms)
        predicates = batch.predicates
        if predicates is None:
            predicates = np.flatnonzero([form.endswith(("ed", "ing")) for form in forms])
        found = [
            (owner, word, label)
            for owner, predicate in enumerate(predicates)
            for word, label in [(predicate - 1, "ARG0"), (predicate + 1, "ARG1")]
            if 0 <= word < len(forms) and syntax.sentence[word] == syntax.sentence[predicate]
        ]
        owners, words, labels = np.array(found, object).reshape(-1, 3).T
        owners, words = owners.astype(int), words.astype(int)
        senses = np.array([f"{forms[at]}.{self.options.sense}" for at in predicates], object)
        spans = np.stack([syntax.token[words]] * 2, axis=1)
        tags = pa.array(["VERB" if form.endswith("ed") else "NOUN" for form in forms])
        tagged = syntax.words.set_column(2, "pos", tags).set_column(3, "upos", tags)
        semantics = Semantics(predicates, senses, owners, words, labels, None, np.full(len(words), 0.5), spans)
        return Labelling(semantics, syntax=Syntax(tagged, syntax.lengths))


def obey(forms):
    if "HOLD" in forms:
        Path("held").touch()
        while not Path("released").exists():
            time.sleep(0.005)
    if "GRUMBLE" in forms:
        getLogger("srldb.systems.toy").warning("Odd words: %s", forms)
        warnings.warn(f"Odd words: {forms}", stacklevel=1)
    if "CRASH" in forms:
        raise ValueError(f"Cannot label {forms}")


def register():
    registry.register("endings", system=f"{__name__}:Endings", trainer="")


def prepare_process():
    register()
    os.environ.pop("SRLDB_TOKEN", None)


def toy_model(name="toy", sense="01", version=None):
    description = Description("endings", "", "gold", None, {}, {}, None, {}, None, {}, None)
    blob = Model.trained(description, Endings(Options(sense))).blob
    return Model(description, Endings(Options(sense)), blob, f"models/{name}.srlmodel", name, version)
