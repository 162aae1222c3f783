from small_corpora import conll09

import srldb

WITH = "Bo Bo N _ 2 SBJ _ A0 \n tore tear V _ 0 ROOT tear_down.05 _ \n it it N _ 2 OBJ _ A1 \n Down down R _ 2 PRT _ _"
WITHOUT = "Bo Bo N _ 2 SBJ _ A0 \n tore tear V _ 0 ROOT {} _ \n it it N _ 2 OBJ _ A1"


def senses(store, *training):
    store.import_corpus(conll09("train.txt", *training))
    labelled = store.train(jobs=1).model.label(srldb.read(conll09("new.txt", WITH, WITHOUT.format("x.01"))))
    return [each.predicates[0].sense for each in labelled]


def test_a_phrasal_sense_needs_its_particle(store):
    ran = "Bo Bo N _ 2 SBJ _ A0 \n ran run V _ 0 ROOT run.01 _"
    assert senses(store, WITH, ran, ran) == ["tear_down.05", "tear.01"]


def test_a_sense_that_training_shows_without_that_word_does_not_need_it(store):
    assert senses(store, WITH, WITHOUT.format("tear_down.05")) == ["tear_down.05", "tear_down.05"]
