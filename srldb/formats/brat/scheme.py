"""How sentences and their labels are represented in brat.

An argument's label is the type of its text span, and not its role in the event. brat takes the digits at the end of a
role for a count, so to it the roles ARG0 and ARG1 would be the same.
"""

import re
from collections.abc import Iterable

from ..labels import spelt

EVENT = "Predicate"
ROLE = "Argument"
EXTENT = "V"  # the type of the span that a predicate covers, if that is more than its token
NOTE = "AnnotatorNotes"  # a predicate's note is its sense
REMARK = " #"  # in a note, this ends the sense
SENTENCES = ".jsonl"  # the suffix of the file that has a document's ids, texts and exact words

# brat's server counts a character beyond U+FFFF once, and its page twice. The others would be dropped or end a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\U00010000-\U0010ffff]")
_NOT_IN_A_TYPE = re.compile(rf"[^A-Za-z0-9_-]|_(?=x[0-9a-f]+)|^(?:-|(?={EVENT}$|{ROLE}$).)")
_ESCAPE = re.compile(r"_x([0-9a-f]{1,5}|10[0-9a-f]{4})_")
_MODIFIERS = "ADJ ADV CAU COM DIR DIS EXT GOL LOC LVB MNR MOD NEG PRD PRP REC TMP"
_PROPBANK = [*(f"ARG{number}" for number in range(6)), *(f"ARGM-{name}" for name in _MODIFIERS.split())]
_COLOURS = {"ARG0": "#a6cee3", "ARG1": "#fdd98a", "ARG2": "#d9b3e6"}


def shown(word: str) -> str:
    """Return a word as the .txt file has it."""
    return _UNSAFE.sub("\ufffd", re.sub(r"\s", "_", word))


def type_of(label: str) -> str:
    """Return a label as the name of a type, which may have only ASCII letters, digits, _ and -."""
    return _NOT_IN_A_TYPE.sub(lambda match: f"_x{ord(match[0]):x}_", label)


def label_of(name: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), name)


def configuration(used: Iterable[str]) -> dict[str, str]:
    """Return brat's configuration files. They offer the labels in use, and PropBank's if the corpus follows it."""
    labels = set(used)
    for spelling, other in (("long", "short"), ("short", "long")):
        if not labels or any(spelt(each, other) != each for each in labels):
            labels.update(spelt(each, spelling) for each in _PROPBANK)
            break
    types = {type_of(label): label for label in [*sorted(labels), EXTENT]}
    names = [f"{name} | {label.replace('|', '/')}" for name, label in types.items() if name != label]
    colours = [f"{name}\tbgColor:{_COLOURS[role]}" for name in types if (role := spelt(name, "long")) in _COLOURS]
    files = {
        "annotation.conf": [
            *("[entities]", *types),
            *("[relations]", "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"),
            *("[events]", f"{EVENT}\t{ROLE}*:<ENTITY>"),
            "[attributes]",
        ],
        "visual.conf": [
            *("[labels]", f"{EVENT} | {EVENT} | Pred", f"{ROLE} | {ROLE} | Arg", *names),
            *("[drawing]", "SPAN_DEFAULT\tfgColor:black, bgColor:#e0e0e0, borderColor:darken"),
            *("ARC_DEFAULT\tcolor:black, arrowHead:triangle-5", f"{EVENT}\tbgColor:#b2df8a", *colours),
        ],
        "tools.conf": ["[options]", "Tokens\ttokenizer:whitespace", "Sentences\tsplitter:newline"],
    }
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}
