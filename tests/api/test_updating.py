"""Corrections as people make them: in parts of a file, in other tools, and while the corpus changes."""

import lzma
import re
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from strategies import TEXTS, read_text, saved, tabbed, written

import srldb
from srldb.corpus.columns import in_batches


def block(word, label="A0", named=True):
    comments = f"# sent_id = {word}\n# text = {word} sleep!\n" * named
    return comments + tabbed(
        f"1 {word} cat NOUN NNS _ 2 nsubj _ _ _ {label}",
        "2 sleep sleep VERB VBP _ 0 root _ _ sleep.01 V",
        "3 ! ! PUNCT . _ 2 punct _ _ _ _",
    )


def export_with(*labels):
    return saved("".join(map(block, ["Cats", "Dogs"], labels)))


def state(store):
    return [(each.predicates[0].arguments[0].label, each.provenance) for each in store.sentences("c")]


@pytest.fixture(scope="module")
def labelled_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    (folder / "c.conllu").write_text(block("Cats") + block("Dogs"))
    store = srldb.open(folder / "srl.duckdb")
    store.add_corpus(srldb.read(folder / "c.conllu"), "c", labelled_by="m:1")
    return store.path


@pytest.fixture
def labelled(store, labelled_file):
    """The default store, with the corpus c of two sentences that m:1 labelled A0."""
    shutil.copy(labelled_file, store.path)
    return store


def test_an_old_export_undoes_corrections_with_a_warning_or_applies_only_its_edits(labelled, cli):
    update = ["--name", "c", "--update"]
    assert "undid" not in cli("import", export_with("A1", "A0"), *update).err
    assert "sentence 1 has the labels of c:1 again" in cli("import", export_with("A0", "A2"), *update).err
    labelled.revert_corpus("c:2")
    assert "1 sentence changed, 1 unchanged" in cli("import", "corpus.txt", *update, "--based-on", 1).err
    assert state(labelled) == [("A1", "checked"), ("A2", "checked")]
    assert "nothing changed" in cli("import", "corpus.txt", *update, "--based-on", 1).err
    assert "none was stored" in cli("import", export_with("A3", "A0"), *update, "--based-on", 1, status=1).err


def test_a_label_that_is_new_to_the_corpus_gets_one_warning(labelled, cli):
    update = ["--name", "c", "--update"]
    err = cli("import", saved(block("Dogs", "ARGO") + block("Ants", "ARG1") + block("Bees", "ARG0")), *update).err
    assert re.search(r"2 labels that it did not have before: 'ARGO' \(corpus.txt, line \d\), 'A1' \([^()]*\)\.", err)
    assert "did not have" not in cli("import", export_with("A1", "ARGO"), *update).err


def test_a_label_that_the_format_respells_as_a_known_one_is_not_new(store, caplog):
    srldb.write(read_text(block("Cats", "R-A0") + block("Dogs")), "c.conllu", "fipb")
    store.import_corpus("c.conllu", "c")
    assert store.update_corpus("c", read_text(block("Dogs", "R-A0"))).changed == 1
    assert "did not have" not in caplog.text


def test_an_old_export_does_not_bring_back_a_removed_sentence(labelled):
    labelled.add_corpus([next(labelled.sentences("c"))], "c", replace=True)
    with pytest.raises(srldb.ConflictError):
        labelled.import_corpus(export_with("A0", "A1"), "c", update=True, based_on=1)
    updated = labelled.update_corpus("c", read_text(block("Cats", "A1") + block("Dogs") + block("Ants")), based_on=1)
    assert (updated.changed, updated.added, updated.unchanged) == (1, 1, 1)
    assert [each.sent_id for each in labelled.sentences("c")] == ["Cats", "Ants"]


def test_corrections_are_read_in_batches_in_any_order(labelled, monkeypatch):
    monkeypatch.setattr("srldb.api.updating.in_batches", partial(in_batches, limit=1))
    labelled.update_corpus("c", iter(read_text(block("Dogs", "A2") + block("Ants", "A3") + block("Cats", "A1"))))
    assert state(labelled) == [("A1", "checked"), ("A2", "checked"), ("A3", "checked")]


