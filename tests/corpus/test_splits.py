from dataclasses import replace
from pathlib import Path

import pytest
from bracket_corpora import BRACKETS

import srldb
from srldb.corpus.splits import document_draws, document_numbers
from srldb.sample import SAMPLE


def commented(*comments):
    sentence = next(iter(srldb.read(SAMPLE)))
    return [replace(sentence, comments=[each] if each else []) for each in comments]


@pytest.mark.parametrize(
    ("comments", "numbers"),
    [
        (["# newdoc", None, "# newdoc", "# newpar"], [0, 0, 1, 1]),
        ([None, None, "# newdoc id = a", "#newdoc id=b", None, "# newdoc id = a "], [0, 0, 1, 2, 2, 1]),
        (["# document = a", "# document = b", "# document = a", None, None], [0, 1, 0, 2, 2]),
        (["# doc-name: a.xml", "# newdocs follow", "#begin document (b)"], [0, 0, 1]),
    ],
)
def test_comments_mark_documents(comments, numbers):
    assert document_numbers(commented(*comments)).tolist() == numbers


@pytest.mark.parametrize(("layout", "name"), [("conll2012", "x.xml"), ("conll2012-ontonotes", "nw/x")])
def test_the_first_column_of_conll2012_names_the_document(layout, name):
    Path("in.txt").write_text(BRACKETS[layout] + BRACKETS[layout].replace(name, "other"))
    assert document_numbers(srldb.read("in.txt")).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("first", [None, "# newdoc"])
def test_a_corpus_without_two_documents_is_refused(first):
    with pytest.raises(srldb.SrldbError, match="marks no documents, or only one"):
        document_numbers(commented(first, None, None))


def documents(count):
    """Documents of two sentences each, which name their document on the first."""
    sentences = list(srldb.read(SAMPLE))[: 2 * count]
    return [replace(each, comments=[] if at % 2 else [f"# newdoc id = {at}"]) for at, each in enumerate(sentences)]


def test_a_split_by_document_keeps_each_whole_and_in_its_part_as_the_corpus_grows(store, cli):
    def parts(count):
        store.add_corpus(documents(count), "c", replace=True)
        cli(*["corpus", "split", "c", "--by", "document", "--dev", "0.25", "--test", "0.25", "--replace"])
        number = {each.uid: at // 2 for at, each in enumerate(store.sentences("c"))}
        return [[number[each.uid] for each in store.sentences(f"c-{part}")] for part in ("train", "dev", "test")]

    before, after = parts(20), parts(30)
    assert sorted(each for part in after for each in part) == sorted([*range(30)] * 2)
    assert all(part and part[::2] == part[1::2] for part in after)
    assert [[each for each in part if each < 20] for part in after] == before


@pytest.mark.parametrize(("dev", "test"), [(0.1, 0.1), (0.8, 0.15), (0.9, 0), (0, 0.9)])
def test_every_part_gets_a_document_however_few_there_are(dev, test):
    sentences = documents(3)
    for seed in range(30):
        drawn = document_draws(sentences, seed, dev, test)
        assert ((drawn < dev).any(), (drawn >= 1 - test).any()) == (bool(dev), bool(test))
        assert ((drawn >= dev) & (drawn < 1 - test)).any()


def test_fewer_documents_than_parts_are_refused(store):
    store.add_corpus(documents(2), "c")
    with pytest.raises(srldb.SrldbError, match="3 parts need at least 3 different documents"):
        store.split_corpus("c", by="document")
    with pytest.raises(srldb.UnknownNameError, match="Did you mean document"):
        store.split_corpus("c", by="documents")
