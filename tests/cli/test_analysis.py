from pathlib import Path

import pytest
from small_corpora import SLEEPS, conll09


def test_errors_leads_to_an_explanation(trained, cli):
    out = cli("errors", 1, "--kind", "label").out
    example = cli("errors", 1, "--kind", "label", "--json").json["examples"][0]
    assert f"{example['marked']}\n    gold {example['gold']}, predicted {example['predicted']}" in out
    explained = cli(*out.rpartition(", or srldb ")[2].split()).out
    assert explained.startswith(f"{example['marked']}\ngold {example['gold']}, predicted {example['predicted']}\n")
    assert "\nreranker: " in explained


def test_the_weights_that_explain_prints_add_up_to_each_score(trained, cli):
    row = trained.sql("FROM errors WHERE kind = 'label' ORDER BY sentence")[0]
    answers = []
    for line in cli("explain", 1, row.sentence, row.predicate, row.argument).out.splitlines():
        if "%  score " in line:
            answers.append([float(line.split("score ")[1].split()[0])])
        elif line.startswith(" " * 10):
            answers[-1].append(float(line.split()[0]))
    shown = [each for each in answers if len(each) > 1]
    assert len(shown) >= 5
    assert [sum(each[1:]) for each in shown] == pytest.approx([each[0] for each in shown], abs=0.04)


def test_explain_is_not_offered_where_it_would_be_refused(trained, cli):
    trained.evaluate("m", "sample-dev", oracle=True)
    assert cli("errors", 2).out.endswith("Next: srldb errors 2 --by path\n")
    assert "chosen using the gold answers" in cli("explain", 2, 1, 3, status=1).err


def test_by_gives_a_table_of_groups(trained, cli):
    groups = cli("errors", 1, "--by", "label", "--json").json
    lines = cli("errors", 1, "--by", "label", "--limit", 2).out.splitlines()
    assert lines[0].split() == ["label", "support", "predicted", "correct", "precision", "recall", "F1"]
    assert lines[2].split()[:2] == [groups[0]["value"], str(groups[0]["gold"])]
    assert lines[-1] == f"Showing 2 of {len(groups)} groups. Use --limit to show more."


def test_compare_and_report(trained, cli):
    trained.evaluate("m", "sample-dev", gold_senses=True)
    found, out = cli("compare", 1, 2, "--json").json, cli("compare", 1, 2).out
    assert found["pred_f1"]["delta"] == pytest.approx(100 - found["a"]["pred_f1"])
    assert f"B fixed {found['fixed']} errors of A." in out
    assert ["gold_senses", "no", "yes"] in [line.split() for line in out.splitlines()]
    assert cli("report", 1, 2, "-o", "r.html").out == "Wrote r.html.\n"
    assert "srldb compare 1 2" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    "command", ["errors 9", "errors 9 --by path", "compare 1 9", "explain 9 1 1", "report 9 -o r.html"]
)
def test_an_unknown_run_gets_a_plain_message(trained, cli, command):
    message = "Error: There is no run 9. The latest are 1, and `srldb runs` lists them all.\n"
    assert cli(*command.split(), status=1)[1:] == ("", message)
    assert not Path("r.html").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("errors 1 --lemma nothing", "No error of run 1 matches the filter."),
        ("errors 1 --suspects --min-probability 1", "No error of run 1 matches the filter."),
        ("errors 1 --by path --where false", "No argument matches the filter."),
        ("runs --where arg_f1>100", "There is no such run."),
    ],
)
def test_an_empty_filter_gets_a_plain_message(trained, cli, command, message):
    assert cli(*command.split()).out == message + "\n"


def test_another_systems_perfect_output_has_no_errors_and_no_model(cli):
    cli("score", conll09("gold.txt", SLEEPS), "gold.txt", "--save")
    assert cli("errors", 1).out == "Run 1 has no errors.\n"
    assert "no probabilities" in cli("errors", 1, "--suspects", status=1).err
    assert "no model to explain" in cli("explain", 1, 1, 2, status=1).err


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("errors 1 --kind mised", 1, "Did you mean missed"),
        ("errors 1 --by lema", 1, "Did you mean lemma"),
        ("errors 1 --by path --kind label", 2, "can only be filtered with"),
        ("errors 1 --where nothing", 1, '"nothing" not found'),
        ("explain 1 1 1", 1, "Token 1 is not a predicate. The sentence's predicates: 3 (gave)."),
        ("explain 1 1 3 0", 1, "There is no token 0"),
        ("explain 1 999 1", 1, "999"),
        ("runs --sort argf1", 1, "Did you mean arg_f1"),
        ("report 1 -o srl.duckdb", 1, "store"),
    ],
)
def test_a_mistake_is_named(trained, cli, command, status, message):
    assert message in cli(*command.split(), status=status).err


def test_runs_sorts_and_filters(trained, cli):
    def listed(*options):
        return [each["run"] for each in cli("runs", *options, "--json").json]

    trained.evaluate("m", "sample-dev", oracle=True)
    trained.save_score(conll09("gold.txt", SLEEPS), conll09("other.txt", SLEEPS.replace("A0", "A1")))
    assert listed() == [1, 2, 3]
    assert listed("--sort", "arg_f1") == [2, 1, 3]
    assert listed("--sort", "corpus", "--limit", 2) == [3, 1]
    assert listed("--model", "m:1") == listed("--corpus", "sample-dev") == [1, 2]
    assert listed("--model", "m", "--where", "oracle OR run = 3") == [2]
