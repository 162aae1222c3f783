"""What import, parse and score have in common: faulty sentences, encodings, standard input and odd paths."""

from pathlib import Path

import pytest
from strategies import ENTRY_TEXTS, TEXTS, UD, numbered, read_text, saved, tabbed, with_cell

import srldb

GOOD = TEXTS["up1-english"]
FAULTY = {
    "cycle": with_cell(GOOD, 2, 6, "3").encode(),
    "cut off": (GOOD[:-1] + "4\tnow\n\n").encode(),
    "2,000 tokens": tabbed(*(f"{token} a a X X _ 0 root _ _ _" for token in range(1, 6_500))).encode(),
    "not utf-8": GOOD.replace("Cats", "Bären").encode("latin-1"),
}


def around(faulty):
    return saved(numbered(1, 1).encode() + faulty + numbered(2, 2).encode())


def syntax_cells(content):
    return [line.split(b"\t")[:10] for line in content.split(b"\n")]


@pytest.mark.parametrize("cause", FAULTY)
def test_a_faulty_sentence_is_refused_or_skipped_and_reported(cli, trained, cause):
    path, whole = around(FAULTY[cause]), saved(numbered(1, 1) + GOOD + numbered(2, 2), "whole.txt")
    sides = [path, whole] if cause == "cycle" else [whole, path]  # a system's heads need not form a tree
    commands = [["import", path], ["score", *sides], ["parse", path, "--model", "m", "-o", "out.txt"]]
    for command in commands:
        assert cause in cli(*command, status=1).err
    assert not Path("out.txt").exists() and len(trained.corpora()) == 3
    imported, scored, parsed = finished = [cli(*command, "--skip-invalid", "--json") for command in commands]
    assert all(cause in each.err and "corpus.txt, line " in each.err for each in finished)
    assert imported.json[0]["sentences"] == 2
    assert scored.json["labels"]["A1"]["gold"] == 2 and "1 of 3 sentences" in scored.err
    assert (parsed.json["sentences"], parsed.json["skipped"]) == (2, 1)
    output = Path("out.txt").read_bytes()
    assert syntax_cells(output) == syntax_cells(path.read_bytes())
    assert [b"try.01" in block for block in output.split(b"\n\n")[:3]] == [True, False, True]


@pytest.mark.parametrize("layout", ["conllu", "conll09", "up1-other", "up2-merged", "fipb"])
def test_a_faulty_first_sentence_keeps_its_place_and_loses_its_labels(cli, trained, layout):
    text = (TEXTS | ENTRY_TEXTS)[layout]
    path = saved(with_cell(text, 3, 0, "7").replace("Cats", "Dogs") + text)
    for format in ([], ["--submission"], ["--format", "up2"]):
        first, second, _ = cli("parse", path, "--model", "m", "--skip-invalid", *format).out.split("\n\n")
        assert "Dogs" in first and "try." not in first and "Arg" not in first and "A0" not in first
        assert "Cats" in second and "global.columns" not in second


def test_a_stand_off_sentence_without_syntax_can_be_skipped(cli, trained):
    text = ENTRY_TEXTS["up2-stand-off"]
    arguments = [saved(text.replace("s1", "s0") + text), "--syntax", saved(UD, "ud.conllu"), "--skip-invalid"]
    assert cli("import", *arguments, "--json").json[0]["sentences"] == 1
    first, second, _ = cli("parse", *arguments, "--model", "m").out.split("\n\n")
    assert first.endswith("s0\n# text = Cats...\n1\t_\t_\t_\n2\t_\t_\t_\n3\t_\t_\t_")
    assert second.startswith("# sent_id = s1\n# text = Cats...\n1\t_\t_\t_\n2\ttry.")


def test_what_is_saved_lacks_the_faulty_sentence(cli, trained):
    path = around(FAULTY["cycle"])
    assert "'out' lacks 1" in cli("parse", path, "--model", "m", "--skip-invalid", "--save-as", "out").err
    assert cli("score", path, path, "--skip-invalid", "--save", "--json").json["sem_f1"] == 100
    assert trained.corpus("out").sentences == trained.corpus("corpus").sentences == 2


def test_a_file_of_faulty_sentences_alone_is_refused(cli):
    path = saved(FAULTY["cycle"])
    assert "no sentence" in cli("import", path, "--skip-invalid", status=1).err
    assert "nothing to score" in cli("score", path, path, "--skip-invalid", status=1).err


@pytest.mark.parametrize("name", ["a b [1].txt", "*.txt", 'it\'s "so".txt', "语料 ü.txt", "%s {0} $x?.txt", "-"])
def test_odd_paths_and_standard_input_with_an_encoding(cli, trained, name):
    content = GOOD.replace("Cats", "Bären").encode("utf-16")
    plain = saved(content, "plain.txt")
    if name != "-":
        saved(content, name)
    options = ["--encoding", "utf-16"]
    naming = ["--name", "-"] if name == "-" else []
    (corpus,) = cli("import", name, *naming, *options, "--json", stdin=content).json
    assert (corpus["corpus"], corpus["sentences"]) == (Path(name).stem, 1)
    assert cli("score", plain, name, *options, "--json", stdin=content).json["sem_f1"] == 100
    cli("parse", name, "--model", "m", "-o", f"out {name}", *options, stdin=content)
    assert next(srldb.read(f"out {name}")).forms[0] == "Bären"


def test_appending_a_file_again_warns(cli):
    cli("import", saved(numbered(1, 3)), "--name", "c")
    more = saved(numbered(3, 6), "more.txt")
    assert "already" not in cli("import", more, "--name", "c", "--append").err
    assert "4 of the 4 appended sentences" in cli("import", more, "--name", "c", "--append").err


def test_stored_model_output_keeps_its_probabilities(trained):
    labelled = trained.model("m").label(read_text(numbered(1, 3)))
    assert all(each.probability for sentence in labelled for each in sentence.predicates)
    trained.add_corpus(labelled[:1], "out", labelled_by="m:1")
    trained.add_corpus(labelled[1:], "out", append=True)
    trained.subset_corpus("out", "part", "sentence > 1")
    assert list(trained.sentences("out")) == labelled
    assert list(trained.sentences("part")) == labelled[1:]
