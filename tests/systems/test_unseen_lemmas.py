from collections import Counter

import pyarrow as pa

from srldb.features.column import Column
from srldb.systems.unseen_lemmas import SenseGuesser

NOUNS = {("creation", "create.01"): 1, ("donation", "donate.01"): 1, ("rotation", "rotate.01"): 1}


def guess(counts, *lemmas):
    return SenseGuesser.learn(Counter(counts)).guess(Column.encode(pa.array(lemmas))).tolist()


def test_an_unseen_lemma_takes_the_commonest_sense_of_a_known_relative():
    counts = NOUNS | {("operate", "operate.01"): 1, ("operate", "operate.03"): 2}
    assert guess(counts, "operation", "mutation") == ["operate.03", "mutation.01"]


def test_a_rare_change_of_ending_does_not_become_a_rule():
    counts = {("creation", "create.01"): 9, ("operate", "operate.03"): 2}
    assert guess(counts, "operation") == ["operation.01"]


def test_the_default_suffix_is_learnt_from_the_corpus():
    assert guess({("dar", "dar.a2"): 3, ("ir", "ir.b1"): 1}, "comer") == ["comer.a2"]


def test_where_senses_have_no_suffix_the_lemma_stays_bare():
    assert guess({("jít", "v-w1339f1"): 3}, "plavat") == ["plavat"]
