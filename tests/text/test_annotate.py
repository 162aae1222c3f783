from dataclasses import replace
from pathlib import Path

import pytest
from small_corpora import propositions, with_cells

import srldb
from srldb.sample import SAMPLE


def layers(store, corpus):
    return {tuple(each.forms): [list(column) for column in each.predicted] for each in store.sentences(corpus)}


def test_the_copy_gains_a_predicted_layer_and_keeps_the_rest(annotated):
    for old, new in zip(annotated.sentences("sample"), annotated.sentences("parsed"), strict=True):
        assert replace(new, predicted=old.predicted) == old
        assert list(new.predicted.head).count(0) == 1
    assert annotated.sql("SELECT count(*) FROM tokens WHERE corpus = 'parsed' AND pdeprel = 'pobj'")[0][0] > 20


def test_the_pipeline_sees_no_gold_annotation(cli, annotated, pipeline):
    def blank(cells):
        return [*cells[:2], "x", "X", "X", "_", "0", "root", "_", "_"]

    annotated.import_corpus(with_cells(SAMPLE, "blank.conllu", blank))
    cli("annotate", "blank", "--spacy", pipeline, "--name", "again")
    assert layers(annotated, "again") == layers(annotated, "parsed")


def test_a_model_records_the_pipeline_only_if_it_learnt_from_its_layer(annotated, nlp):
    assert annotated.model("t").parser == ("en_core_web_sm", nlp.meta["version"])
    annotated.subset_corpus("parsed", "few", "sentence <= 20")
    assert annotated.train("few", layer="gold", reranker=False, jobs=1).model.parser is None


def test_parts_of_the_copy_keep_the_layer_and_the_store_is_sound(annotated, pipeline):
    whole = layers(annotated, "parsed")
    for part in [*annotated.split_corpus("parsed"), annotated.subset_corpus("parsed", "short", "tokens < 9")]:
        assert part.parser == pipeline
        assert layers(annotated, part.name).items() <= whole.items()
    assert annotated.check().problems == []


def test_only_conll09_exports_both_layers(cli, annotated):
    exported = cli("export", "parsed")
    assert exported.out == cli("export", "sample").out
    assert "the predicted layer" in exported.err
    annotated.export_corpus("parsed", "both.conll", "conll09")
    for stored, read in zip(annotated.sentences("parsed"), srldb.read("both.conll"), strict=True):
        assert [*map(list, (read.gold.head, read.predicted.head))] == [[*stored.gold.head], [*stored.predicted.head]]


def test_syntax_of_two_sources_cannot_be_joined(annotated):
    with pytest.raises(srldb.SrldbError, match="annotate the result"):
        annotated.add_corpus(annotated.sentences("sample-dev"), "parsed", append=True)


def test_the_store_remembers_the_folder_of_a_pipeline(cli, annotated, own_pipeline):
    assert annotated.annotate("sample-dev", own_pipeline, "own").parser == "en_own"
    annotated.train("own", reranker=False, jobs=1)
    Path("a.txt").write_text("Ann sold her boat.")
    assert "Warning" not in cli("parse", "a.txt", "--text", "--model", "own", "-o", "first").err
    annotated.export_model("own", "own.srlmodel")
    annotated.path.unlink()
    arguments = "parse", "a.txt", "--text", "--model", "own.srlmodel", "-o", "second"
    assert "--spacy" in cli(*arguments, status=1).err
    cli(*arguments, "--spacy", own_pipeline)
    assert propositions(srldb.read("second")) == propositions(srldb.read("first")) != [[]]


@pytest.mark.slow
def test_on_real_english_a_model_must_learn_the_parsers_scheme(store, data, pipeline):
    sentences = list(srldb.read(data / "up1/en_ewt-up-dev.conllu"))
    for name, part in {"train": sentences[300:1300], "dev": sentences[:300]}.items():
        store.add_corpus(part, f"{name}-gold")
        store.annotate(f"{name}-gold", pipeline, name)
    own, other = (
        store.train(name, dev="dev", reranker=False, jobs=1).run.scores.arg_f1 for name in ("train", "train-gold")
    )
    assert own >= 60
    assert own >= other + 5


def test_labels_move_to_the_parsers_heads_only_when_asked(annotated, pipeline, cli):
    query = """SELECT t.ppos AS pos FROM arguments AS a JOIN tokens AS t
        ON (t.corpus, t.sentence, t.token) = (a.corpus, a.sentence, a.argument) WHERE a.corpus = ?"""
    cli("annotate", "sample", "--spacy", pipeline, "--name", "moved", "--heads", "parser")
    gold, moved = ([row.pos for row in annotated.sql(query, [name])] for name in ("parsed", "moved"))
    assert len(gold) == len(moved)
    assert moved.count("IN") > gold.count("IN") + 20  # in spaCy's trees a preposition heads its phrase
    assert annotated.check().ok
