import shlex
import subprocess
import sys
from contextlib import ExitStack

import pytest
from small_corpora import SLEEPS, conll09

import srldb

HOLD = "import duckdb; held = duckdb.connect('srl.duckdb'); print(flush=True); input()"


def test_a_bare_train_takes_the_only_corpus_and_suggests_scoring(cli):
    cli("import", conll09("one.txt", SLEEPS))
    finished = cli("train", "--jobs", 1)
    assert "Stored one:1" in finished.out
    assert all(words in finished.err for words in ("--dev", "--cv", "without the reranker"))
    second = cli("train", "--jobs", 1, "--json").json
    assert (second["name"], second["version"], second["run"]) == ("one", 2, None)


def test_a_bare_train_does_not_guess_among_corpora(cli, trained):
    assert "sample-train" in cli("train", status=1).err


def test_the_options_are_recorded_with_the_model(cli, trained):
    options = {"solver": "logistic", "reranker": "thesis", "pruning": "none", "core_labels": "ARG[01]", "c_ai": 2.0}
    options |= {"ai_beam": 2, "ac_beam": 3, "alpha": 0.5, "folds": 2, "seed": 7}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    result = cli("train", "sample-train", "--name", "m", "--dev", "sample-dev", "--jobs", 1, "--json", *flags).json
    assert (result["version"], result["run"]) == (2, 2)
    assert result["scores"]["arg_f1"] > 60
    shown = cli("model", "show", "m", "--json").json
    assert shown["parameters"].items() >= options.items()
    assert shown["corpus_fingerprint"] == trained.corpus("sample-train").fingerprint
    assert "duckdb" in shown["libraries"]


def test_cv_stores_a_run_over_the_whole_corpus(cli, trained):
    finished = cli("train", "sample", "--cv", 2, "--features", "thesis-en", "--no-reranker", "--jobs", 1)
    assert "Run 2: sample:1 on sample (2-fold cross-validation)" in finished.out
    assert trained.sql("SELECT sum(gold) FROM label_scores WHERE run = 2") == [(trained.corpus("sample").arguments,)]


def test_an_added_template_gets_weights(cli, trained):
    cli("train", "sample-dev", "--features", "thesis-de", "--add", "ac:ArgFeats+Position", "--no-reranker", "--jobs", 1)
    assert trained.sql("SELECT DISTINCT model, stage FROM weights WHERE template = 'ArgFeats+Position'") == [
        ("sample-dev", "ac")
    ]


def test_a_reranker_and_none_is_wrong_usage(cli):
    assert "either" in cli("train", "--no-reranker", "--reranker", "thesis", status=2).err


def test_a_finished_training_that_cannot_get_the_lock_saves_the_model_as_a_file(cli, store, monkeypatch):
    monkeypatch.setattr("srldb.store.database.PATIENT_WAIT", 0)
    store.import_corpus(conll09("one.txt", SLEEPS))
    with ExitStack() as stack:

        def lock_at_the_end(task, done, total):
            if task == "Storing the model":
                holder = subprocess.Popen([sys.executable, "-c", HOLD], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                stack.callback(holder.communicate, b"\n")
                holder.stdout.readline()

        with pytest.raises(srldb.StoreLockedError, match=r"safe in my model-\w+\.srlmodel") as refusal:
            srldb.Store(store.path, progress=lock_at_the_end).train(name="my model", jobs=1)
    assert store.models() == []
    cli(*shlex.split(str(refusal.value).splitlines()[-1])[1:])
    assert store.model("my model:1").blob == store.train(jobs=1).model.blob
