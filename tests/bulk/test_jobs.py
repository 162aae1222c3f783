from pathlib import Path

import pytest
from pyarrow import parquet

import srldb
from srldb.sample import SAMPLE


def test_a_file_a_pipe_and_a_folder_give_one_output_on_any_number_of_jobs(cli, trained, request):
    wanted = cli("parse", SAMPLE, "--model", "m", "--jobs", 1).out
    request.getfixturevalue("small_parts")
    sentences = list(srldb.read(SAMPLE))
    Path("in/b").mkdir(parents=True)
    for name, part in {"a": sentences[:3], "b/a.gz": sentences[3:70], "c": sentences[70:]}.items():
        srldb.write(part, Path("in", name))
    Path("in/.hidden").write_text("not a corpus")
    assert cli("parse", SAMPLE, "--model", "m", "--jobs", 2).out == wanted  # on threads
    assert cli("parse", "in", "--model", "m", "--jobs", 3).out == wanted  # in processes
    assert cli("parse", "-", "--model", "m", "--jobs", 1, stdin=SAMPLE.read_bytes()).out == wanted


@pytest.mark.slow
def test_text_gives_one_output_on_any_number_of_jobs(cli, annotated, small_parts):
    Path("a.txt").write_text("\n\n".join(each.text for each in srldb.read(SAMPLE)))
    options = "--text", "--model", "t", "--format", "jsonl", "--jobs"
    piped = cli("parse", "-", *options, 1, stdin=Path("a.txt").read_bytes()).out
    assert piped.count("\n") >= annotated.corpus("sample").sentences
    assert cli("parse", "a.txt", *options, 2).out == piped.replace("standard input", "a.txt")


def test_parquet_has_the_rows_of_the_phrases_view(trained, small_parts):
    trained.parse("sample-dev", "m", "out.parquet", save_as="out", jobs=1)
    rows = trained.sql("SELECT * EXCLUDE (corpus) FROM phrases WHERE corpus = 'out'").dicts()
    assert max(row["sentence"] for row in rows) == trained.corpus("sample-dev").sentences
    assert sorted(map(str, parquet.read_table("out.parquet").to_pylist())) == sorted(map(str, rows))


@pytest.mark.parametrize("output", ["on-threads.conllu", "in-processes.jsonl"])
def test_a_fault_that_a_worker_meets_names_its_line(trained, small_parts, output):
    text = SAMPLE.read_text()
    Path("in.conllu").write_text(text + "1\tGo\tgo\tVERB\tVB\t_\t7\troot\t_\t_\tgo.01\tV\n")
    with pytest.raises(srldb.FormatError) as raised:
        trained.parse("in.conllu", "m", output, jobs=2)
    assert raised.value.line == text.count("\n") + 1
    assert not Path(output).exists()
