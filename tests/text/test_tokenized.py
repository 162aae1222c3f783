import gzip
import json
import sys
from pathlib import Path

import pytest
from test_toy_system import toy  # noqa: F401

import srldb
from srldb.bulk import inputs
from srldb.text.tokenized import read_lines

GAVE = "The baker gave the children warm rolls ."
ODD = "I don't sell e-bikes. They cost $40. We left # _ |"
PARSE = "parse", "--tokenized", "--model", "t"


def records(finished):
    return [json.loads(line) for line in finished.out.split("\n") if line]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("name", "encoding"), [("a.txt", "utf-8"), ("a.txt", "utf-8-sig"), ("a.gz", "utf-16")])
def test_lines_have_their_numbers_and_offsets(tmp_path, ending, name, encoding):
    text = ending.join(["  Zoë\tleft ", "", " \t", "\ufeff", "\ufeffa\u2028b", "last"])
    content = text.encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(content) if name == "a.gz" else content)
    lines = list(read_lines(tmp_path / name, encoding.removesuffix("-sig"), "a"))
    assert [(each.line, each.text) for each in lines] == [(1, "Zoë\tleft"), (5, "a\u2028b"), (6, "last")]
    assert all(text.startswith(each.text, each.start) for each in lines)


def test_each_line_is_one_tree_over_the_words_as_given(cli, annotated):
    Path("a.txt").write_text(f"{ODD}\nThe baker gave\nthe children rolls")
    cli(*PARSE, "a.txt", "-o", "out.conllu")
    sentences = list(srldb.read("out.conllu"))
    assert [" ".join(each.forms) for each in sentences] == Path("a.txt").read_text().splitlines()
    assert [each.gold.head.count(0) for each in sentences] == [1, 1, 1]


def test_offsets_refer_to_the_input(cli, annotated):
    text = f"\r\n  {GAVE.replace(' ', '  ')}\r\n\r\n\tZoë\tsold\ttwo e-bikes \r\n"
    finished = cli(*PARSE, "-", "--format", "jsonl", "--encoding", "latin-1", stdin=text.encode("latin-1"))
    arguments = [each for record in records(finished) for p in record["predicates"] for each in p["arguments"]]
    assert {"The  baker", "two e-bikes"} <= {each["text"] for each in arguments}
    assert all(text[each["start"] : each["end"]] == each["text"] for each in arguments)


def test_blank_input_gives_empty_output(cli, annotated):
    assert cli(*PARSE, "-", stdin="\ufeff \r\n\n".encode()).out == ""


def test_too_many_words_are_refused_or_passed_through(cli, annotated):
    text = f"{GAVE}\n\n{'cats ' * 2001}\n{GAVE}".encode()
    assert "line 3: the sentence has more than 2,000 tokens" in cli(*PARSE, "-", stdin=text, status=1).err
    passed = records(cli(*PARSE, "-", "--skip-invalid", "--format", "jsonl", stdin=text))
    assert [(len(each["tokens"]), len(each["predicates"])) for each in passed] == [(8, 1), (2001, 0), (8, 1)]
    assert "2001\tcats" in cli(*PARSE, "-", "--skip-invalid", stdin=text).out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Go\n" + b"x" * 1_000_001, "line 2: the line is longer than 1 MB"),
        (b"Go\nZo\xeb left", "line 2: these bytes are not utf-8"),
        (gzip.compress(b"Go"), "this is gzip data"),
    ],
    ids=["long", "latin-1", "gzip"],
)
def test_unreadable_lines_are_refused(cli, annotated, content, message):
    assert message in cli(*PARSE, "-", stdin=content, status=1).err


def test_a_folder_resumes_but_not_from_a_job_that_read_it_as_raw_text(annotated):
    Path("in").mkdir()
    Path("in/a.txt").write_text(ODD)
    Path("in/b.txt.gz").write_bytes(gzip.compress(GAVE.encode()))
    annotated.parse("in", "t", "out", text=True)
    assert [annotated.parse("in", "t", "out", tokenized=True).resumed for _ in range(2)] == [0, 2]
    assert [next(srldb.read(f"out/{name}.conllu")).forms for name in "ab"] == [ODD.split(), GAVE.split()]


def test_a_saved_corpus_has_its_document_and_phrases(annotated):
    Path("a.txt").write_text(f"\n{GAVE}")
    annotated.parse("a.txt", "t", tokenized=True, save_as="mine")
    query = "SELECT document, start_char, text FROM phrases WHERE corpus = 'mine' AND label = 'ARG0'"
    assert annotated.sql(query) == [("a.txt", 1, "The baker")]


