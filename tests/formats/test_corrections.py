from dataclasses import replace

import pytest

import srldb
from srldb import Argument, Predicate, SrldbError
from srldb.corpus.sentence import Layer
from srldb.corpus.spans import with_phrases
from srldb.formats.corrections import as_checked, corrected, has_only_labels

ROWS = """\
1 The the DET DT _ 3 det _ _ _ _
2 old old ADJ JJ _ 3 amod _ _ _ _
3 dog dog NOUN NN _ 4 nsubj _ _ _ ARG0
4 gave give VERB VBD _ 0 root _ _ give.01 V
5 up up ADP RP _ 4 compound:prt _ _ _ _
6 a a DET DT _ 7 det _ _ _ _
7 bone bone NOUN NN _ 4 obj _ _ _ ARG1|ARG2
8 today today NOUN NN _ 7 nmod _ _ _ _
"""
SHOWN = [("ARG0", 3, (1, 3)), ("ARG1", 7, (6, 8)), ("ARG2", 7, (6, 8))]


@pytest.fixture
def stored(tmp_path):
    (tmp_path / "one.conllu").write_text("# sent_id = 1\n# note = kept\n" + ROWS.replace(" ", "\t"))
    return next(srldb.read("one.conllu"))


def labelled(stored, arguments, sense="give.01", **fields):
    """The sentence as an exchange format gives it. An argument is its label, head or None, and span or None."""
    predicate = Predicate(4, sense, [Argument(head or span[0], label, span=span) for label, head, span in arguments])
    headless = frozenset((4, span[0], label) for label, head, span in arguments if not head)
    bare = {"gold": Layer.empty(8), "comments": (), "layout": "jsonl", "source": None}
    return replace(stored, predicates=[predicate], headless=headless, **bare | fields)


def arguments_of(sentence):
    return [(each.label, each.head, each.span) for each in sentence.predicates[0].arguments]


def kept(store, sentence, name="kept"):
    store.add_corpus([sentence], name)
    return next(iter(store.sentences(name)))


@pytest.mark.parametrize(
    "arguments",
    [
        SHOWN,
        SHOWN[::-1],
        [(label, None, span) for label, _, span in SHOWN],
        [(label, head, None) for label, head, _ in SHOWN],
        [("ARG0", 3, (1, 3)), ("ARG1|ARG2", 7, (6, 8))],
    ],
)
def test_unedited_labels_give_the_stored_sentence_itself(stored, arguments):
    given = labelled(stored, arguments)
    assert has_only_labels(given) and not has_only_labels(stored)
    assert corrected(stored, given) is stored


def test_a_new_label_changes_one_cell(stored, store):
    result = corrected(stored, labelled(stored, [("ARG3", None, (1, 3)), *SHOWN[1:]]))
    assert kept(store, result).source == stored.source.replace("ARG0", "ARG3")
    assert result.joined_spans is None


@pytest.mark.parametrize("head", [None, 3, 2])
def test_an_edited_span_is_stored_without_making_the_others_gold(stored, store, head):
    given = labelled(stored, [("ARG0", head, (2, 3)), *SHOWN[1:]])
    result = kept(store, corrected(stored, given))
    assert arguments_of(result) == [("ARG0", 3, (2, 3)), ("ARG1", 7, None), ("ARG2", 7, None)]
    assert not result.has_gold_spans and result.source == stored.source
    assert corrected(result, given) is result


def test_a_phrase_stays_as_it_was_seen_when_the_rules_would_change_it(stored):
    given = labelled(stored, [*SHOWN, ("ARGM-TMP", None, (8, 8))])
    result = corrected(stored, given)
    assert arguments_of(with_phrases(result)) == [*SHOWN, ("ARGM-TMP", 8, (8, 8))]
    assert corrected(result, given) is result


def test_a_head_that_contradicts_an_unchanged_span_is_reported(stored, caplog):
    assert corrected(stored, labelled(stored, [("ARG0", 5, (1, 3)), *SHOWN[1:]])) is stored
    assert "token 5 is not the head of the span 1-3" in caplog.text


def test_an_edited_extent_is_stored(stored, store):
    assert kept(store, corrected(stored, labelled(stored, SHOWN, extents={4: (4, 5)}))).extents == {4: (4, 5)}


def test_two_arguments_on_one_head_are_refused(stored):
    with pytest.raises(SrldbError, match=r"two ARG0 arguments.*the head 'dog'"):
        corrected(stored, labelled(stored, [*SHOWN, ("ARG0", None, (2, 3))]))


def test_other_words_are_refused(stored):
    with pytest.raises(SrldbError, match="token 3 is 'cat', but in the corpus it is 'dog'"):
        corrected(stored, labelled(stored, SHOWN, forms=[form.replace("dog", "cat") for form in stored.forms]))


@pytest.mark.parametrize("learnt", [False, True])
def test_checking_drops_probabilities_and_keeps_the_phrases(stored, store, learnt):
    arguments = [Argument(3, "ARG0", 0.9, (2, 3) if learnt else (1, 3)), Argument(7, "ARG1", 0.6, (6, 8))]
    guessed = replace(stored, predicates=[Predicate(4, "give.01", arguments, 0.8)], learnt_spans=learnt)
    guessed = kept(store, guessed, "guessed")
    assert corrected(guessed, labelled(stored, arguments_of(guessed))) is guessed
    result = kept(store, as_checked(guessed))
    assert arguments_of(with_phrases(result)) == arguments_of(guessed)
    assert {each.probability for each in (*result.predicates, *result.predicates[0].arguments)} == {None}
    assert result.has_gold_spans == learnt
    assert as_checked(result) is result
