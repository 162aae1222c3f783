"""Scoring one sequence of sentences against another."""

import os
from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np

from ..corpus.reader import read
from ..corpus.sentence import Sentence
from ..exceptions import SrldbError
from ..files import PathLike
from .alignment import align
from .scores import Scores, summarise


def score(
    gold: PathLike | Iterable[Sentence], system: PathLike | Iterable[Sentence], *, encoding: str = "utf-8"
) -> Scores:
    """Score a system's file or sentences as eval09.pl does."""
    if gold == system == "-":
        raise SrldbError("Only one of the two files can be standard input.")
    gold, system = (
        read(each, encoding=encoding) if isinstance(each, str | os.PathLike) else each for each in (gold, system)
    )
    wanted, given, lengths, attachment_errors = [], [], [], []
    for expected, actual in _lined_up(gold, system):
        wanted.append(expected.predicates)
        given.append(actual.predicates)
        lengths.append(len(expected))
        if expected.gold.has_tree:
            # A labelled test file has no HEAD column: its tree is the predicted one.
            tree = actual.gold if actual.gold.has_tree else actual.predicted
            arcs = zip(expected.gold.head, expected.gold.deprel, tree.head, tree.deprel, strict=True)
            attachment_errors.append(sum(arc[:2] != arc[2:] for arc in arcs))
    if not any(predicate.sense for own in wanted for predicate in own):
        raise SrldbError("The gold file has no senses or arguments to score against. Give it first.")
    has_trees = len(attachment_errors) == len(lengths)
    return summarise(align(wanted, given), np.array(lengths), np.array(attachment_errors) if has_trees else None)


def _lined_up(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Iterator[tuple[Sentence, Sentence]]:
    for number, (expected, actual) in enumerate(zip_longest(gold, system), 1):
        if expected is None or actual is None:
            longer, shorter = (actual, "gold") if expected is None else (expected, "system")
            raise SrldbError(
                f"The files do not line up: the {shorter} file ends before sentence {number} ({longer.place})."
            )
        for token, forms in enumerate(zip_longest(expected.forms, actual.forms), 1):
            if forms[0] != forms[1]:
                first, second = ("nothing" if form is None else f"'{form}'" for form in forms)
                raise SrldbError(
                    f"The files do not line up at sentence {number}, token {token}: "
                    f"{first} ({expected.place}) against {second} ({actual.place})."
                )
        yield expected, actual
