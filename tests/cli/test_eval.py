import pytest


def test_eval_prints_the_scores_and_a_row_per_label(cli, trained):
    scores = cli("eval", "m", "sample-dev", "--json").json
    finished = cli("eval", "m", "sample-dev")
    assert scores["run"] == 2
    assert "LAS n/a   PredF1 {pred_f1:.2f}   ArgF1 {arg_f1:.2f}   SemF1 {sem_f1:.2f}".format(**scores) in finished.out
    assert all(f"\n{label} " in finished.out for label in scores["labels"])
    assert "Pruning lost no gold argument" in finished.out
    assert scores["sha256"] in finished.err


@pytest.mark.parametrize(
    ("arguments", "column", "value", "note"),
    [
        (["sample-dev", "--no-reranker"], "reranker", False, "on sample-dev\n"),
        (["sample-dev", "--oracle"], "oracle", True, "ORACLE"),
        (["sample-dev", "--gold-senses"], "gold_senses", True, "gold senses"),
        (["sample-dev", "--predicates", "find"], "predicates", "find", "predicates found"),
        (["sample-train"], "on_training_data", True, "ON TRAINING DATA"),
    ],
)
def test_the_conditions_of_a_run_show_wherever_it_does(cli, trained, arguments, column, value, note):
    assert note in cli("eval", "m", *arguments).out
    usual, changed = (run[column] for run in cli("runs", "--json").json)
    assert usual != changed == value


def test_the_oracle_and_gold_senses_raise_the_scores(cli, trained):
    usual = cli("eval", "m", "sample-dev", "--json").json
    helped = cli("eval", "m", "sample-dev", "--oracle", "--gold-senses", "--json").json
    assert usual["roleset_f1"] < helped["roleset_f1"] == 100
    assert usual["arg_f1"] < helped["arg_f1"]
    assert "ORACLE" in cli("runs").out


def test_an_exported_model_scores_as_the_stored_one(cli, trained):
    cli("model", "export", "m", "-o", "m.srlmodel")
    cli("eval", "m.srlmodel", "sample-dev", "--store-pool")
    stored, exported = cli("runs", "--json").json
    assert (exported["version"], exported["sha256"], exported["sem_f1"]) == (None, stored["sha256"], stored["sem_f1"])
    assert trained.sql("SELECT DISTINCT run FROM pools") == [(2,)]


def test_runs_are_filtered_and_sorted(cli, trained):
    def numbers(*flags):
        return [run["run"] for run in cli("runs", "--json", *flags).json]

    cli("eval", "m", "sample-train")
    assert numbers("--model", "m:1") == numbers("--model", "m") == [1, 2]
    assert numbers("--sort", "arg_f1", "--limit", 1) == numbers("--where", "on_training_data") == [2]
    assert numbers("--corpus", "sample-dev") == [1]
    assert numbers("--corpus", "sample") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["eval", "n", "sample-dev"], "no model 'n'"),
        (["eval", "m", "sample-dev", "--layer", "predicted"], "predicted"),
        (["eval", "m", "sample-dev", "--expect-sha256", "0" * 64], "not the expected"),
        (["runs", "--corpus", "sample-deev"], "Did you mean sample-dev"),
        (["runs", "--model", "m:2"], "Did you mean m:1"),
        (["runs", "--sort", "argf1"], "Did you mean arg_f1"),
    ],
)
def test_a_mistake_is_explained_and_stores_no_run(cli, trained, arguments, message):
    assert message in cli(*arguments, status=1).err
    assert len(trained.runs()) == 1