def test_a_models_labels_are_not_checked_by_being_copied_or_by_an_old_export(labelled):
    labelled.add_corpus(srldb.read(export_with("A1", "A1")), "other", labelled_by="m:2")
    labelled.update_corpus("c", labelled.sentences("other"))
    assert state(labelled) == [("A1", "model:m:2")] * 2
    labelled.import_corpus(export_with("A0", "A2"), "c", update=True, based_on=1)
    assert state(labelled) == [("A1", "model:m:2"), ("A2", "checked")]


@pytest.mark.parametrize("format", ["up1", "jsonl", "conll2012"])
def test_a_sentence_that_lost_its_id_is_found_by_its_words_and_keeps_its_comments(labelled, format):
    (edited,) = read_text(block("Dogs", "A1", named=format == "conll2012"))
    labelled.import_corpus(saved(written([edited], format)), "c", update=True)
    assert written(labelled.sentences("c")) == block("Cats") + block("Dogs", "A1")


def test_a_sentence_that_matches_none_is_reported(labelled, caplog):
    with pytest.raises(srldb.SrldbError, match=r"no sentence of the corpus .* conll09 cannot add one"):
        labelled.update_corpus("c", read_text(TEXTS["conll09"]))
    assert labelled.update_corpus("c", read_text(block("Cats") + block("Dgos", named=False))).added == 1
    assert "added 1 sentence without a sent_id" in caplog.text


@pytest.mark.parametrize("layout", ["up1-other", "fipb"])
def test_the_last_predicate_can_be_removed_where_that_leaves_plain_conllu(store, layout):
    (sentence,) = read_text(TEXTS["up1-other"])
    (sentence,) = read_text(written([sentence], "fipb")) if layout == "fipb" else [sentence]
    store.add_corpus([sentence], "c")
    updated = store.import_corpus(saved(written([sentence.with_predicates([])])), "c", update=True)
    assert (updated.predicates, updated.checked, updated.layout) == (0, 1, layout)


def test_a_sentence_without_label_columns_is_reported(labelled, caplog):
    plain = re.sub(r"(?m)(\t[^\t\n]+){2}$", "", block("Cats"))
    assert labelled.update_corpus("c", read_text(plain)).revision == 1
    assert "1 sentence had no labels at all, so the corpus keeps its own" in caplog.text
    labelled.update_corpus("c", read_text(plain + block("Dogs")))
    assert "1 sentence had no labels at all, and so became unlabelled" in caplog.text


def test_a_format_of_heads_keeps_the_extents_that_it_cannot_show(labelled):
    first, _ = labelled.sentences("c")
    labelled.update_corpus("c", [replace(first, extents={2: (2, 3)})])
    assert labelled.import_corpus(export_with("A0", "A0"), "c", update=True).revision == 2
    labelled.import_corpus(export_with("A1", "A0"), "c", update=True)
    assert next(labelled.sentences("c")).extents == {2: (2, 3)} and state(labelled)[0] == ("A1", "checked")


def test_an_unedited_export_of_a_released_corpus_changes_nothing(store):
    store.path.write_bytes(
        lzma.decompress((Path(__file__).parents[1] / "fixtures/0.1-full/store.duckdb.xz").read_bytes())
    )
    store.upgrade()
    for name in ("empty-pred", "row-numbers", "stars"):  # today's rules read their lines differently
        store.export_corpus(name, "export.txt")
        assert store.import_corpus("export.txt", name, update=True).revision == 1


def test_a_correction_takes_the_spelling_of_most_arguments_and_not_of_most_labels(store):
    labels = ["A0", "A0", "A0", "ARG1", "ARG2"]
    store.add_corpus(read_text("".join(block(f"w{at}", label) for at, label in enumerate(labels))), "c")
    store.update_corpus("c", read_text(block("w0", "ARG3")))
    assert next(store.sentences("c")).predicates[0].arguments[0].label == "A3"
