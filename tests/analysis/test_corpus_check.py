from pathlib import Path

from small_corpora import SLEEPS, conll09

TWO_SLEEPERS = """
    Ann   Ann   NNP _ 3 SBJ  _        A0
    Bo    Bo    NNP _ 3 SBJ  _        A0
    sleep sleep VBP _ 0 ROOT sleep.01 _
"""
FAR = "\n".join(
    ["sleep sleep VB _ 0 ROOT sleep.01 _", *(f"w{n} w NN _ {n} DEP _ {'A0' if n == 7 else '_'}" for n in range(1, 8))]
)


def found(store, *corpora, **options):
    return {(each.check, each.subject): each.sentences for each in store.check_corpus(*corpora, **options)}


def test_a_clean_corpus_has_no_finding(cli, store):
    store.import_corpus(conll09("clean", SLEEPS, SLEEPS.replace("Ann", "Bo")))
    assert cli("corpus", "check").out == "The checks found no likely mistakes.\n"


def test_each_slip_is_found_with_its_sentences(cli, store):
    misspelt = SLEEPS.replace("A0", "ARG0").replace("sleep.01", "Sleep.1")
    store.import_corpus(conll09("c", SLEEPS, TWO_SLEEPERS, misspelt, FAR, FAR))
    assert found(store) == {
        ("repeated_core_role", "A0 of sleep.01"): [2],
        ("label_spelling", "ARG0 beside A0"): [3],
        ("sense_spelling", "Sleep.1 beside sleep.01"): [3],
        ("label_seen_once", "ARG0"): [3],
        ("sense_seen_once", "Sleep.1"): [3],
        ("far_argument", "A0 of sleep.01: w7"): [4, 5],
        ("duplicate_sentence", "sleep w1 w2 w3 w4 w5 w6 w7"): [4, 5],
        ("conflicting_duplicate", "Ann sleeps"): [1, 3],
    }
    assert "A0 of sleep.01  (sentence 2)" in cli("corpus", "check", "c").out
    assert all(each["advice"] for each in cli("corpus", "check", "c", "--json").json)


def test_senses_and_roles_are_checked_against_a_lexicon(store):
    Path("f.xml").write_text(
        '<frameset><predicate lemma="sleep"><roleset id="sleep.01"><roles><role n="1"/></roles></roleset>'
        "</predicate></frameset>"
    )
    store.import_lexicon("f.xml")
    store.import_corpus(conll09("c", SLEEPS, SLEEPS.replace(".01", ".02"), SLEEPS.replace("A0", "ARG1")))
    assert {key: value for key, value in found(store, lexicon="f").items() if "lexicon" in key[0]} == {
        ("role_not_in_lexicon", "A0 of sleep.01"): [1],
        ("sense_not_in_lexicon", "sleep.02"): [2],
    }


def test_a_second_corpus_shows_overlap_and_unseen_labels_and_training_warns(cli, store):
    store.import_corpus(conll09("train", SLEEPS))
    store.import_corpus(conll09("dev", SLEEPS.replace("Ann", "Bo").replace("A0", "A1"), SLEEPS))
    store.import_corpus(conll09("apart", SLEEPS.replace("Ann", "Cy")))
    findings = found(store, "dev", "train")
    assert (findings["overlap", "also in train"], findings["unseen_label", "A1"]) == ([2], [1])
    assert "1 of its 2 sentences" in cli("train", "train", "--dev", "dev", "--jobs", 1).err
    assert "overlaps" not in cli("train", "train", "--dev", "apart", "--jobs", 1).err
