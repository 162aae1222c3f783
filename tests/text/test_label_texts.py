"""Strings and lists of words: one result for each input, from both kinds of model that read raw text."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from test_toy_system import toy  # noqa: F401

import srldb
from srldb.formats.records import ROWS
from srldb.text import parser

GAVE = "The baker gave the children warm rolls."
WORDS = ["The", "baker", "gave", "the", "children", "warm", "rolls", "."]
TEXTS = [f"  {GAVE}\r\n\r\nAnn  sold her boat.", "", "Hello", " \n", GAVE, f"😀 a\0b. {GAVE}"]


@pytest.fixture(scope="module")
def parsing(annotated_file):
    return srldb.open(annotated_file).model("t")


@pytest.fixture(params=["parsing", "encoder"])
def model(request):
    return request.getfixturevalue(request.param)


def records(results):
    return [[each.to_dict() for each in sentences] for sentences in results]


def tokens(sentences):
    return [[each.token for each in sentence.predicates] for sentence in sentences]


def test_each_text_gets_what_it_would_get_alone(model):
    results = model.label_texts(iter(TEXTS))
    assert list(map(len, results))[:5] == [2, 0, 1, 0, 1]
    assert records(results) == records(map(model.label_text, TEXTS))
    assert model.label_texts([]) == []


def test_offsets_refer_to_each_text(model):
    for text, sentences in zip(TEXTS, model.label_texts(TEXTS), strict=True):
        arguments = [each for sentence in sentences for p in sentence.predicates for each in p.arguments]
        assert bool(arguments) >= (GAVE in text)
        assert all(text[each.start : each.end] == each.text for each in arguments)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (GAVE, "Give a list of strings, not str"),
        (None, "not NoneType"),
        ({"text": GAVE}, "not dict"),
        (np.array(GAVE), "not ndarray"),
        ([GAVE, None], "Text 2 must be a string, not NoneType"),
        ([b"Go"], "Text 1 must be a string, not bytes"),
        ([WORDS], "Text 1 must be a string, not list"),
        (["", "Go \ud83d"], r"Text 2 has the lone surrogate '\\ud83d' at offset 3"),
    ],
)
def test_a_bad_text_is_named(parsing, given, message):
    with pytest.raises(srldb.SrldbError, match=message):
        parsing.label_texts(given)


def test_a_text_that_cannot_be_split_or_labelled_keeps_its_place_and_is_named(encoder, caplog):
    mixed = f"{GAVE}\n\n  猫が魚を\n食べました。 \n\n{GAVE}"
    (labelled,), (too_long,), (before, unsplit, after) = encoder.label_texts([GAVE, "cats " * 2001, mixed])
    assert labelled.predicates and "2,000 tokens" in too_long.to_dict()["error"]
    record = unsplit.to_dict()
    assert before.predicates and after.predicates and "script without spaces" in record["error"]
    assert mixed[record["start"] : record["end"]] == record["text"] == "猫が魚を\n食べました。"
    assert "not labelled: Text 2, line 1" in caplog.text and "not labelled: Text 3, line 3" in caplog.text


@pytest.mark.parametrize("given", [GAVE, [GAVE], [WORDS]])
def test_text_given_to_label_is_sent_to_the_right_method(parsing, given):
    with pytest.raises(srldb.SrldbError, match=r"`label_texts`.*`label_tokens`"):
        parsing.label(given)


def test_predicates_are_given_or_found_for_each_sentence(model, caplog):
    sentences = model.label_tokens([WORDS] * 4, predicates=[[7, 3, 3], None, [], np.array([2])])
    assert tokens(sentences) == [[3, 7], [3], [], [2]]
    assert all(each.sense for sentence in sentences for each in sentence.predicates)
    assert tokens(model.label_tokens([WORDS], predicates=[[]])) == [[]]
    assert not caplog.text


@pytest.mark.parametrize(
    ("predicates", "message"),
    [
        ("find", "must have a list of positions"),
        ([[1]], "has 1 item for 2 sentences"),
        ([None, 1], "Sentence 2: its predicates must be a list"),
        ([[0], None], "Sentence 1: .* count from 1"),
        ([None, [1]], "Sentence 2: .* outside its 0 words"),
        ([[True, False], None], "must be an integer, not bool"),
        ([["1"], None], "must be an integer, not str"),
    ],
)
def test_bad_positions_are_named(parsing, predicates, message):
    with pytest.raises(srldb.SrldbError, match=message):
        parsing.label_tokens([["Go", "on"], []], predicates=predicates)


def test_no_words_give_an_empty_sentence(model, store, caplog):
    sentences = model.label_tokens([[], WORDS, ()])
    assert tokens(sentences) == tokens(model.label(sentences, predicates="find")) == [[], [3], []]
    empty = {"document": None, "sent_id": None, "text": "", "start": 0, "end": 0, "tokens": [], "predicates": []}
    assert sentences[0].to_dict() == empty
    srldb.write(sentences, "out.conllu")
    assert [each.forms for each in srldb.read("out.conllu")] == [WORDS]
    assert "sentences with no words" in caplog.text
    with pytest.raises(srldb.SrldbError, match="Sentence 1: it has no words"):
        store.add_corpus(sentences, "mine")


def test_verbs_only_leaves_out_other_predicates(model):
    (both,) = model.label_tokens([WORDS], predicates=[[2, 3]])
    (verb,) = model.label_tokens([WORDS], predicates=[[2, 3]], verbs_only=True)
    assert verb.predicates == both.predicates[1:]
    assert srldb.verbs_in(both) == [3]
    for label in (model.label, model.stream):
        assert tokens(label([both], predicates="given", verbs_only=True)) == [[3]]


def test_verbs_only_works_with_penn_tags_alone(encoder):
    vocabulary = encoder.system.vocabulary
    vocabulary = replace(vocabulary, tags=vocabulary.tags | {"upos": [None] * len(vocabulary.tags["upos"])})
    penn = replace(encoder, system=replace(encoder.system, vocabulary=vocabulary))
    (sentence,) = penn.label_tokens([WORDS], predicates=[[2, 3]], verbs_only=True)
    assert (tokens([sentence]), any(sentence.gold.upos)) == ([[3]], False)


def test_verbs_only_needs_tags_from_the_model_or_the_input(toy, pipeline):  # noqa: F811
    with pytest.raises(srldb.SrldbError, match="cannot tell which predicates are verbs"):
        toy.model.label_tokens([["Flo", "likes", "jam"]], verbs_only=True)
    assert tokens(toy.model.label_texts(["She likes jam."], spacy=pipeline, verbs_only=True)[0]) == [[2]]


def test_threads_share_a_model_that_was_just_unpickled(model):
    copy = pickle.loads(pickle.dumps(model))
    with ThreadPoolExecutor(4) as pool:
        assert records(pool.map(copy.label_text, TEXTS * 2)) == records(model.label_texts(TEXTS * 2))


def test_threads_that_start_together_load_one_pipeline(pipeline):
    parser._loaded.cache_clear()
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(parser.load_pipeline, [pipeline] * 3))) == 1


def test_a_table_has_a_row_for_each_argument(parsing):
    results = parsing.label_texts(["", GAVE, "Hello", GAVE])
    table = srldb.to_arrow(iter(results))
    assert table["input"].to_pylist() == [2, 2, 2, 4, 4, 4]
    assert table["text"].to_pylist()[:3] == ["The baker", "the children", "warm rolls"]
    assert srldb.to_arrow(each for sentences in results for each in sentences) == table.drop_columns("input")
    assert srldb.to_arrow([]).schema == srldb.to_arrow(parsing.label_tokens([[]])).schema == ROWS
    for wrong in (results[1][0], [GAVE], [results[1][0].to_dict()]):
        with pytest.raises(srldb.SrldbError, match="sentence"):
            srldb.to_arrow(wrong)
