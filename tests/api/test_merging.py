from pathlib import Path

import pytest
from small_corpora import SLEEPS, conll09, propositions

import srldb
from srldb.formats.labels import respelt
from srldb.sample import SAMPLE

SENTENCES = list(srldb.read(SAMPLE))
FIRST, SECOND = SENTENCES[:10], SENTENCES[10:20]


def imported(store, name, sentences, format):
    srldb.write(sentences, f"{name}.txt", format)
    store.import_corpus(f"{name}.txt")
    return list(store.sentences(name))


def test_uids_provenance_and_probabilities_survive(trained, cli):
    trained.add_corpus(FIRST, "checked")
    trained.add_corpus(trained.model("m").label(SECOND), "labelled")
    imported(trained, "plain", SENTENCES[20:25], "conllu")
    names = ["plain", "checked", "labelled"]
    (record,) = cli("corpus", "merge", *names, "--name", "all", "--json").json
    assert (record["sentences"], record["checked"], record["model_labelled"]) == (25, 10, 10)
    before, after = [each for name in names for each in trained.sentences(name)], list(trained.sentences("all"))
    assert [(s.gold, list(s.predicates)) for s in after] == [(s.gold, list(s.predicates)) for s in before]
    assert [(s.uid, s.provenance, s.annotated) for s in after] == [(s.uid, s.provenance, s.annotated) for s in before]
    assert trained.corpus("all").message == "Merge plain:1, checked:1, labelled:1"


@pytest.mark.parametrize("format", ["up1", "conll09", "up2-merged", "fipb"])
def test_roles_take_the_first_corpuss_spelling_whatever_the_formats(store, format):
    store.add_corpus(FIRST, "a")
    second = imported(store, "b", respelt(SECOND, "short"), format)
    store.merge_corpora(["a", "b"], "ab")
    merged = list(store.sentences("ab"))
    assert propositions(merged) == propositions([*FIRST, *SECOND])
    assert [(s.uid, s.gold.head) for s in merged[10:]] == [(s.uid, s.gold.head) for s in second]


def test_gold_spans_survive_beside_a_corpus_that_has_none(store):
    store.add_corpus(FIRST, "heads")
    srldb.write(SECOND, "ud.conllu", "conllu")
    srldb.write(SECOND, "brackets.txt", "conll2012")
    store.import_corpus("brackets.txt", syntax="ud.conllu")
    store.merge_corpora(["heads", "brackets"], "both")
    merged = list(store.sentences("both"))
    assert [each.has_gold_spans for each in merged] == [False] * 10 + [True] * 10
    assert [each.predicates for each in merged[10:]] == [each.predicates for each in store.sentences("brackets")]


@pytest.mark.parametrize("format", ["jsonl", "brat", "conll05"])
def test_spans_survive_among_formats_without_trees(store, format):
    parts = imported(store, "a", FIRST, "conll2012") + imported(store, "b", SECOND, format)
    store.merge_corpora(["a", "b"], "ab")
    assert [(s.uid, s.has_gold_spans) for s in store.sentences("ab")] == [(s.uid, True) for s in parts]
    assert [store.agree(name, "ab").span_f1 for name in "ab"] == [100, 100]


def test_a_map_renames_roles_in_any_spelling_and_senses_and_removes_labels(store, cli):
    rows = """Ann Ann N _ 3 SBJ _ A0 \n who who W _ 3 SBJ _ R-A0 \n ran run V _ 0 ROOT run.01 _
        home home N _ 3 DIR _ A1 \n today today N _ 3 TMP _ AM-TMP"""
    store.import_corpus(conll09("a.txt", rows))
    Path("map").write_text("ARG0 A1\nA1 A0\nAM-TMP -\nrun.01 run.02\nA9 A8\n")
    assert "no label or sense of the corpora: A9." in cli("corpus", "merge", "a", "--name", "b", "--map", "map").err
    assert propositions(store.sentences("b")) == [[(3, "run.02", [(1, "A1"), (2, "R-A1"), (4, "A0")])]]
    with pytest.raises(srldb.SrldbError, match="only be renamed"):
        store.merge_corpora(["a"], "c", map={"run.01": "-"})
    with pytest.raises(srldb.SrldbError, match="not a role"):
        store.merge_corpora(["a"], "c", map={"A1": "V"})


def test_a_new_name_is_written_as_given_with_a_warning_if_it_mixes_spellings(store, caplog):
    store.add_corpus(FIRST, "a")
    store.merge_corpora(["a"], "b", map={"ARG0": "A0"})
    assert {"A0", "ARG1"} <= set(store.corpus_statistics("b")["labels"])
    assert "more than one spelling" in caplog.text


def test_a_sentence_of_two_corpora_is_kept_twice_with_a_warning(store, caplog):
    store.import_corpus(conll09("a.txt", SLEEPS))
    store.import_corpus(conll09("b.txt", SLEEPS.replace("A0", "A1")))
    store.merge_corpora(["a", "b"], "ab")
    uid = next(store.sentences("a")).uid
    assert [each.uid for each in store.sentences("ab")] == [uid, f"{uid}-2"]
    assert "1 sentence, 1 of them with different labels" in caplog.text


def test_what_cannot_be_merged_is_refused_and_stores_nothing(store, cli):
    store.add_corpus(FIRST, "a")
    imported(store, "b", SECOND, "conll2012")
    assert (
        "'a' has trees from its file and 'b' has no trees"
        in cli(*["corpus", "merge", "a", "b", "--name", "c"], status=1).err
    )
    assert "two or more" in cli(*["corpus", "merge", "a", "--name", "c"], status=1).err
    assert "--replace" in cli(*["corpus", "merge", "a", "a", "--name", "b"], status=1).err
    assert [each.reference for each in store.corpora()] == ["a:1", "b:1"]
