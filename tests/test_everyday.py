"""The everyday sentences of benchmarks/everyday.txt, and how they are scored."""

import importlib
import re
from collections import Counter
from pathlib import Path

import pytest


@pytest.fixture
def everyday(monkeypatch):
    pytest.importorskip("psutil", reason="the benchmarks need the bench extra")
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return importlib.import_module("everyday")


def test_there_are_ten_sentences_of_each_kind(everyday):
    assert list(Counter(each.kind for each in everyday.read_examples()).values()) == [10] * 10


def test_each_predicate_and_phrase_occurs_once_in_its_sentence(everyday):
    for example in everyday.read_examples():
        assert example.propositions, example.text
        for word, _, arguments in example.propositions:
            for phrase in [word, *(each.text for each in arguments)]:
                whole_words = rf"((?<!\w)|(?=n't)){re.escape(phrase)}(?!\w)"
                assert len(re.findall(whole_words, example.text)) == 1, (phrase, example.text)


@pytest.mark.parametrize(
    ("sense", "arguments", "right"),
    [
        ("tear.01", {"ARG0": "Ann Lee", "ARG1": "it"}, (1, 2, 1)),
        ("tear.01", {"ARG0": "Ann Lee", "ARG1": "it", "ARGM-TMP": "today"}, (1, 2, 1)),
        ("tear.01", {"ARG0": "Ann Lee", "ARG1": "it", "ARG2": "today"}, (0, 2, 1)),
        ("tear_down.05", {"ARG0": "Ann Lee", "ARG1": "it"}, (0, 2, 1)),
        ("tear.01", {"ARG2": "Ann Lee", "ARG1": "it"}, (0, 1, 1)),
        ("tear.01", {"ARG0": "Ann", "ARG1": "it"}, (0, 1, 0)),
    ],
)
def test_sentences_arguments_and_names_are_counted_separately(everyday, sense, arguments, right):
    def tore(sense, arguments):
        return [everyday.Proposition("tore", sense, [everyday.Phrase(*each) for each in arguments.items()])]

    expected = tore("tear.01", {"ARG0": "Ann Lee", "ARG1": "it"})
    counts, _ = everyday.score(
        everyday.Example("", "Ann Lee tore it today.", expected, ["Ann Lee"]), tore(sense, arguments)
    )
    assert (counts["right sentences"], counts["right arguments"], counts["right names and amounts"]) == right
