"""The spellings of PropBank's labels: short (A0, AM-TMP), long (ARG0, ARGM-TMP) and fipb (PBArg_0, PBArgM_tmp)."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Literal, get_args

from .._util.errors import UnknownNameError
from ..corpus.lexicon import role_label
from ..corpus.sentence import Sentence

Spelling = Literal["short", "long"]  # those that a user can ask for
AnySpelling = Literal["short", "long", "fipb"]
FIPB_PREFIX = "PBArg"
_PREFIX = re.compile(r"^(?:[CR]-)*")
_LABEL = re.compile(rf"({_PREFIX.pattern})(ARG|A)(?=[0-9AM](?:-|$))")
_FIPB = re.compile(r"PBArg(?:_(\d)|M_([a-z]+))")
_MODIFIER = re.compile(r"(?:AM|ARGM)-(.+)")
_NUMBERED = re.compile(r"(?:A|ARG)(\d.*)")


def check_spelling(spelling: str) -> None:
    if spelling not in get_args(Spelling):
        raise UnknownNameError.among("spelling of labels", spelling, get_args(Spelling))


def respelt(sentences: Iterable[Sentence], spelling: str) -> Iterator[Sentence]:
    """Return the sentences with PropBank's labels in this spelling. Other labels are left as they are."""
    check_spelling(spelling)
    return (with_spelling(sentence, spelling) for sentence in sentences)


@lru_cache(maxsize=1024)
def spelt(label: str, spelling: str) -> str:
    if "|" in label:
        return "|".join(spelt(part, spelling) for part in label.split("|"))
    if fipb := _FIPB.fullmatch(label):
        label = f"A{fipb[1]}" if fipb[1] else f"AM-{fipb[2].upper()}"
    label = _LABEL.sub(r"\1ARG" if spelling == "long" else r"\1A", label)
    return fipb_label(label) if spelling == "fipb" and _FIPB.fullmatch(fipb_label(label)) else label


def fipb_label(label: str) -> str:
    """Convert any label to the PBArg spelling, since only that prefix tells an argument from an enhanced dependency."""
    if label.startswith(FIPB_PREFIX):
        return label
    if modifier := _MODIFIER.fullmatch(label):
        return f"PBArgM_{modifier[1].lower()}"
    numbered = _NUMBERED.fullmatch(label)
    return f"PBArg_{numbered[1] if numbered else label}"


def spelling_of(labels: Iterable[str]) -> AnySpelling | None:
    """Return the commonest spelling among these labels, or None if none of them is PropBank's."""
    counts = Counter[AnySpelling]()
    for label, count in Counter(labels).items():
        for part in label.split("|"):
            if _FIPB.fullmatch(part):
                counts["fipb"] += count
            elif match := _LABEL.match(part):
                counts["long" if match[2] == "ARG" else "short"] += count
    return max(counts, key=counts.__getitem__, default=None)


def propbank_label(label: str) -> str:
    """Return ARG0 for A0, arg0-agt or PBArg_0, and ARGM-TMP for AM-TMP, argM-tmp or PBArgM_tmp.

    A prefix R- or C- is kept, and a label of another scheme is returned as it is.
    """
    role = _PREFIX.sub("", label)
    short = role_label(role)
    long = spelt(short, "long")
    return label if long == short else label.removesuffix(role) + long


def with_spelling(sentence: Sentence, spelling: str, *, keep: Container[str] = ()) -> Sentence:
    """Return the sentence with PropBank's labels in this spelling, except for those in `keep`."""

    def new(label: str) -> str:
        return label if label in keep else spelt(label, spelling)

    predicates = [
        each._replace(arguments=[a._replace(label=new(a.label)) for a in each.arguments])
        for each in sentence.predicates
    ]
    headless = frozenset((token, head, new(label)) for token, head, label in sentence.headless)
    return replace(sentence, predicates=predicates, headless=headless)
