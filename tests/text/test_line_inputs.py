import gzip
import io
import json
from pathlib import Path

import pytest
from pyarrow import parquet

import srldb
from srldb.bulk import inputs

GAVE = "The baker gave the children warm rolls."
LINE = json.dumps({"id": 1, "text": GAVE})


@pytest.fixture
def parse(store, encoder):
    """Labels a file with this content, and returns the lines of the output."""

    def run(content, name="in.txt", **options):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        store.parse(name, encoder, output := io.StringIO(), jobs=1, **options)
        return output.getvalue().splitlines()

    return run


def results(lines):
    return list(map(json.loads, lines))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_each_line_has_a_result_with_offsets_into_it(parse, ending):
    lines = ["", f"  {GAVE} {GAVE} ", " \t", f"{GAVE}\u2028Hello", "", GAVE]
    found = results(parse("\ufeff" + ending.join(lines), lines=True))
    assert [each["input"] for each in found] == lines
    assert [len(each["sentences"]) for each in found[:3]] == [0, 2, 0]
    last = found[1]["sentences"][1]
    assert (last["document"], last["start"]) == ("in.txt:2", len(GAVE) + 3)
    arguments = last["predicates"][0]["arguments"]
    assert arguments and all(lines[1][each["start"] : each["end"]] == each["text"] for each in arguments)


@pytest.mark.parametrize(("content", "count"), [("", 0), ("\ufeff", 0), ("\n", 1), ("\n\n", 2)])
def test_blank_input(parse, content, count):
    assert results(parse(content, lines=True)) == [{"input": "", "sentences": []}] * count
    assert results(parse(content, text_field="text")) == [{"input": None, "sentences": []}] * count


def test_other_fields_come_back_as_they_were_written(parse):
    line = f'{{"n":{"9" * 5000}, "x": [0.10000000000000000001, 1E400, -0.0], "sentences": "\\ud83d", "text": "{GAVE}"}}'
    first, second = parse(f' {line} \r\n\ufeff{{"text": "", "a": "\u2028"}}', text_field="text")
    assert first.startswith(f'{{"input": {line}, "sentences": [{{"document": "in.txt:1"')
    assert json.loads(second) == {"input": {"text": "", "a": "\u2028"}, "sentences": []}


def test_a_field_may_have_several_paragraphs(parse):
    text = f"{GAVE}\n\n{GAVE}\n\n{'cats ' * 2001}"
    first, second = results(parse(f"{json.dumps({'text': text})}\n{LINE}", text_field="text"))
    assert [text[each["start"] : each["end"]] for each in first["sentences"][:2]] == [GAVE, GAVE]
    assert "2,000 tokens" in first["sentences"][2]["error"]
    assert len(second["sentences"]) == 1


BAD = [
    (b'{"text": "Go",}', "this is not JSON"),
    (b"[", "jq -c"),
    (b'"Go"', "this is a string"),
    (b'{"id": 1, "body": "Go"}', "no field 'text'. Its fields with text are 'body'"),
    (b'{"text": null}', "must be a string, not null"),
    (b'{"text": 3}', "must be a string, not a number"),
    (b'{"text": "\\ud83d"}', "lone surrogate"),
    (b'{"text": "a\\u0000"}', "NUL"),
    (b'{"text": "Zo\xeb"}', "not utf-8"),
    ('{"text": "猫が魚を食べました。"}'.encode(), "script without spaces"),
    (b"[" * 100_000, "nested too deeply"),
]


@pytest.mark.parametrize(("line", "cause"), [*BAD, (b" " * 1_000_001, "1 MB")], ids=lambda value: ascii(value[:20]))
def test_a_bad_line_is_refused_with_its_place(parse, line, cause):
    with pytest.raises(srldb.FormatError, match=f"in.txt, line 2: .*{cause}"):
        parse(b"\n" + line, text_field="text")


def test_skipped_lines_keep_their_places(parse, caplog):
    content = b"\n".join([*(line for line, _ in BAD), LINE.encode()])
    *skipped, last = results(parse(content, text_field="text", skip_invalid=True))
    assert all(cause in each["error"] and not each["sentences"] for each, (_, cause) in zip(skipped, BAD, strict=True))
    assert [skipped[at]["input"] for at in (1, 4)] == ["[", {"text": None}]
    assert last["sentences"] and "error" not in last
    assert "Not labelled: in.txt, line 5" in caplog.text


def test_other_formats_and_a_saved_corpus_name_each_line(store, encoder):
    Path("in.jsonl").write_text(f"{LINE}\n\nbad\n{LINE}\n")
    options, documents = {"text_field": "text", "skip_invalid": True}, ["in.jsonl:1", "in.jsonl:4"]
    parsed = store.parse("in.jsonl", encoder, "out.conllu", save_as="mine", **options)
    assert (parsed.sentences, parsed.skipped) == (2, 1)
    for sentences in (srldb.read("out.conllu"), store.sentences("mine")):
        assert [each.document for each in sentences] == documents
    store.parse("in.jsonl", encoder, "out.parquet", **options)
    assert parquet.read_table("out.parquet")["document"].unique().to_pylist() == documents
    for format in ("readable", "conll09", "conll2012", "up2"):
        store.parse("in.jsonl", encoder, output := io.StringIO(), format=format, **options)
        assert "baker" in output.getvalue() or "give.01" in output.getvalue()


def test_a_folder_resumes_only_the_same_job(store, encoder):
    Path("in").mkdir()
    Path("in/a.jsonl").write_text(LINE)
    Path("in/b.jsonl.gz").write_bytes(gzip.compress(LINE.encode()))
    field = {"text_field": "text"}
    jobs = [{"lines": True}, field, field, field | {"verbs_only": True}]
    assert [store.parse("in", encoder, "out", **each).resumed for each in jobs] == [0, 0, 2, 0]
    assert [json.loads(Path(f"out/{name}.jsonl").read_text())["input"]["id"] for name in "ab"] == [1, 1]
    with pytest.raises(srldb.SrldbError, match="an input"):
        store.parse("in/a.jsonl", encoder, "in/a.jsonl", **field)


@pytest.mark.slow
def test_workers_give_the_same_output(annotated, monkeypatch):
    monkeypatch.setattr(inputs, "PART_TOKENS", 20)
    Path("in.jsonl").write_text(f"{LINE}\n\nbad\n" * 12)
    for jobs in (1, 2):
        annotated.parse("in.jsonl", "t", f"{jobs}.jsonl", text_field="text", skip_invalid=True, jobs=jobs)
    assert Path("1.jsonl").read_text() == Path("2.jsonl").read_text()
    assert Path("2.jsonl").read_text().count("\n") == 36


def test_the_flags(cli, encoded):
    parse = "parse", "-", "--model", "e"
    assert cli(*parse, "--lines", stdin=GAVE.encode()).json["input"] == GAVE
    assert cli(*parse, "--text-field", "text", "--verbs-only", stdin=LINE.encode()).json["input"]["id"] == 1
    assert "Choose either" in cli(*parse, "--lines", "--text-field", "text", status=1).err
    assert "Raw text has no predicate marks" in cli(*parse, "--lines", "--predicates", "given", status=1).err


def test_verbs_only_applies_to_a_corpus_file(cli, encoded, encoder):
    srldb.write(encoder.label_tokens([GAVE[:-1].split()], predicates=[[2]]), "noun.conllu")
    finished = cli("parse", "noun.conllu", "--model", "e", "--verbs-only", "--format", "jsonl")
    assert finished.json["predicates"] == []
    assert "marks no verb as a predicate" in finished.err
