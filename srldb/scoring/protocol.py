"""The protocol of Tosik (2015): sentences with one verbal predicate, its gold sense, and the roles A0 to A9."""

import re
from dataclasses import replace

import numpy as np

from .._util.arrays import Mask
from .._util.errors import SrldbError, UnknownNameError
from ..corpus.columns import Semantics, Syntax
from ..corpus.verbs import is_verb

_ROLE = re.compile("A(RG)?[0-9]")


def check_protocol(name: str | None) -> str | None:
    if name not in (None, "tosik"):
        raise UnknownNameError.among("protocol", str(name), ["tosik"])
    return name


def restrict(syntax: Syntax, gold: Semantics, name: str = "this corpus") -> tuple[Semantics, Mask]:
    """Return the gold semantics that the protocol keeps, and a mask of the sentences that it keeps."""
    words = syntax.words.take(gold.predicate)
    verbal = np.fromiter(map(is_verb, words["upos"].to_pylist(), words["pos"].to_pylist()), bool)
    verbs = verbal & gold.sense.astype(bool)
    sentence = syntax.sentence[gold.predicate]
    sentences = np.bincount(sentence[verbs], minlength=len(syntax.lengths)) == 1
    kept = numbered_roles(gold.of_predicates(verbs & sentences[sentence]))
    if not len(kept.label):
        raise SrldbError(
            f"The tosik protocol leaves nothing of {name}: it takes the sentences with one verbal predicate, "
            "and the labels A0 to A9 or ARG0 to ARG9."
        )
    return kept, sentences


def numbered_roles(semantics: Semantics) -> Semantics:
    labels = np.array(["|".join(filter(_ROLE.fullmatch, each.split("|"))) for each in semantics.label], dtype=object)
    return replace(semantics, label=labels).of_arguments(labels.astype(bool))
