import pytest
from small_corpora import conll09

import srldb

SENTENCES = [
    """
    Ann   Ann  NNP _ 4 SBJ  _          A0
    did   do   VBD _ 4 AUX  _          _
    n’t   not  RB  _ 4 ADV  _          AM-NEG
    give  give VB  _ 0 ROOT give.01    _
    the   the  DT  _ 6 NMOD _          _
    café  café NN  _ 4 OBJ  _          A1
    to    to   IN  _ 4 DTV  _          A2
    Bo    Bo   NNP _ 7 PMOD _          _
    """,
    """
    Bo    Bo   NNP _ 2 SBJ  _          A0
    gave  give VBD _ 0 ROOT give_in.09 _
    in    in   RP  _ 2 PRT  _          _
    to    to   IN  _ 2 ADV  _          A1
    (a+)  (a+) NN  _ 4 PMOD _          _
    """,
    """
    我    我   PN  _ 2 SBJ  _          A0
    喜欢  喜欢 VV  _ 0 ROOT 喜欢.01    _
    猫    猫   NN  _ 2 OBJ  _          A1
    """,
]


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searched")
    store = srldb.open(folder / "srl.duckdb")
    store.import_corpus(conll09(folder / "c.txt", *SENTENCES))
    first = next(store.sentences("c"))
    store.update_corpus("c", [first.with_predicates([first.predicates[0]._replace(sense="give.02")])])
    store.add_corpus(store.sentences("c"), "labelled", labelled_by="m:1")
    return store


@pytest.mark.parametrize(
    ("terms", "matches"),
    [
        ({"word": " bo "}, ["Bo", "Bo"]),
        ({"word": "giv"}, []),
        ({"word": "g*e"}, ["give", "gave"]),
        ({"word": "didn't"}, ["did n’t"]),
        ({"word": "in to"}, ["in to"]),
        ({"word": "into"}, []),
        ({"word": "喜欢猫"}, ["喜欢 猫"]),
        ({"word": "CAFE\u0301"}, ["café"]),
        ({"word": "(a+)"}, ["(a+)"]),
        ({"word": "2"}, []),
        ({"word": "' OR true --\0"}, []),
        ({"lemma": "give"}, ["give", "gave"]),
        ({"lemma": "give", "word": "gave"}, ["gave"]),
        ({"roleset": "give"}, ["give"]),
        ({"roleset": "give_in.09"}, ["gave"]),
        ({"roleset": "give*", "word": "Bo"}, []),
        ({"label": "arg1", "lemma": "give"}, ["the café", "to (a+)"]),
        ({"label": "ARGM-*"}, ["n’t"]),
        ({"label": "*", "word": "to"}, ["to Bo", "to (a+)"]),
        ({"label": "A0", "word": "gave"}, ["Bo"]),
    ],
)
def test_what_the_terms_match(searched, terms, matches):
    assert [hit.match for hit in searched.search("c", **terms).hits] == matches


def test_a_limit_cuts_only_the_hits(searched):
    found = searched.search("c", lemma="give", label="*", limit=1, offset=2)
    (hit,) = found.hits
    assert (hit.left, hit.match, hit.right) == ("Ann did n’t give", "the café", "to Bo")
    assert (hit.sentence, hit.predicate, hit.sense, hit.label) == (1, 4, "give.02", "A1")
    assert (found.corpus, found.total, found.senses) == ("c:2", 6, {"give.02": 4, "give_in.09": 2})
    assert found.labels == {"A0": 2, "A1": 2, "AM-NEG": 1, "A2": 1}
    assert found.uids == [each.uid for each in searched.sentences("c", [1, 2])]
    assert searched.search("c", word="Bo", offset=10**30).hits == []


def test_earlier_revisions_and_unchecked_sentences(searched):
    assert [searched.search(name, roleset="give.01").total for name in ("c:1", "c")] == [1, 0]
    assert [searched.search(name, word="Bo", unchecked=True).total for name in ("c", "labelled")] == [0, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"word": " "}, "Give a word"), ({"word": "a" * 201}, "at most 200"), ({"word": "a", "limit": -1}, "negative")],
)
def test_refusals(searched, options, message):
    with pytest.raises(srldb.SrldbError, match=message):
        searched.search("c", **options)
