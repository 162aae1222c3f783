"""Spelling the labels of any PropBank as the English one does."""

import re

from ..corpus.lexicon import role_label
from .labels import spelt

_PREFIX = re.compile(r"^(?:[CR]-)*")


def propbank_label(label: str) -> str:
    """Return ARG0 for A0, arg0-agt or PBArg_0, and ARGM-TMP for AM-TMP, argM-tmp or PBArgM_tmp.

    A prefix R- or C- is kept, and a label of another scheme is returned as it is.
    """
    role = _PREFIX.sub("", label)
    short = role_label(role)
    long = spelt(short, "long")
    return label if long == short else label.removesuffix(role) + long
