import fcntl
import gc
import io
import json
import logging
import os
import shutil
import string
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from small_corpora import FRAMES, GOLD_AND_SYSTEM, conll09
from srldb_cli.main import main

import srldb
from srldb.sample import SAMPLE
from srldb.store.database import Database

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Starting workers takes longer than most trainings here. The tests of workers ask for them with `jobs`.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
gc.set_threshold(100_000)  # the libraries that the tests load make each collection slow

SLOWEST = {"test_english.py", "test_faults.py", "test_docs.py", "test_promises.py"}


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left running one alone at the end."""
    items.sort(key=lambda item: item.path.name not in SLOWEST)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Every test runs in an empty folder, where the default store is srl.duckdb."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SRLDB", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("no_pandas")), prepend=os.pathsep)


@pytest.fixture(scope="session")
def empty_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "srl.duckdb"
    Database(path).build(path)
    return path


@pytest.fixture(autouse=True)
def quick_new_stores(empty_file, monkeypatch):
    """A new store is a copy of an empty one, which is quicker than building it."""
    monkeypatch.setattr(Database, "build", lambda self, draft: shutil.copy(empty_file, draft))


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("SRLDB_DATA"):
        pytest.skip("SRLDB_DATA does not name the folder of the real corpora")
    return DATA


DATA = Path(os.environ.get("SRLDB_DATA", "")).resolve()


@pytest.fixture
def store(tmp_path):
    """The default store, which does not exist yet."""
    return srldb.open(tmp_path / "srl.duckdb")


@pytest.fixture(scope="session")
def trained_file(tmp_path_factory):
    store = srldb.open(tmp_path_factory.mktemp("trained") / "srl.duckdb")
    store.import_corpus(SAMPLE, "sample")
    store.split_corpus("sample", dev=0.2, test=0)
    store.train("sample-train", name="m", dev="sample-dev", jobs=1)
    return store.path


@pytest.fixture
def trained(store, trained_file):
    """The default store with the corpora sample, sample-train and sample-dev, the model m:1, and its run 1 on dev."""
    shutil.copy(trained_file, store.path)
    return store


@pytest.fixture
def saved(store):
    """The default store, with run 1 of that system and run 2 of a perfect one."""
    gold, system = (
        conll09(name, *side)
        for name, side in zip(["gold.txt", "system.txt"], zip(*GOLD_AND_SYSTEM, strict=True), strict=True)
    )
    store.save_score(gold, system)
    store.save_score(gold, gold, name="perfect")
    return store


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `srldb ARGUMENTS` in this process, and checks its exit status."""

    def run(*arguments, status=0, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["srldb", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin), "utf-8"))
        capsys.readouterr()
        try:
            main()
            code = 0
        except SystemExit as exit:
            code = exit.code or 0
        finished = Finished(code, *capsys.readouterr())
        assert finished.status == status, finished.err
        return finished

    log = logging.getLogger("srldb")
    log.setLevel(logging.INFO)  # loggers remember the level of earlier tests
    yield run
    log.handlers.clear()
    log.setLevel(logging.NOTSET)


@pytest.fixture(scope="session")
def pipeline():
    if not all(map(find_spec, ["spacy", "en_core_web_sm"])):
        pytest.skip("spaCy or its pipeline is missing: python -m spacy download en_core_web_sm")
    return "en_core_web_sm"


@pytest.fixture(scope="session")
def annotated_file(tmp_path_factory, trained_file, pipeline):
    folder = tmp_path_factory.mktemp("annotated")
    store = srldb.open(shutil.copy(trained_file, folder))
    (folder / "give.xml").write_text(FRAMES)
    store.import_lexicon(folder, "frames")
    store.annotate("sample", pipeline, "parsed")
    store.train("parsed", name="t", lexicon="frames", reranker=False, jobs=1)
    return store.path


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of an untrained BERT that knows the sample's words, with a window of 28 subwords."""
    if not all(map(find_spec, ["torch", "transformers", "onnxruntime"])):
        pytest.skip("The extra train is missing: pip install '.[train]'")
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = {form.lower() for sentence in srldb.read(SAMPLE) for form in sentence.forms}
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words | set(string.punctuation))]
    pieces += [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    vocabulary = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    folder = tmp_path_factory.mktemp("pretrained") / "tiny-bert"
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=32, **sizes)).save_pretrained(folder)
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def encoded_file(tmp_path_factory, worker_id, trained_file, tiny_encoder):
    """This takes long to make, so the first of xdist's workers that needs it makes it for all."""
    own = tmp_path_factory.getbasetemp()
    path = (own if worker_id == "master" else own.parent) / "encoded.duckdb"
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            copy = shutil.copy(trained_file, tmp_path_factory.mktemp("encoded"))
            add_encoder(srldb.open(copy), tiny_encoder)
            shutil.move(copy, path)
    return path


def add_encoder(store, tiny_encoder):
    folder = store.path.parent
    store.export_corpus("sample", folder / "brackets.txt", format="conll2012")
    store.import_corpus(SAMPLE, "spans", spans=folder / "brackets.txt", language="en")
    store.split_corpus("spans", dev=0.2, test=0)
    (folder / "give.xml").write_text(FRAMES)
    store.import_lexicon(folder / "give.xml", "frames")
    options = {"system": "encoder", "encoder": str(tiny_encoder), "epochs": 10, "learning_rate": 0.003, "jobs": 1}
    store.train("spans-train", name="e", dev="spans-dev", lexicon="frames", **options)


@pytest.fixture
def encoded(store, encoded_file):
    """Like `trained`, and with the corpora spans, spans-train and spans-dev, the encoder e:1, and its run 2 on dev."""
    shutil.copy(encoded_file, store.path)
    return store


@pytest.fixture(scope="session")
def encoder(encoded_file):
    return srldb.open(encoded_file).model("e")


@pytest.fixture
def annotated(store, annotated_file):
    """Like `trained`, and with the corpus `parsed`, which has spaCy's syntax, and the model t:1 that learnt it."""
    shutil.copy(annotated_file, store.path)
    return store


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
