import shlex
from pathlib import Path

from small_corpora import SLEEPS, conll09


def test_the_demo_scores_unseen_sentences_and_suggests_commands_that_work(cli, monkeypatch):
    monkeypatch.setenv("SRLDB", "mine.duckdb")
    printed = cli("demo").out
    assert "language model" in printed
    assert [path.name for path in Path().iterdir()] == ["srldb-demo.duckdb"]
    (run,) = cli("--db", "srldb-demo.duckdb", "runs", "--json").json
    assert not run["on_training_data"]
    assert run["arg_f1"] > 70
    suggested = [line for line in printed.partition("Next, try:")[2].splitlines() if "--db" in line]
    assert suggested
    for command in suggested:
        assert cli(*shlex.split(command)[1:]).out
    again = cli("demo", "--json").json
    assert (again["version"], again["sha256"]) == (2, run["sha256"])


def test_the_demo_leaves_a_store_with_other_work_alone(cli, store):
    cli("import", conll09("one.txt", SLEEPS))
    assert "needs a separate store" in cli("demo", "--db", store.path, status=1).err
    assert [corpus.name for corpus in store.corpora()] == ["one"]
