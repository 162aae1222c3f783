"""text[start:end] is the phrase, in every kind of output."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

import srldb

SENTENCES = ["The baker gave the children warm rolls .", "Ann , who lives in Rome , sold her old boat to Bo ."]
GAPS = [" ", " ", "  ", "\t", "\n", "\r\n", "\r", " \r\n\r\n", "\n\n\n", "\xa0", "\u2028", "\x85", "\x0c"]
ODD = ["", "", "", "😀", "👩\u200d🔬", "e\u0301", "\ufeff", '"', "\\", "#", "_", "猫", "\x08"]


@st.composite
def texts(draw):
    words = " ".join(draw(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=2))).split()
    odd = "".join(draw(st.sampled_from(GAPS)) + word + draw(st.sampled_from(ODD)) for word in words)
    return f"{odd}\r\n\r\nThe  baker gave\tthe\r\nchildren rolls."  # so that every text has phrases


def check(text, phrases):
    assert phrases
    assert [text[start:end] for _, start, end in phrases] == [phrase for phrase, _, _ in phrases]


def of_objects(sentences):
    return [own[4:7] for sentence in sentences for each in sentence.predicates for own in each.arguments]


def of_records(predicates):
    return [(own["text"], own["start"], own["end"]) for each in predicates for own in [each, *each["arguments"]]]


@pytest.fixture(scope="module")
def model(annotated_file):
    return srldb.open(annotated_file).model("t")


@settings(max_examples=20)
@given(text=texts())
def test_in_python_objects(model, text):
    sentences = model.label_text(text)
    check(text, of_objects(sentences))
    check(text, [(each.text, each.start, each.start + len(each.text)) for each in sentences])


@settings(max_examples=20)
@given(text=texts())
def test_in_the_component(nlp, text):
    doc = nlp(text)
    check(text, of_records(doc._.srl))
    for predicate in doc._.srl:
        assert doc[predicate["index"]].idx == predicate["start"]
        for each in predicate["arguments"]:
            first, last = each["span"]
            assert first <= each["head"] <= last
            assert doc[first : last + 1].text == each["text"]


@settings(max_examples=3)
@given(documents=st.lists(texts(), min_size=8, max_size=8))
@pytest.mark.slow
def test_in_jsonl_parquet_and_the_store(annotated, documents):
    Path("in").mkdir(exist_ok=True)
    for number, text in enumerate(documents):
        Path(f"in/{number}").write_bytes(text.encode())
    annotated.parse("in", "t", "out.jsonl", text=True, save_as="out", replace=True)
    annotated.parse("in", "t", "out.parquet", text=True)
    records = list(map(json.loads, Path("out.jsonl").read_text("utf-8").splitlines()))
    rows = annotated.sql("SELECT * EXCLUDE (corpus) FROM phrases WHERE corpus = 'out' ORDER BY ALL").dicts()
    assert sorted(map(str, parquet.read_table("out.parquet").to_pylist())) == sorted(map(str, rows))
    stored = list(annotated.sentences("out"))
    for number, text in enumerate(documents):
        own = [each for each in records if each["document"] == str(number)]
        check(text, [(each["text"], each["start"], each["end"]) for each in own])
        check(text, of_records(predicate for each in own for predicate in each["predicates"]))
        phrases = [row for row in rows if row["document"] == str(number) and row["label"]]
        check(text, [(row["text"], row["start_char"], row["end_char"]) for row in phrases])
        check(text, of_objects(each for each in stored if each.document == str(number)))
    assert annotated.check().problems == []
