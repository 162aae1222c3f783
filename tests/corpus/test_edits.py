"""An edit of a sentence, by `replace` or in place, reaches every output."""

import copy
import json
import pickle
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import ENTRY_TEXTS, TEXTS, UD, corpora, heads, predicates, read_text, saved, words, written

import srldb
from srldb import Argument, Predicate
from srldb.corpus import columns
from srldb.corpus.sentence import Layer, Node
from srldb.formats.detection import LAYOUTS

EDITABLE = ["conll09", "up1-english", "up1-other", "up2-merged", "fipb", "conllu"]
BARKS = [Predicate(3, "bark.01", [Argument(2, "A4")])]
_NAMES = count()


def with_token(sentence):
    def longer(layer):
        has_tree = layer.has_tree
        return Layer(*([*cells, None] for cells in layer))._replace(head=[*layer.head, 1 if has_tree else None])

    return replace(
        sentence,
        forms=[*sentence.forms, "more"],
        gold=longer(sentence.gold),
        predicted=longer(sentence.predicted),
        deps=[*sentence.deps, None],
        misc=[*sentence.misc, None],
    )


def edit(draw, sentence):
    """One edit that the sentence's layout can hold."""
    length, layout = len(sentence), sentence.layout
    at, kinds = draw(st.integers(0, length - 1)), ["form", "lemma", "tree", "comment", "token", "pickle", "copy"]
    kinds += ["replace", "with_predicates", "argument"] + ["node"] * (layout != "conll09")
    match draw(st.sampled_from(kinds)):
        case "form":
            sentence.forms[at] = draw(words)
        case "lemma":
            sentence.gold.lemma[at] = draw(st.none() | words)
        case "tree":
            return replace(sentence, gold=sentence.gold._replace(head=draw(heads(length))))
        case "comment":
            sentence.comments.append("# checked = yes")
        case "token":
            return with_token(sentence)
        case "pickle":
            return pickle.loads(pickle.dumps(sentence))
        case "copy":
            return copy.deepcopy(sentence)
        case "replace":
            return replace(sentence, predicates=draw(predicates(length, layout=layout)))
        case "with_predicates":
            return sentence.with_predicates(draw(predicates(length, layout=layout)))
        case "argument":
            for predicate in sentence.predicates:
                del predicate.arguments[:1]
        case "node":
            return replace(sentence, nodes=[Node(at + 1, [f"{at + 1}.1", "gap", *"________"])])
    return sentence


@st.composite
def edited(draw, layout):
    sentences = read_text(written(draw(corpora(layout)), LAYOUTS[layout].format), LAYOUTS[layout].format)
    for at in draw(st.lists(st.integers(0, len(sentences) - 1), min_size=1, max_size=5)):
        sentences[at] = edit(draw, sentences[at])
    return sentences


def content(sentences):
    return [
        replace(
            each, predicates=[p._replace(arguments=sorted(p.arguments)) for p in each.predicates], nodes=[*each.nodes]
        )
        for each in sentences
    ]


@pytest.mark.parametrize("layout", EDITABLE)
@given(data=st.data())
def test_any_edits_are_written_and_read_back(layout, data):
    sentences = data.draw(edited(layout))
    text = written(sentences)
    format = "up1" if layout == "conllu" and any(each.annotated for each in sentences) else LAYOUTS[layout].format
    if layout == "up1-other" and not any(each.predicates for each in sentences):
        return  # only a predicate tells the two layouts of up1 apart
    assert content(read_text(text, format)) == content(sentences)


@pytest.mark.parametrize("format", ["conll09", "up1", "up2", "jsonl"])
@settings(max_examples=25)
@given(sentences=edited("up1-english"))
def test_any_edits_reach_the_other_formats(format, sentences):
    text = written(sentences, format)
    wanted = [
        (s.forms, [(p.token, p.sense, sorted(a[:2] for a in p.arguments)) for p in s.predicates]) for s in sentences
    ]
    if format == "jsonl":
        found = [
            (
                r["tokens"],
                [
                    (p["index"], p["sense"], sorted((a["head"], a["label"]) for a in p["arguments"]))
                    for p in r["predicates"]
                ],
            )
            for r in map(json.loads, text.split("\n")[:-1])
        ]
    else:
        found = [
            (s.forms, [(p.token, p.sense, sorted(a[:2] for a in p.arguments)) for p in s.predicates])
            for s in read_text(text, format)
        ]
    assert found == wanted


@pytest.mark.parametrize("layout", EDITABLE)
@pytest.mark.slow
def test_stored_edits_agree_with_their_export(layout, store):
    @settings(max_examples=4)
    @given(edited(layout))
    def stored(sentences):
        name = store.add_corpus(sentences, f"c{next(_NAMES)}").name
        assert content(store.sentences(name)) == content(sentences)

    stored()
    assert store.check().problems == []


