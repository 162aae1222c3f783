"""The two spellings of PropBank's labels: short, as in A0 and AM-TMP, and long, as in ARG0 and ARGM-TMP."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Literal, get_args

from .._util.errors import UnknownNameError
from ..corpus.lexicon import role_label
from ..corpus.sentence import Sentence

Spelling = Literal["short", "long"]
_PREFIX = re.compile(r"^(?:[CR]-)*")
_LABEL = re.compile(rf"({_PREFIX.pattern})(?:ARG|A)(?=[0-9AM](?:-|$))")


def respelt(sentences: Iterable[Sentence], spelling: str) -> Iterator[Sentence]:
    """Return the sentences with PropBank's labels in this spelling. Other labels are left as they are."""
    if spelling not in get_args(Spelling):
        raise UnknownNameError.among("spelling of labels", spelling, get_args(Spelling))
    return (_respelt(sentence, spelling) for sentence in sentences)


@lru_cache(maxsize=1024)
def spelt(label: str, spelling: str) -> str:
    return _LABEL.sub(r"\1A" if spelling == "short" else r"\1ARG", label)


def propbank_label(label: str) -> str:
    """Return ARG0 for A0, arg0-agt or PBArg_0, and ARGM-TMP for AM-TMP, argM-tmp or PBArgM_tmp.

    A prefix R- or C- is kept, and a label of another scheme is returned as it is.
    """
    role = _PREFIX.sub("", label)
    short = role_label(role)
    long = spelt(short, "long")
    return label if long == short else label.removesuffix(role) + long


def _respelt(sentence: Sentence, spelling: str) -> Sentence:
    predicates = [
        each._replace(arguments=[a._replace(label=spelt(a.label, spelling)) for a in each.arguments])
        for each in sentence.predicates
    ]
    return replace(sentence, predicates=predicates)
