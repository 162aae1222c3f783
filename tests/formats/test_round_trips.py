"""Exporting a stored corpus as jsonl or brat, and importing it again with --update."""

import json
from pathlib import Path

import pytest
from strategies import ENTRY_TEXTS, TEXTS, UD, saved

import srldb

KINDS = {kind: text for kind, text in (TEXTS | ENTRY_TEXTS).items() if kind != "up2-stand-off"}
FORMATS = ["jsonl", "brat"]


def exported(store, corpus="c"):
    store.export_corpus(corpus, "exported.txt")
    return Path("exported.txt").read_text()


def relabel(format, old, new):
    """Change the first label `old` in the export called `out`."""
    path = Path("out/000001.ann" if format == "brat" else "out")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def assert_round_trips_change_nothing(store, corpus):
    before = store.corpus(corpus)
    for format, labels in (("jsonl", None), ("brat", "long")):
        store.export_corpus(corpus, f"{corpus}-{format}", format, labels=labels)
        updated = store.import_corpus(f"{corpus}-{format}", corpus, update=True)
        assert (updated.unchanged, store.corpus(corpus)) == (before.sentences, before)


@pytest.mark.parametrize("kind", [*KINDS, "up2-stand-off", "conll2012", "conll05"])
def test_an_unedited_export_makes_no_revision(store, kind):
    if kind.startswith(("conll2012", "conll05")):
        srldb.write(srldb.read(saved(TEXTS["up1-english"])), "c.txt", kind)
    else:
        saved(KINDS[kind] * 2 if kind in KINDS else ENTRY_TEXTS[kind], "c.txt")
    store.import_corpus("c.txt", syntax=saved(UD, "ud.conllu") if kind == "up2-stand-off" else None)
    assert_round_trips_change_nothing(store, "c")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("kind", "old", "new"), [("conll09", "A1", "A2"), ("fipb", "PBArg_1", "PBArg_2")])
def test_an_edit_changes_one_cell_in_the_spelling_of_the_corpus(store, cli, format, kind, old, new):
    text = "# note = kept\n" + KINDS[kind]
    store.import_corpus(saved(text * 2), "c")
    cli("export", "c", "--format", format, "--labels", "long", "-o", "out")
    relabel(format, "ARG1", "ARG2")
    assert "1 sentence changed, 1 unchanged" in cli("import", "out", "--name", "c", "--update").err
    assert exported(store) == text.replace(old, new) + text


def test_a_corpus_that_mixes_spellings_keeps_them(store):
    store.import_corpus(saved(TEXTS["conll09"] + TEXTS["conll09"].replace("A0", "ARG0", 1)), "c")
    store.export_corpus("c", "out", "brat")
    assert store.import_corpus("out", "c", update=True).revision == 1


@pytest.mark.parametrize("format", FORMATS)
def test_only_the_edited_sentences_of_a_model_become_checked(trained, format):
    trained.parse(["sample-dev"], "m", save_as="c", jobs=1)
    assert_round_trips_change_nothing(trained, "c")
    trained.export_corpus("c", "out", format, labels="long")
    relabel(format, "ARG1", "ARG4")
    updated = trained.import_corpus("out", "c", update=True)
    assert (updated.changed, updated.checked, updated.model_labelled) == (1, 1, updated.sentences - 1)
    assert trained.import_corpus("out", "c", update=True, checked=True).checked == updated.sentences


def test_a_record_with_only_a_uid_tokens_and_predicates_labels_a_treebank(store):
    store.import_corpus(saved(UD), "c")
    (stored,) = store.sentences("c")
    predicates = [{"index": 2, "sense": "try.01", "arguments": [{"label": "ARG0", "span": [1, 1]}]}]
    saved(json.dumps({"uid": stored.uid, "tokens": stored.forms, "predicates": predicates}), "out")
    store.import_corpus("out", "c", update=True)
    (found,) = store.sentences("c")
    assert (found.gold, found.comments) == (stored.gold, stored.comments)
    assert found.predicates == [srldb.Predicate(2, "try.01", [srldb.Argument(1, "ARG0")])]


@pytest.mark.parametrize("span", [(1, 2), (2, 2)])
def test_an_edited_span_of_a_model_is_followed_whatever_its_head(store, span):
    (sentence,) = srldb.read(saved(TEXTS["conllu"]))
    guess = srldb.Predicate(3, "sleep.01", [srldb.Argument(1, "A0", 0.5, (1, 1))], 0.5)
    store.add_corpus([sentence.with_predicates([guess])], "c", labelled_by="m:1")
    record = next(store.sentences("c")).to_dict()
    record["predicates"][0]["arguments"][0]["span"] = span
    assert store.import_corpus(saved(json.dumps(record)), "c", update=True).changed == 1
    assert next(store.sentences("c")).to_dict()["predicates"][0]["arguments"][0]["span"] == list(span)


def test_a_new_record_is_added_only_to_a_corpus_that_needs_no_syntax(store):
    store.import_corpus(saved(TEXTS["conll09"]), "trees")
    store.export_corpus("trees", "labels", "brat")
    store.import_corpus("labels")
    saved('{"tokens": ["Hi"], "predicates": []}', "new")
    with pytest.raises(srldb.SrldbError, match=r"new, line 1: no sentence .* has tags or trees"):
        store.import_corpus("new", "trees", update=True)
    assert store.import_corpus("new", "labels", update=True).added == 1
    store.export_corpus("labels", "again")
    assert Path("again/000001.txt").read_text() == "Cats try sleeping\nHi\n"


def test_a_parser_gives_heads_to_the_spans_of_a_brat_folder(store, pipeline):
    Path("doc.txt").write_text("The old cats sleep .\n")
    Path("doc.ann").write_text("T1\tP 13 18\tsleep\nT2\tP 0 12\tThe old cats\nE1\tP:T1 ARG0:T2\n")
    store.import_corpus("doc.ann")
    store.annotate("doc", "en_core_web_sm", "parsed")
    (parsed,) = store.sentences("parsed")
    assert parsed.predicates[0].arguments == [srldb.Argument(3, "ARG0", span=(1, 3))]
    assert parsed.predicted.has_tree and not parsed.gold.has_tree
    assert_round_trips_change_nothing(store, "parsed")
