"""Limits and conventions for the content of a sentence, shared by all formats."""

import re
from functools import lru_cache

MAX_TOKENS = 2_000
TOO_LONG = f"the sentence has more than {MAX_TOKENS:,} tokens, which is the limit. Split it."
EMPTY = frozenset(["", "_"])
NO_SEMANTICS = EMPTY | {"-"}
NO_SENSE = NO_SEMANTICS | {"Y"}  # in a sense column, Y only marks the predicate

MASK = "[WORD]"  # stands for each word in a file whose text may not be published

LABELS_ONLY = ("jsonl", "brat")  # the layouts whose files hold words and labels, but no syntax

NODE_ID = re.compile(r"\d+[-.]\d+")


def is_bracketed(layout: str) -> bool:
    """Return whether the layout of this name gives arguments as bracketed spans, without heads."""
    return layout.startswith(("conll2012", "conll05"))


def holds_spans(layout: str) -> bool:
    return layout.startswith("up2") or is_bracketed(layout) or layout in LABELS_ONLY


def is_role(label: str) -> bool:
    """Return whether a label names a role. Empty values do not, and nor does V, which marks the predicate itself."""
    return label != "V" and label not in NO_SEMANTICS


def entries(cell: str | None) -> list[str]:
    """Split a cell such as A0:2|A1:6 into its non-empty entries."""
    return [part for each in (cell or "").split("|") if (part := each.strip(" ")) not in NO_SEMANTICS]


@lru_cache(maxsize=1024)
def roles_in(cell: str) -> list[str]:
    return [label for label in dict.fromkeys(entries(cell)) if is_role(label)]


def token_on_cycle(heads: list[int]) -> int | None:
    """Return a token that is its own ancestor, or None if the heads have no cycle."""
    visitor = [-1] + [0] * len(heads)
    for start in range(1, len(heads) + 1):
        token = start
        while not visitor[token]:
            visitor[token] = start
            token = heads[token - 1]
        if visitor[token] == start:
            return token
    return None
