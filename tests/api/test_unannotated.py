"""A sentence that was never annotated must not be treated as a sentence without predicates."""

import lzma
from pathlib import Path

import pytest
from strategies import ENTRY_TEXTS, TEXTS, read_text, saved, with_rows, written

import srldb
from srldb.sample import SAMPLE

SENTENCES = list(srldb.read(SAMPLE))
FIRST_SEMANTIC = {"up1-english": 10, "up1-other": 8, "conll09": 12}


@pytest.mark.parametrize(("layout", "column"), FIRST_SEMANTIC.items())
def test_missing_or_empty_semantic_columns_mark_it(layout, column):
    text = TEXTS[layout]
    none, cut, empty = (with_rows(text, lambda row, end=end: row[:column] + end) for end in (["_", "_"], [], ["", ""]))
    spreadsheet = none.replace("_", "")  # where every _ is an empty cell, nothing can be told
    sentences = read_text(text + none + cut + empty + spreadsheet + "# propbank = no-up\n" + none)
    assert [each.annotated for each in sentences] == [True, True, False, False, True, False]


def test_conversion_keeps_the_mark_or_warns(caplog):
    plain = read_text(TEXTS["conllu"])
    assert not read_text(TEXTS["up1-english"] + written(plain, "up1"))[1].annotated and not caplog.records
    written(plain, "conll09")
    assert "never annotated" in caplog.text


def test_training_leaves_them_out(store, caplog):
    caplog.set_level("INFO")
    store.import_corpus(saved(written(SENTENCES[:60])), "labelled")
    store.import_corpus(saved(written(SENTENCES[:60]) + written(SENTENCES[60:], "conllu")), "mixed")
    store.subset_corpus("mixed", "copy", "true")
    assert store.sql("SELECT count(*) FROM sentences WHERE corpus = 'copy' AND NOT annotated") == [(100,)]
    clean, mixed = (store.train(name, reranker=False, jobs=1).model for name in ("labelled", "copy"))
    assert "Left out: 100 unlabelled." in caplog.text
    found = [
        [each.token for s in model.label(SENTENCES, predicates="find") for each in s.predicates]
        for model in (clean, mixed)
    ]
    assert found[0] == found[1]


def test_training_warns_where_the_format_cannot_tell(store, caplog):
    store.add_corpus(SENTENCES, "whole")
    store.train("whole", features="thesis-en", reranker=False, jobs=1)
    assert "never annotated" not in caplog.text
    store.add_corpus([*SENTENCES[:100], *(each.with_predicates([]) for each in SENTENCES[100:])], "mixed")
    store.train("mixed", features="thesis-en", reranker=False, jobs=1)
    assert "(the first is sentence 101). If they were never annotated" in caplog.text


def test_predicates_found_in_them_are_not_scored(trained):
    labelled = written(SENTENCES[:20])
    trained.import_corpus(saved(labelled), "labelled")
    trained.import_corpus(saved(labelled + written(SENTENCES[20:40], "conllu"), "mixed.txt"), "mixed")
    clean, mixed = (trained.evaluate("m", name, predicates="find", store_pool=True) for name in ("labelled", "mixed"))
    trained.parse("mixed.txt", "m", "system.txt", predicates="find")
    assert clean.scores.measures() == mixed.scores.measures() == srldb.score("mixed.txt", "system.txt").measures()
    assert trained.check().ok


def test_replacing_a_corpus_changes_the_marks_though_the_fingerprint_stays(store):
    text = TEXTS["up1-english"]
    before = store.import_corpus(saved(text + TEXTS["conllu"]), "c")
    after = store.import_corpus(saved(text + TEXTS["conllu"].replace("\n", "\t_\n", 3)), "c", replace=True)
    assert before.fingerprint == after.fingerprint
    assert store.sql("SELECT bool_and(annotated) FROM sentences") == [(True,)]


def test_an_upgrade_marks_them_as_an_import_does(store):
    release = Path(__file__).parents[1] / "fixtures/0.1-full"
    store.path.write_bytes(lzma.decompress((release / "store.duckdb.xz").read_bytes()))
    store.upgrade()
    store.import_corpus(release / "never-annotated.txt", "again")
    for name in ("never-annotated", "again"):
        assert [each.annotated for each in store.sentences(name)] == [True, True, False, False]
    query = "SELECT DISTINCT corpus FROM sentences WHERE NOT annotated ORDER BY ALL"
    assert store.sql(query) == [("again",), ("conll08",), ("conllu",), ("never-annotated",)]


@pytest.mark.parametrize(("predicates", "annotated"), [("given", False), ("find", True)])
def test_labelling_annotates_a_sentence_only_if_it_looks_for_predicates(trained, predicates, annotated):
    trained.parse(saved(TEXTS["up1-english"] + TEXTS["conllu"]), "m", "out.txt", predicates=predicates, save_as="c")
    assert list(srldb.read("out.txt"))[1].annotated == list(trained.sentences("c"))[1].annotated == annotated


def test_up2_warns_where_stars_would_change_the_mark(caplog):
    header, rows = ENTRY_TEXTS["up2-merged"].split("\n", 1)
    text = f"{header}\n" + rows.replace("\t_\t_\t_\n", "\t*\t*\t*\n") + TEXTS["conllu"].replace("\n", "\t_\t_\t_\n", 3)
    starred, unknown = read_text(text)
    assert written([starred, unknown]) == text and not caplog.records
    for sentences in ([unknown], [starred, unknown.with_predicates([])]):
        caplog.clear()
        written(sentences)
        assert "never annotated" in caplog.text