@pytest.mark.parametrize("layout", [*TEXTS, "up2-merged"])
def test_an_edit_of_a_later_sentence_reaches_tables_and_files(layout, store):
    first, second = read_text((TEXTS | ENTRY_TEXTS)[layout] * 2)
    sentences = [first, replace(second, predicates=BARKS)]
    assert read_text(written(sentences))[1].predicates == BARKS
    store.add_corpus(sentences, "c")
    assert store.sql("SELECT predicate, argument, label FROM arguments WHERE sentence = 2") == [(3, 2, "A4")]
    assert list(store.sentences("c"))[1].predicates == BARKS
    assert store.check().ok


def test_labels_late_in_an_unlabelled_stream_are_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(columns.in_batches, "__defaults__", (1, len))
    first, second = read_text(TEXTS["conllu"] * 2)
    with pytest.raises(srldb.SrldbError, match="format='up1'"):
        srldb.write(iter([first, replace(second, predicates=BARKS)]), "out.txt")
    assert not (tmp_path / "out.txt").exists()


def test_a_stand_off_sentence_keeps_its_layout_unless_its_syntax_is_edited():
    syntax = saved(UD, "ud.conllu")
    (sentence,) = read_text(ENTRY_TEXTS["up2-stand-off"], syntax=syntax)
    relabelled = replace(sentence, predicates=BARKS, comments=[*sentence.comments, "# checked = yes"])
    assert read_text(written([relabelled]), syntax=syntax) == [relabelled]
    sentence.forms[0] = "Dogs"
    assert read_text(written([sentence])) == [sentence]


def test_what_the_layout_cannot_hold_is_warned_of_and_not_stored(store, caplog):
    (sentence,) = read_text(TEXTS["up1-english"])
    with_span = [Predicate(2, "try.01", [Argument(1, "A0", span=(1, 3))])]
    store.add_corpus([replace(sentence, predicates=with_span, predicted=sentence.gold)], "c")
    assert "argument spans; the predicted layer" in caplog.text
    assert store.sql("SELECT span_last FROM arguments") == [(1,)] and store.check().ok


def test_a_models_phrase_follows_an_edit_of_its_head_or_its_span(trained):
    (sentence,) = trained.model("m").label([next(trained.sentences("sample"))])
    arguments = sentence.predicates[0].arguments
    assert [each.text for each in arguments[:2]] == ["The baker", "the children"]
    arguments[:] = [arguments[0]._replace(span=(2, 2)), arguments[1]._replace(head=7)]
    (record,) = json.loads(written([sentence], "jsonl"))["predicates"]
    assert [each["text"] for each in record["arguments"]] == ["baker", "warm rolls"]
    trained.add_corpus([sentence], "c")
    assert trained.sql("SELECT text FROM phrases WHERE corpus = 'c' ORDER BY argument") == [("baker",), ("warm rolls",)]


def test_loosely_built_predicates_are_put_in_order():
    (sentence,) = read_text(TEXTS["up1-english"])
    loose = [Predicate(np.int64(3), "a.01", (Argument(np.int64(1), "A0|A1"), Argument(3, "V"))), Predicate(1, "b.01")]
    tidy = [Predicate(1, "b.01", []), Predicate(3, "a.01", [Argument(1, "A0"), Argument(1, "A1")])]
    assert read_text(written([replace(sentence, predicates=loose)]))[0].predicates == tidy
    assert json.loads(written([replace(sentence, predicates=loose)], "jsonl"))["predicates"][1]["index"] == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"predicates": [Predicate(4, "a.01")]}, "a predicate's token is 4, which is outside the sentence"),
        ({"predicates": [Predicate(0, "a.01")]}, "its tokens count from 1 to 3"),
        ({"predicates": [Predicate(1, "a.01", [Argument(-1, "A0")])]}, "an argument's head is -1"),
        ({"predicates": [Predicate(1, "a.01", [Argument(2, "A0", span=(2, 4))])]}, "an end of a span is 4"),
        ({"predicates": [Predicate(1, "a.01", [Argument(2, "")])]}, "has no label"),
        ({"predicates": [Predicate(1, "a.01"), Predicate(1, "a.02")]}, "token 1 has two predicates"),
        ({"forms": ["Cats", "try"]}, "has 3 values for 2 tokens"),
        ({"gold": Layer.empty(3)._replace(head=[2, 1, 0])}, "gold.head makes a cycle"),
    ],
)
def test_an_impossible_edit_is_refused_by_every_function(change, message, trained):
    first, second = read_text(TEXTS["up1-english"] * 2)
    sentences = [replace(first, **change), second]
    for use in (
        written,
        trained.model("m").label,
        lambda own: trained.add_corpus(own, "c"),
        lambda own: srldb.score(own, own),
    ):
        with pytest.raises(srldb.SrldbError, match=f"corpus.txt, line 1: .*{message}"):
            use(sentences)


@pytest.mark.parametrize(
    "change", [{"forms": ["a\tb", "c", "d"]}, {"misc": [None, "a\nb", None]}, {"comments": ["note"]}]
)
def test_a_value_that_would_shift_the_cells_is_refused(change):
    with pytest.raises(srldb.SrldbError, match=r"no cell can hold|begins with #"):
        written([replace(read_text(TEXTS["up1-english"])[0], **change)])
