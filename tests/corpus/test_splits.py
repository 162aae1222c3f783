from dataclasses import replace
from pathlib import Path

import pytest
from bracket_corpora import BRACKETS

import srldb
from srldb.corpus.splits import document_numbers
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
