import json
import subprocess
import sys

import pytest
from processes import PATIENCE

import srldb

TEXTS = ["It rained. The baker gave the children warm rolls.", "", " \n", "Ann sold her boat."]


def run(code, *arguments):
    """The JSON that a fresh process prints. It imports no srldb itself, so spaCy must use the entry point."""
    command = [sys.executable, "-c", f"import json, sys, spacy\n{code}", *arguments]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=3 * PATIENCE).stdout)


def test_token_numbers_are_those_of_the_document(nlp):
    (gave,) = (each for each in nlp(TEXTS[0])._.srl if each["sense"] == "give.01")
    giver = gave["arguments"][0]
    assert (gave["index"], giver["head"], giver["span"]) == (5, 4, [3, 4])
    assert (giver["label"], giver["text"], giver["description"]) == ("ARG0", "The baker", "giver")


def test_pipe_labels_many_documents_in_one_batch_as_it_would_each_alone(nlp, monkeypatch):
    alone, calls, label = [nlp(text)._.srl for text in TEXTS], [], srldb.Model.label
    assert list(map(bool, alone)) == [True, False, False, True]
    monkeypatch.setattr(srldb.Model, "label", lambda *given, **options: calls.append(1) or label(*given, **options))
    assert [doc._.srl for doc in nlp.pipe(TEXTS)] == alone
    assert len(calls) == 1


def test_a_fresh_process_adds_it_and_labels_on_two_processes(nlp, annotated, pipeline):
    code = f"""
nlp = spacy.load("{pipeline}", exclude=["ner"])
nlp.add_pipe("srldb", config=dict(model="t:1"))
print(json.dumps([[doc._.srl for doc in nlp.pipe(sys.argv[1:], n_process=n, batch_size=2)] for n in (1, 2)]))"""
    assert run(code, *TEXTS) == [[nlp(text)._.srl for text in TEXTS]] * 2


def test_a_saved_pipeline_brings_its_model(nlp):
    nlp.to_disk("saved")
    assert run("print(json.dumps(spacy.load('saved')(sys.argv[1])._.srl))", TEXTS[0]) == nlp(TEXTS[0])._.srl


def test_a_pipeline_with_no_parser_is_explained(pipeline):
    import spacy

    blank = spacy.blank("en")
    blank.add_pipe("srldb", config={"model": "t"})
    with pytest.raises(srldb.SrldbError, match="after a parser"):
        blank("Ann left.")


def test_a_sentence_past_the_limit_is_reported_and_the_others_are_labelled(nlp, caplog, monkeypatch):
    monkeypatch.setattr("srldb.text.parser.MAX_TOKENS", 6)
    assert [each["text"] for each in nlp("The baker gave the children warm rolls. Ann sold her boat.")._.srl] == [
        "sold"
    ]
    assert "at token 0 is not labelled" in caplog.text
