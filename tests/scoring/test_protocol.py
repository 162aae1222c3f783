import numpy as np
import pyarrow as pa
import pytest
from small_corpora import NO_PREDICATE, SLEEPS, conll09

import srldb
from srldb.corpus.columns import Semantics, Syntax
from srldb.scoring.protocol import restrict

TWO_VERBS = """
    Bo    Bo   NNP _ 2 SBJ  _       A0 A0
    tries try  VBZ _ 0 ROOT try.01  _  _
    going go   VBG _ 2 OPRD go.01   A1 _
"""
NOUN = """
    Cy    Cy    NNP _ 2 NMOD _        A3
    visit visit NN  _ 0 ROOT visit.01 _
"""
VERB_AND_NOUN = """
    Di    Di    NNP _ 2 NMOD _        A0 _
    visit visit NN  _ 3 SBJ  visit.01 _  A1
    ends  end   VBZ _ 0 ROOT end.01   _  _
    now   now   RB  _ 3 TMP  _        _  AM-TMP
"""
MIXED = [TWO_VERBS, SLEEPS, NO_PREDICATE, NOUN, VERB_AND_NOUN]


def columns(path):
    sentences = list(srldb.read(path))
    syntax = Syntax.of(sentences, "gold")
    return syntax, Semantics.of([each.predicates for each in sentences], syntax)


def test_a_sentence_is_kept_if_just_one_of_its_predicates_is_a_verb():
    gold, sentences = restrict(*columns(conll09("mixed.txt", *MIXED)))
    assert sentences.tolist() == [False, True, False, False, True]
    assert list(zip(gold.sense[gold.owner], gold.label, strict=True)) == [("sleep.01", "A0"), ("end.01", "A1")]


def test_upos_decides_what_is_a_verb_and_else_the_first_letter_of_the_tag():
    tags = [("VERB", "NN"), ("AUX", "MD"), (None, "v"), ("ADJ", "VBN"), ("ADVERB", "V"), (None, "ADV"), (None, None)]
    syntax, gold = columns(conll09("tags.txt", *[SLEEPS] * len(tags)))
    upos, pos = np.repeat(tags, 2, axis=0).T
    _, sentences = restrict(Syntax(pa.table({"upos": upos, "pos": pos}), syntax.lengths), gold)
    assert sentences.tolist() == [True] * 3 + [False] * 4


def test_only_numbered_roles_are_kept_in_either_spelling():
    labels = ["A9", "ARG2", "A1|AM-LOC", "A10", "AA", "R-A0", "C-ARG1", "ARG1-DSP", "ARGM-TMP"]
    gold, sentences = restrict(*columns(conll09("labels.txt", *(SLEEPS.replace("A0", each) for each in labels))))
    assert gold.label.tolist() == ["A9", "ARG2", "A1"]
    assert sentences.all()


@pytest.mark.parametrize(("part", "count"), [("train", 2_381), ("dev", 442)])
@pytest.mark.slow
def test_the_english_sentences_that_are_kept(data, part, count):
    gold, sentences = restrict(*columns(data / f"up1/en_ewt-up-{part}.conllu"))
    assert sentences.sum() == len(gold.predicate) == count


@pytest.mark.parametrize("system", ["pipeline", "crf"])
def test_the_protocol_is_recorded_on_the_model_and_on_each_of_its_runs(store, cli, system):
    store.import_corpus(conll09("mixed.txt", *MIXED))
    flags = "--system", system, "--features", "tosik-3", "--protocol", "tosik", "--jobs", 1
    assert cli("train", *flags, "--dev", "mixed", "--cv", 2).out.count("protocol tosik") == 2
    assert "protocol tosik" in cli("eval", "mixed", "mixed").out
    assert store.sql("SELECT parameters ->> 'protocol' FROM models")[0][0] == "tosik"
    assert [tuple(row) for row in store.sql("SELECT protocol, gold_senses FROM runs")] == [("tosik", True)] * 3
    assert [row[0] for row in store.sql("SELECT sum(gold) FROM label_scores GROUP BY run")] == [2] * 3
    learnt = store.sql("SELECT DISTINCT value FROM weights WHERE template = 'PredLemma' AND stage <> 'pi'")
    assert {row.value for row in learnt} == {"sleep", "end"}
    assert (
        "cannot be used with --predicates find" in cli("eval", "mixed", "mixed", "--predicates", "find", status=1).err
    )


def test_a_full_model_can_be_scored_under_the_protocol(trained):
    run = trained.evaluate("m", "sample", protocol="tosik")
    assert (run.settings.protocol, run.scores.pred_f1) == ("tosik", 100)
    labels = {row.label for row in trained.sql("FROM label_scores WHERE run = ?", [run.id])}
    assert {"ARG0", "ARG1"} <= labels <= {f"ARG{number}" for number in range(10)}
    assert trained.evaluate("m", "sample-dev").settings.protocol is None


@pytest.mark.parametrize(("corpus", "dev"), [("nouns", "verbs"), ("verbs", "nouns")])
def test_a_corpus_that_the_protocol_empties_is_named_before_training(store, corpus, dev):
    store.import_corpus(conll09("nouns.txt", NOUN))
    store.import_corpus(conll09("verbs.txt", SLEEPS))
    with pytest.raises(srldb.SrldbError, match="leaves nothing of 'nouns'"):
        store.train(corpus, dev=dev, protocol="tosik", jobs=1)
    assert not store.models()


def test_an_unknown_protocol_is_refused(trained):
    with pytest.raises(srldb.UnknownNameError, match="tosik"):
        trained.train("sample", protocol="tosic")
    with pytest.raises(srldb.UnknownNameError, match="tosik"):
        trained.evaluate("m", "sample", protocol="tosic")
