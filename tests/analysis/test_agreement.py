import random
import re
from collections import Counter
from dataclasses import replace

import pytest
from sklearn.metrics import cohen_kappa_score
from small_corpora import GOLD_AND_SYSTEM, NO_PREDICATE, SLEEPS, conll09

import srldb
from srldb.analysis.agreement import cohens_kappa
from srldb.formats.labels import respelt
from srldb.sample import SAMPLE

# Without R-X and C-X, which fipb cannot spell.
SENTENCES = [each for each in srldb.read(SAMPLE) if not re.search(r"\t[RC]-A", each.source)][:40]


def pair(store, first, second):
    store.import_corpus(conll09("a.txt", *first))
    store.import_corpus(conll09("b.txt", *second))
    return store.agree("a", "b")


def test_scores_and_disagreements_are_as_worked_out_by_hand(store, cli):
    ran = "Bo Bo N _ 2 SBJ _ A0 \n ran run V _ 0 ROOT run.02 _ \n home home N _ 2 DIR _ _"
    gave, otherwise = GOLD_AND_SYSTEM[0]
    result = pair(store, [gave, NO_PREDICATE, ran], [ran.replace("run.02", "run.01"), SLEEPS, otherwise, SLEEPS])
    # Of the 8 tokens, 5 have the same label. The sides have A0 2 and 2 times, A1 1 and 2, and none 4 and 4.
    assert result.kappa == pytest.approx((5 / 8 - 22 / 64) / (1 - 22 / 64))
    assert (result.arg_f1, result.sense_agreement, result.sentences, result.unmatched) == (50, 50, 2, (1, 2))
    assert [(d.sentence, d.other_sentence, d.kind, d.text, d.first, d.second) for d in result.disagreements] == [
        (1, 3, "label", "Bo", "A2", "A1"),
        (1, 3, "argument_removed", "key", "A1", None),
        (1, 3, "argument_added", "the", None, "A1"),
        (3, 1, "sense", "ran", "run.02", "run.01"),
    ]
    assert result.disagreements[0].uid == next(store.sentences("a")).uid
    document = cli("corpus", "agree", "a", "b", "--json").json
    assert (document["arg_f1"], document["kappa"], document["sense_agreement"]) == (50, result.kappa, 50)
    assert document["labels"]["A1"] == {"first": 1, "second": 2, "both": 0, "f1": 0}
    assert "... and 3 more" in cli("corpus", "agree", "a", "b", "--limit", 1).out


def test_kappa_is_scikit_learns_over_the_tokens_of_shared_predicates(store):
    chance, edited = random.Random(0), []
    for sentence in SENTENCES:
        predicates = [each for each in sentence.predicates if chance.random() < 0.8]
        for at, each in enumerate(predicates):
            kept = [a for a in each.arguments if chance.random() < 0.8]
            predicates[at] = each._replace(arguments=[a._replace(label=chance.choice([a.label, "ARG1"])) for a in kept])
        edited.append(sentence.with_predicates(predicates))
    store.add_corpus(SENTENCES, "a")
    store.add_corpus(chance.sample(edited, len(edited)), "b")
    labels = [
        ["|".join(each.labels_by_head().get(token, ["none"])) for each in (one, other)]
        for first, second in zip(SENTENCES, edited, strict=True)
        for one in first.predicates
        for other in second.predicates
        for token in range(1, len(first) + 1)
        if one.token == other.token
    ]
    result, reverse = store.agree("a", "b"), store.agree("b", "a")
    assert result.kappa == reverse.kappa == pytest.approx(cohen_kappa_score(*zip(*labels, strict=True)))
    assert result.arg_f1 == pytest.approx(reverse.arg_f1) == srldb.score(SENTENCES, edited).arg_f1


def test_kappa_runs_from_minus_one_and_is_undefined_with_one_label():
    assert cohens_kappa(Counter({("A0", "A1"): 3, ("A1", "A0"): 3})) == -1
    assert cohens_kappa(Counter({("A0", "A0"): 3})) is cohens_kappa(Counter()) is None


@pytest.mark.parametrize("format", ["conll09", "fipb", "conll2012"])
def test_a_copy_in_another_format_and_spelling_agrees(store, format):
    store.add_corpus(SENTENCES, "a")
    srldb.write(respelt(SENTENCES, "short"), "b.txt", format)
    store.import_corpus("b.txt")
    for result in store.agree("a", "b"), store.agree("b", "a"):
        assert (result.sentences, result.arg_f1, result.kappa, result.disagreements) == (40, 100, 1, [])


def test_unlabelled_sentences_are_left_out(store):
    marked = SLEEPS.replace("sleep.01", "Y").replace("A0", "_")
    result = pair(store, [SLEEPS, GOLD_AND_SYSTEM[0][0]], [marked, GOLD_AND_SYSTEM[0][0]])
    assert (result.sentences, result.unlabelled, result.arg_f1) == (1, 1, 100)


def test_sentences_with_one_id_and_other_words_are_reported(store, caplog):
    store.add_corpus(SENTENCES[:2], "a")
    store.add_corpus([SENTENCES[0], replace(SENTENCES[1], forms=["x", *SENTENCES[1].forms[1:]])], "b")
    assert store.agree("a", "b").unmatched == (1, 1)
    assert "1 sentence with the same id in both corpora but different words" in caplog.text


def test_corpora_with_nothing_in_common_are_refused(store):
    with pytest.raises(srldb.SrldbError, match="no sentence with the same words"):
        pair(store, [SLEEPS], [NO_PREDICATE])


def test_one_models_unchecked_labels_on_both_sides_are_reported(store, caplog):
    store.add_corpus(SENTENCES[:3], "a", labelled_by="m:1")
    store.update_corpus("a", store.sentences("a", [1]), checked=True)
    store.agree("a:1", "a")
    assert "In 2 of the 3 compared sentences, both corpora have the same model's unchecked labels" in caplog.text
