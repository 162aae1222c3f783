"""Small corpora with spans, for the tests of span scores and span errors."""

from strategies import UP2_COLUMNS, saved, tabbed

import srldb
from srldb.corpus.sentence import Argument, Predicate

# FORM HEAD DEPREL of "The old man gave Ann a red key today".
WORDS = "The 3 det, old 3 amod, man 4 nsubj, gave 0 root, Ann 4 iobj, a 8 det, red 8 amod, key 4 obj, today 4 obl"
GOLD = "A0:1-3 A2:5-5 A1:6-8 AM-TMP:9-9"
# One correct phrase, and an error of each kind but `spurious`.
SYSTEM = "A0:2-3 A3:5-5 A1:6-8"


def proposition(spans, token=4, sense="give.01"):
    """A predicate with arguments such as A0:1-3, each headed by its last token, or A0:3 for a head without a span."""
    arguments = []
    for entry in spans.split():
        label, _, place = entry.partition(":")
        ends = tuple(map(int, place.split("-")))
        arguments.append(Argument(ends[-1], label, span=ends if len(ends) == 2 else None))
    return Predicate(token, sense, arguments)


def sentences(*sides):
    """A sentence of WORDS for each item: a list of predicates, or the arguments of "gave"."""
    words = enumerate(map(str.split, WORDS.split(", ")), 1)
    rows = [f"{at} {form} {form} X X _ {head} {deprel} _ _ _ _ _" for at, (form, head, deprel) in words]
    (empty,) = srldb.read(saved(f"# global.columns = {UP2_COLUMNS}\n" + tabbed(*rows), "words.conllup"))
    return [empty.with_predicates([proposition(each)] if isinstance(each, str) else each) for each in sides]


def up2(path, *sides):
    srldb.write(sentences(*sides), path, format="up2-merged")
    return path


def bracketed(path, *sides, layout="conll05"):
    """A file without trees, for the same items as `sentences`: conll2012, conll05, or its `props` without words."""
    lines = []
    for number, side in enumerate(sides):
        predicates = [proposition(side)] if isinstance(side, str) else side
        senses = {each.token: each.sense or "Y" for each in predicates}
        for token, form in enumerate((word.split()[0] for word in WORDS.split(", ")), 1):
            sense = senses.get(token, "-")
            lemma = sense.partition(".")[0]
            start = {"props": lemma, "conll05": f"{form} {lemma}"}
            start["conll2012"] = f"story {number} {token - 1} {form} X * {lemma} {sense}"
            lines.append(" ".join([start[layout], *(_bracket(each, token) for each in predicates)]))
        lines.append("")
    return saved("\n".join(lines), path)


def _bracket(predicate, token):
    spans = [(each.label, *each.span) for each in predicate.arguments]
    if not any(first <= predicate.token <= last for _, first, last in spans):
        spans.append(("V", predicate.token, predicate.token))
    opening = "".join(f"({label}" for label, first, _ in spans if first == token)
    return f"{opening}*{')' * sum(last == token for *_, last in spans)}"
