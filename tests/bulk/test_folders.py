import signal
from pathlib import Path

import pytest
from faults import die_within_the_third_file
from processes import started

import srldb
from srldb.bulk.outputs import JOURNAL
from srldb.sample import SAMPLE


@pytest.fixture(autouse=True)
def folder(trained):
    sentences = list(srldb.read(SAMPLE))
    Path("in").mkdir()
    for number in range(4):
        srldb.write(sentences[number:40:4], f"in/{number}.conllu")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name != JOURNAL}


def test_a_killed_job_resumes_where_it_stopped(cli):
    arguments = "parse", "in", "--model", "m", "--jobs", 1, "-o"
    with started(*arguments, "out", prepare=die_within_the_third_file) as command:
        assert command.status() == -signal.SIGKILL
    done = {path: path.stat().st_ino for path in Path("out").glob("*.conllu")}
    assert sorted(path.name for path in done) == ["0.conllu", "1.conllu"]
    with Path("out", JOURNAL).open("a") as journal:
        journal.write('\n{"file": "2.con')
    resumed, whole = (cli(*arguments, name, "--json").json for name in ("out", "whole"))
    assert resumed == whole | {"resumed": 2}
    assert contents("out") == contents("whole")
    assert done == {path: path.stat().st_ino for path in done}
    assert "finished by an earlier run: 4 of 4" in cli(*arguments, "out").err


def test_files_are_done_again_when_the_model_the_options_the_input_or_the_output_changed(trained):
    def resumed(model="m", **options):
        return trained.parse("in", model, "out", **options).resumed

    assert [resumed(), resumed(jobs=1)] == [0, 4]
    Path("in/1.conllu").write_bytes(Path("in/0.conllu").read_bytes())
    assert resumed() == 3
    assert Path("out/1.conllu").read_bytes() == Path("out/0.conllu").read_bytes()
    Path("out/2.conllu").unlink()
    Path("out/3.conllu").write_text("cut")
    assert resumed() == 2
    assert [resumed(min_probability=0.9), resumed()] == [0, 0]
    trained.train("sample-dev", name="m", reranker=False, jobs=1)
    assert resumed() == 0


@pytest.mark.parametrize("fault", [b"", b"1\tGo\tgo\tVERB\tVB\t_\t7\troot\t_\t_\n"])
def test_the_files_before_a_faulty_one_are_kept(trained, fault):
    Path("in/2.conllu").write_bytes(fault)
    with pytest.raises(srldb.FormatError, match=r"2\.conllu"):
        trained.parse("in", "m", "out")
    Path("in/2.conllu").unlink()
    assert trained.parse("in", "m", "out").resumed == 2


def test_outputs_are_named_after_their_inputs(trained):
    for number, name in enumerate(["part.001", "part.002"]):
        Path(f"in/{number}.conllu").rename(f"in/{name}")
    trained.parse("in", "m", "out", format="parquet")
    assert sorted(contents("out")) == ["2.parquet", "3.parquet", "part.001.parquet", "part.002.parquet"]
    trained.parse("in/2.conllu", "m", "out", format="jsonl")
    assert "2.jsonl" in contents("out")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in", "-o", "in/out"], "inside the input"),
        (["in/0.conllu", "-o", "in"], "could be overwritten"),
        (["in/0.conllu", "in/1.conllu", "-o", "in/1.conllu"], "would be overwritten"),
        (["in/0.conllu", "in/0.conllu", "-o", "out"], "Several inputs"),
        (["in", "-", "-o", "out"], "Standard input has no name"),
    ],
)
def test_no_output_takes_the_place_of_an_input_or_of_another_output(cli, arguments, message):
    before = contents("in")
    assert message in cli("parse", "--model", "m", *arguments, status=1).err
    assert contents("in") == before
