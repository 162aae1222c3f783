from dataclasses import replace

import numpy as np

from srldb.corpus.columns import Semantics
from srldb.systems.span_decoding import (
    labels_that_share_spans,
    with_one_phrase_each,
    with_shared_spans,
    without_opening_references,
)


def proposition(predicate, *arguments):
    """Each argument is its label, and the first and last token of its span. The first token is its head."""
    labels, spans = np.array([each[0] for each in arguments], object), np.array([each[1:] for each in arguments])
    owner = np.zeros(len(spans), int)
    return Semantics(np.array([predicate - 1]), np.array(["x.01"]), owner, spans[:, 0] - 1, labels, span=spans)


def test_only_labels_whose_neighbouring_heads_share_a_span_are_learnt():
    gold = proposition(1, ("ARG1", 2, 4), ("ARG1", 2, 4), ("ARGM-TMP", 5, 5), ("ARGM-TMP", 6, 7))
    assert labels_that_share_spans(gold) == ["ARG1"]


def test_heads_share_a_span_unless_the_predicate_or_another_label_is_between_them():
    found = proposition(
        2, ("ARG1", 1, 1), ("ARG1", 3, 3), ("ARG1", 5, 6), ("ARG2", 7, 7), ("ARG2", 8, 8), ("ARG1", 9, 9)
    )
    assert with_shared_spans(found, ["ARG1"]).span.tolist() == [[1, 1], [3, 6], [3, 6], [7, 7], [8, 8], [9, 9]]


def test_a_label_that_names_one_phrase_keeps_its_most_probable():
    found = proposition(2, ("ARG1", 1, 1), ("ARG1", 3, 4), ("ARG1", 3, 4), ("ARGM-TMP", 5, 5), ("ARGM-TMP", 7, 7))
    kept = with_one_phrase_each(replace(found, probability=np.array([0.8, 0.6, 0.9, 0.6, 0.7])), ["ARG1"])
    assert kept.span.tolist() == [[3, 4], [3, 4], [5, 5], [7, 7]]


def test_the_who_of_a_question_is_no_reference():
    def labels(*arguments):
        return list(without_opening_references(proposition(3, *arguments)).label)

    assert labels(("R-ARG0", 1, 1), ("ARG1", 4, 5)) == ["ARG0", "ARG1"]
    assert labels(("R-ARG0", 2, 2)) == ["R-ARG0"]
    assert labels(("R-ARG1", 1, 1), ("ARG1", 4, 5)) == ["R-ARG1", "ARG1"]
