"""Queues, and what the editor's script is told about a sentence."""

import re
import time
from dataclasses import replace
from html import unescape

import duckdb
import pytest
from small_corpora import conll09

from srldb import Argument


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr("srldb.server.workbench.queue_pages._WAIT", None)


def numbers(response):
    assert response.status_code == 200, response.text
    return [int(each) for each in re.findall(r'<td[^>]*><a href="[^"]*/edit/(\d+)', response.text)]


def roles(propositions):
    return {(each["token"], a["label"], a["head"]) for each in propositions for a in each["arguments"]}


def relabelled(sentence, *arguments):
    return sentence.with_predicates([sentence.predicates[0]._replace(arguments=arguments)])


def test_suggestions_keep_their_order_through_a_commit_and_a_restart(trained, open_client):
    trained.add_corpus(trained.model("m").label(trained.sentences("sample-dev")), "a/b")
    client, expected = open_client(trained), [each.sentence for each in trained.suggest("a/b", "m", limit=None)]
    listed = client.get("/corpora/a~2Fb/queue?kind=suggest&model=m")
    assert numbers(listed) == expected and listed.url.query == b"kind=suggest&revision=1&model=m%3A1"
    trained.update_corpus("a/b", trained.sentences("a/b", expected[:2]), checked=True)
    restarted = open_client(type(trained)(trained.path))
    again = restarted.get(listed.url)
    assert numbers(again) == expected and "with 2 done" in again.text and "Continue correcting" in again.text
    editor = restarted.get(listed.url.copy_add_param("start", 1)).url
    state = restarted.get(editor.copy_with(path=f"{editor.path}/state")).json()
    place = state["place"]
    assert [place[name] for name in ("position", "previous", "next")] == [3, expected[1], expected[3]]
    word = state["words"][place["argument"] - 1]
    assert f"'{word}'" in place["reason"] or f"{word}: sense" in place["reason"]
    assert numbers(client.get("/corpora/a~2Fb/queue?kind=unchecked")) == sorted(expected[2:])
    assert "There is no page 9" in client.get(listed.url.copy_add_param("page", 9)).text


def test_suspects_include_an_argument_that_the_model_missed_and_propose_the_runs_labels(trained, client):
    first, second = trained.sentences("sample", [2, 5])
    extra = relabelled(first, *first.predicates[0].arguments, Argument(len(first), "ARG3"))
    wrong = relabelled(second, *(each._replace(label="ARG4") for each in second.predicates[0].arguments))
    trained.add_corpus([extra, wrong], "noisy")
    run = trained.evaluate("m", "noisy").id
    with duckdb.connect(str(trained.path)) as connection:  # so small a model is never sure
        connection.execute("UPDATE stored_outcomes SET probability = 0.95 WHERE probability IS NOT NULL")
    assert {each.sentence for each in trained.sql("FROM suspects WHERE run = ?", [run])} == {2}
    trained.update_corpus("noisy", [second])
    listed = client.get(f"/corpora/noisy/queue?kind=suspects&run={run}")
    assert sorted(numbers(listed)) == [1, 2] and "has ARG3, but the model gives none" in listed.text
    proposal = client.get("/corpora/noisy/edit/1/proposal", params=listed.url.params).json()["proposal"]
    assert {role[1:] for role in roles(proposal["propositions"])} == {a[1::-1] for a in first.predicates[0].arguments}
    assert "no run 1 on the corpus" in client.get("/corpora/noisy/queue?kind=suspects&run=1").text


def test_a_disagreement_proposes_the_other_labels_in_this_corpus_spelling(trained, client):
    sentences = list(trained.sentences("sample", [1, 2, 3]))
    trained.add_corpus([relabelled(sentences[1], Argument(2, "A1"))], "other")
    listed = client.get("/corpora/sample/queue?kind=disagreements&other=other")
    assert numbers(listed) == [2]
    proposal = client.get("/corpora/sample/edit/2/proposal", params=listed.url.params).json()["proposal"]
    assert (proposal["source"], roles(proposal["propositions"])) == ("other:1", {(3, "ARG1", 2)})
    assert numbers(client.get("/corpora/sample/queue?kind=search&word=harbour&label=A1")) == [2]


