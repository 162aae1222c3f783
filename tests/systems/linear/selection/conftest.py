import random
import shutil

import pytest
from small_corpora import conll09

import srldb


def planted_sentence(draw):
    """The argument's tag gives its label, unless its relation and the predicate's tag have the same number."""
    tag, relation, verb = draw.choice("AB"), draw.randrange(4), draw.randrange(4)
    label = "AM" if relation == verb else {"A": "A0", "B": "A1"}[tag]
    return f"""
        w{draw.randrange(3)} l{draw.randrange(3)} {tag} _ 2 r{relation} _ {label}
        v{draw.randrange(3)} go V{verb} _ 0 ROOT go.01 _
        {draw.random()} end P _ 2 P _ _
    """


@pytest.fixture(scope="session")
def corpora_file(tmp_path_factory, trained_file):
    folder, draw = tmp_path_factory.mktemp("selection"), random.Random(0)
    store = srldb.open(shutil.copy(trained_file, folder))
    store.import_corpus(conll09(folder / "planted.txt", *(planted_sentence(draw) for _ in range(600))))
    store.materialize("planted")
    return store.path


@pytest.fixture
def select(store, corpora_file):
    """`select_features` in the default store, which has the corpus `planted` and all that `trained` has."""
    shutil.copy(corpora_file, store.path)

    def run(name="s", corpus="sample-train", progress=lambda *_: None, **options):
        usual = {"stages": "ac", "pool": "ArgDeprel,Position,PredPOS", "jobs": 1}
        return srldb.open(progress=progress).select_features(corpus, name, **usual | options)

    return run
