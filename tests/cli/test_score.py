from pathlib import Path

import pytest
from strategies import TEXTS, saved

GOLD = TEXTS["conll09"]


@pytest.fixture
def files():
    return saved(GOLD, "gold.txt"), saved(GOLD.replace("A1", "A2"), "mate.txt")


def test_the_headline_and_a_row_per_label_need_no_store(cli, files):
    lines = [" ".join(line.split()) for line in cli("score", *files).out.splitlines()]
    assert lines[0] == "LAS 100.00 PredF1 100.00 ArgF1 66.67 SemF1 80.00"
    assert lines[-3:] == ["A0 2 2 2 100.00 100.00 100.00", "A1 1 0 0 0.00 0.00 0.00", "A2 0 1 0 0.00 0.00 0.00"]
    assert not Path("srl.duckdb").exists()


def test_json_has_precision_and_recall_beside_each_f1(cli, files):
    scores = cli("score", *files, "--json").json
    for name, value in {"arg": 200 / 3, "pred": 100, "sem": 80, "roleset": 100, "unlabeled_arg": 100}.items():
        assert [scores[f"{name}_{kind}"] for kind in ("precision", "recall", "f1")] == pytest.approx([value] * 3)
    assert (scores["las"], scores["labels"]["A0"]["f1"]) == (100, 100)


def test_one_file_can_be_standard_input(cli, files):
    assert cli("score", "gold.txt", "-", "--json", stdin=GOLD.encode()).json["sem_f1"] == 100
    assert "Only one" in cli("score", "-", "-", status=1).err


def test_save_creates_the_store_and_imports_the_gold_file_once(cli, files, store):
    assert [cli("score", *files, "--save", "--json").json["run"] for _ in range(2)] == [1, 2]
    assert store.sql("SELECT DISTINCT model, corpus, sem_f1 FROM runs") == [("mate", "gold", 80)]
    assert len(store.corpora()) == 1


def test_save_never_takes_other_content_of_the_same_name_for_gold(cli, files):
    cli("import", "mate.txt", "--name", "gold")
    assert cli("score", *files, "--save", "--json").json["corpus"] == "gold-2"


def test_files_that_do_not_line_up_save_nothing(cli, files):
    assert "sentence 2" in cli("score", "gold.txt", saved(GOLD * 2), "--save", status=1).err
    assert not Path("srl.duckdb").exists()