def test_a_model_proposes_for_a_marked_word_and_is_never_read_from_a_file(trained, client):
    proposal = client.get("/corpora/sample/edit/1/proposal?proposer=m&marked=7&marked=99").json()["proposal"]
    assert [each["token"] for each in proposal["propositions"]] == [3, 7]
    trained.export_model("m", "m.srlmodel")
    assert client.get("/corpora/sample/edit/1/proposal?proposer=./m.srlmodel").status_code == 404


@pytest.mark.parametrize(
    ("first", "second", "keys"),
    [
        ("A0", "R-AM-LOC", {"A0": "0", "A2": "2", "AM-LOC": "l", "AM-TMP": "t"}),
        ("A1", "A1-DSP", {"A1": "1", "A1-DSP": None}),
        ("arg0-agt", "argM-tmp", {"arg0-agt": "0", "argM-tmp": "t"}),
        ("PAT", "ACT", {"ACT": "1", "PAT": "2"}),
    ],
)
def test_labels_have_the_corpus_spelling_and_keys(store, open_client, first, second, keys):
    store.import_corpus(conll09("c.txt", f"a a N _ 2 S _ {first} \n b b V _ 0 R b.01 _ \n c c N _ 2 O _ {second}"))
    state = open_client(store).get("/corpora/c/edit/1/state").json()
    offered = {each["label"]: each["key"] for each in state["labels"]}
    assert offered.items() >= keys.items() and (first in ("A0", "A1") or offered == keys)
    assert state["senses"] == [[], ["b.01"], []]


def test_text_that_an_encoder_labelled_keeps_the_spans_that_were_shown(encoded, open_client):
    encoded.add_corpus(encoded.model("e").label_text("The baker gave the children warm rolls."), "text")
    client = open_client(encoded)
    state = client.get("/corpora/text/edit/1/state").json()
    assert client.get("/corpora/text/edit/1/proposal?proposer=e&marked=3").json()["proposal"]["spans"]
    arguments = [{"label": "ARG0", "span": [2, 2]}, {"label": "ARG1", "span": [4, 7]}]
    draft = state["stored"] | {"id": "a", "uid": state["uid"]}
    draft["propositions"] = [{"token": 3, "sense": "give.01", "extent": [3, 3], "arguments": arguments}]
    assert not client.post("/corpora/text/drafts/save", json={"draft": draft, "replaces": []}).json()["problem"]
    stale = client.post("/corpora/text/drafts", data={"draft": "b", "message": "Typed"})
    assert stale.status_code == 409 and 'value="Typed"' in stale.text
    assert "Committed" in client.post("/corpora/text/drafts", data={"draft": "a"}).text
    stored = encoded.sql("SELECT text, span_source FROM phrases WHERE corpus = 'text' ORDER BY span_first")
    assert stored == [("baker", "gold"), ("the children warm rolls", "gold")]


def test_an_earlier_revision_opens_its_sentence_in_the_newest(trained, client):
    (second,) = trained.sentences("sample", [2])
    trained.add_corpus([replace(second)], "sample", replace=True)
    assert client.get("/corpora/sample:1/edit/2").url.path == "/corpora/sample/edit/1"
    for path, cause in [("sample:1/edit/1", "no longer has"), ("sample/edit/2", "no sentence 2")]:
        assert cause in unescape(client.get(f"/corpora/{path}").text)
    assert client.post("/corpora/sample/drafts/save", json={"draft": {}}).status_code == 422


def test_waiting_for_a_queue_does_not_cancel_a_link_that_is_followed(trained, live, page, monkeypatch):
    monkeypatch.setattr("srldb.server.workbench.queue_pages.queue_of", lambda *_: None)
    monkeypatch.setattr("srldb.server.workbench.models._models", lambda _: time.sleep(1.3) or [])
    page.goto(f"{live(trained)}/corpora/sample/queue?kind=unchecked&revision=1")
    page.get_by_role("link", name="Models").click()
    page.wait_for_url("**/models")