def test_workers_give_the_same_output(annotated, monkeypatch):
    monkeypatch.setattr(inputs, "PART_TOKENS", 20)
    Path("a.txt").write_text(f"{GAVE}\n{ODD}\n" * 8)
    for jobs in (1, 2):
        annotated.parse("a.txt", "t", f"{jobs}.conllu", tokenized=True, jobs=jobs)
    assert Path("1.conllu").read_text() == Path("2.conllu").read_text()


def test_the_input_is_not_overwritten(cli, annotated):
    Path("a.txt").write_text(GAVE)
    assert "an input" in cli(*PARSE, "a.txt", "-o", "a.txt", status=1).err
    assert Path("a.txt").read_text() == GAVE


def test_a_pipeline_that_splits_sentences_itself_keeps_the_line_whole(cli, annotated, own_pipeline):
    finished = cli(*PARSE, "-", "--spacy", own_pipeline, stdin=b"We left . They stayed .")
    assert "en_own" in finished.err
    assert finished.out.count("\tROOT\t") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--text"], "Choose either --text"),
        (["--predicates", "given"], "Tokenized text has no predicate marks"),
        (["--layer", "gold"], "do not apply"),
        (["--input-format", "conllu"], "do not apply"),
        ([], "srldb annotate CORPUS --spacy PIPELINE"),
    ],
)
def test_options_and_models_that_do_not_suit(cli, trained, pipeline, options, message):
    assert message in cli("parse", "-", "--tokenized", "--model", "m", *options, status=1).err


def test_label_tokens_gives_one_sentence_for_each_list(annotated):
    model, given = annotated.model("t"), [GAVE.split(), tuple(ODD.split()), ["New York", "won"], ["!"]]
    sentences = model.label_tokens(iter(given))
    assert [each.to_dict()["tokens"] for each in sentences] == list(map(list, given))
    (gave,) = sentences[0].predicates
    assert [(each.text, each.start) for each in gave.arguments][:2] == [("The baker", 0), ("the children", 15)]
    assert model.label_tokens([]) == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("Dogs bark", "use `label_text`"),
        (None, "Give a list of sentences"),
        (["Dogs", "bark"], "Sentence 1 must be a list of words, not 'Dogs'"),
        ([["Go"], None], "Sentence 2 must be a list of words, not NoneType"),
        ([{"Go", "on"}], "Sentence 1 must be a list of words, not set"),
        ([["a\0"]], "word 1 contains"),
        ([["Go", ""]], "Sentence 1: word 2 is empty"),
        ([[" "]], "word 1 is empty"),
        ([["Go", 3]], "word 2 must be a string, not int"),
        ([["Go\n"]], "word 1 contains"),
        ([["\ud83d"]], "word 1 contains"),
        ([["a"] * 2001], "Sentence 1: the sentence has more than 2,000"),
    ],
)
def test_label_tokens_says_what_is_wrong_with_its_input(trained, given, message):
    with pytest.raises(srldb.SrldbError, match=message):
        trained.model("m").label_tokens(given)


def test_a_system_that_needs_only_words_needs_no_spacy(toy, store, cli, monkeypatch):  # noqa: F811
    monkeypatch.setitem(sys.modules, "spacy", None)
    (sentence,) = toy.model.label_tokens([["Flo", "likes", "e-bikes"]])
    assert sentence.tags(sentence.predicates[0]) == ["B-A0", "B-V", "B-A1"]
    Path("a.txt").write_text("Flo likes e-bikes\n")
    command = "parse", "a.txt", "--tokenized", "--model", "toy"
    assert "[A0: Flo] [V: likes] [A1: e-bikes]" in cli(*command, "--format", "readable").out
    cli(*command, "-o", "out.conllu", "--save-as", "mine")
    for sentences in (srldb.read("out.conllu"), store.sentences("mine")):
        assert next(sentences).predicates[0].sense == "like.02"


def test_a_system_that_needs_only_words_gets_trees_if_a_pipeline_is_given(toy, pipeline):  # noqa: F811
    (sentence,) = toy.model.label_tokens([["My", "aunt", "likes", "jam"]], spacy=pipeline)
    assert [each.text for each in sentence.predicates[0].arguments] == ["My aunt", "jam"]
