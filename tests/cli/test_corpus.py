import gzip
from pathlib import Path

import pytest
from strategies import TEXTS, numbered, saved


def sizes(finished):
    return {record["corpus"]: record["sentences"] for record in finished.json}


def test_each_file_is_named_by_its_stem_unless_one_name_joins_them(cli):
    files = saved(numbered(1, 2), "a.conllu"), saved(gzip.compress(numbered(3, 5).encode()), "b.conllu.gz")
    assert sizes(cli("import", *files, "--json")) == {"a": 2, "b": 3}
    assert sizes(cli("import", *files, "--name", "all", "--json")) == {"all": 5}
    assert sizes(cli("corpus", "list", "--json")) == {"a": 2, "all": 5, "b": 3}


def test_standard_input_is_imported_in_its_encoding_and_exported_as_utf_8(cli):
    text = TEXTS["conll09"].replace("Cats", "Bären")
    assert "--name" in cli("import", "-", status=1).err
    cli("import", "-", "--name", "c", "--encoding", "latin-1", stdin=text.encode("latin-1"))
    assert cli("export", "c").out == text


def test_export_converts_to_a_file_and_warns_of_the_loss(cli):
    cli("import", saved(TEXTS["up1-english"]))
    finished = cli("export", "corpus", "--format", "conllu", "-o", "out.conllu")
    assert (finished.out, Path("out.conllu").read_text()) == ("", TEXTS["conllu"])
    assert "predicates and arguments" in finished.err


def test_a_faulty_file_is_located_and_creates_no_store(cli):
    finished = cli("import", saved(numbered(1, 1) + "1\tcut"), status=1)
    assert finished.err.startswith("Error: corpus.txt, line 5: the row is cut off")
    assert not Path("srl.duckdb").exists()


def test_a_taken_name_needs_replace_or_append(cli, caplog):
    caplog.set_level("INFO", "srldb")  # loggers cache their level, and earlier tests share this process
    cli("import", saved(numbered(1, 2)))
    assert "nothing changed" in cli("import", "corpus.txt").err
    assert "--replace" in cli("import", saved(numbered(3, 5)), status=1).err
    assert sizes(cli("import", "corpus.txt", "--append", "--json")) == {"corpus": 5}
    assert sizes(cli("import", "corpus.txt", "--replace", "--json")) == {"corpus": 3}


@pytest.mark.parametrize("arguments", [["a.txt", "--replace", "--append"], ["a.txt", "a.conllu"]])
def test_contradictory_imports_are_wrong_usage(cli, arguments):
    assert "Usage:" in cli("import", *arguments, status=2).err


def test_show_describes_the_only_corpus(cli):
    cli("import", saved(TEXTS["conll09"]), "--language", "en")
    rows = [line.split() for line in cli("corpus", "show").out.splitlines()]
    assert ["language", "en"] in rows and ["tokens", "3"] in rows and ["A0", "2", "66.67"] in rows


def test_show_asks_which_of_several_corpora(cli, trained):
    assert "sample, sample-dev, sample-train" in cli("corpus", "show", status=1).err


def test_split_subset_and_remove(cli):
    cli("import", saved(numbered(1, 60), "c.txt"))
    parts = sizes(cli("corpus", "split", "c", "--dev", 0.3, "--test", 0, "--json"))
    assert (list(parts), sum(parts.values())) == (["c-train", "c-dev"], 60)
    cli("corpus", "subset", "c", "--name", "s", "--where", "sentence <= 4")
    cli("corpus", "remove", "c")
    assert sizes(cli("corpus", "list", "--json")) == parts | {"s": 4}
