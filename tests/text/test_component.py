import json
import pickle
import subprocess
import sys
from pathlib import Path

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


@pytest.mark.slow
def test_a_fresh_process_adds_it_and_labels_on_two_processes(nlp, annotated, pipeline):
    code = f"""
nlp = spacy.load("{pipeline}", exclude=["ner"])
nlp.add_pipe("srldb", config=dict(model="t:1"))
print(json.dumps([[doc._.srl for doc in nlp.pipe(sys.argv[1:], n_process=n, batch_size=2)] for n in (1, 2)]))"""
    assert run(code, *TEXTS) == [[nlp(text)._.srl for text in TEXTS]] * 2


def test_a_saved_pipeline_brings_its_model(nlp):
    nlp.to_disk("saved")
    assert run("print(json.dumps(spacy.load('saved')(sys.argv[1])._.srl))", TEXTS[0]) == nlp(TEXTS[0])._.srl


def test_a_pipeline_with_no_parser_is_explained(annotated):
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


def from_config(nlp):
    return type(nlp).from_config(nlp.config)


def through_bytes(nlp):
    return from_config(nlp).from_bytes(nlp.to_bytes())


def through_a_folder(nlp):
    nlp.to_disk("saved")
    return from_config(nlp).from_disk("saved")


def through_spacy_load(nlp):
    import spacy

    nlp.to_disk("saved")
    return spacy.load("saved")


def through_pickle(nlp):
    return pickle.loads(pickle.dumps(from_config(nlp))).from_bytes(pickle.loads(pickle.dumps(nlp)).to_bytes())


@pytest.mark.parametrize("copy", [through_bytes, through_a_folder, through_spacy_load, through_pickle])
def test_a_restored_pipeline_knows_its_parser(nlp, copy, caplog):
    assert copy(nlp)(TEXTS[0])._.srl == nlp(TEXTS[0])._.srl
    assert "learnt from" not in caplog.text


def test_a_restored_pipeline_with_another_parser_warns(own_pipeline, annotated, caplog):
    import spacy

    other = spacy.load(own_pipeline)
    other.add_pipe("srldb", config={"model": "t"})
    other(TEXTS[0])
    for copy in through_bytes, through_spacy_load:
        caplog.clear()
        copy(other)(TEXTS[0])
        assert caplog.text.count("is given that of en_own") == 1


def test_the_saved_state_is_the_model_file_alone(nlp, annotated):
    component, blob = nlp.get_pipe("srldb"), annotated.model("t").blob
    component.to_disk("saved")
    assert component.to_bytes() == blob
    assert {path.name: path.read_bytes() for path in Path("saved").iterdir()} == {"model.srlmodel": blob}
