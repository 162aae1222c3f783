"""What differs between two versions of a sentence, by proposition."""

from collections.abc import Iterator
from typing import NamedTuple

from .sentence import Argument, Predicate, Sentence


class Change(NamedTuple):
    """One difference. `predicate` and `argument` are token positions, and `text` has the words that it concerns.

    | kind | before and after |
    |---|---|
    | `sentence_added`, `sentence_removed`, `words` | the sentence's text |
    | `syntax`, `comments` | nothing |
    | `predicate_added`, `predicate_removed`, `sense` | the sense |
    | `argument_added`, `argument_removed`, `label` | the label |
    | `span`, `extent` | the first and last token, as in 3-5 |
    | `head` | the head's position |
    | `provenance` | the provenance |
    """

    kind: str
    predicate: int | None = None
    argument: int | None = None
    before: str | None = None
    after: str | None = None
    text: str | None = None


def changes(before: Sentence, after: Sentence) -> list[Change]:
    """Return the differences in words, syntax, comments and labels."""
    old, new = " ".join(before.forms), " ".join(after.forms)
    found = []
    if list(before.forms) != list(after.forms):
        found.append(Change("words", before=old, after=new, text=new))
    elif _syntax(before) != _syntax(after):
        found.append(Change("syntax", text=new))
    if [each.rstrip() for each in before.comments] != [each.rstrip() for each in after.comments]:
        found.append(Change("comments", text=new))
    return found + label_changes(before, after)


def label_changes(before: Sentence, after: Sentence) -> list[Change]:
    """Return the differences in predicates, senses and arguments. Spans are compared where both sentences have one."""
    old, new = ({each.token: each for each in sentence.predicates} for sentence in (before, after))
    found: list[Change] = []
    for token in sorted(old.keys() | new.keys()):
        was, now = old.get(token), new.get(token)
        form = (after if now else before).forms[token - 1]
        if was and now:
            if was.sense != now.sense:
                found.append(Change("sense", token, None, was.sense, now.sense, form))
            if before.extent(was) != after.extent(now):
                found.append(Change("extent", token, None, _range(before.extent(was)), _range(after.extent(now)), form))
        elif now:
            found.append(Change("predicate_added", token, None, None, now.sense, form))
        elif was:
            found.append(Change("predicate_removed", token, None, was.sense, None, form))
        empty = Predicate(token, None)
        found += _argument_changes(before, was or empty, after, now or empty)
    return found


def _syntax(sentence: Sentence) -> list[object]:
    columns = (*sentence.gold, *sentence.predicted, sentence.deps, sentence.misc)
    return [*(list(column) for column in columns), [(node.after, *node.cells) for node in sentence.nodes]]


def _argument_changes(before: Sentence, was: Predicate, after: Sentence, now: Predicate) -> Iterator[Change]:
    pairs, removed, added = _paired(was, now)
    for old, new in pairs:
        text = _words(after, new)
        if old.label != new.label:
            yield Change("label", now.token, new.head, old.label, new.label, text)
        if old.span and new.span and tuple(old.span) != tuple(new.span):
            yield Change("span", now.token, new.head, _range(old.span), _range(new.span), text)
        elif old.head != new.head:
            yield Change("head", now.token, new.head, str(old.head), str(new.head), text)
    for old in removed:
        yield Change("argument_removed", was.token, old.head, old.label, None, _words(before, old))
    for new in added:
        yield Change("argument_added", now.token, new.head, None, new.label, _words(after, new))


def _paired(was: Predicate, now: Predicate) -> tuple[list[tuple[Argument, Argument]], list[Argument], list[Argument]]:
    """Pair the old arguments with the new ones, the closest matches first. Also return the unpaired ones of each."""
    tests = (
        lambda a, b: a.head == b.head and a.label == b.label,
        lambda a, b: a.head == b.head or (a.span is not None and a.span == b.span),
        lambda a, b: a.label == b.label and _overlap(a, b),
    )
    pairs, removed, added = [], list(was.arguments), list(now.arguments)
    for matches in tests:
        for old in list(removed):
            if new := next((each for each in added if matches(old, each)), None):  # type: ignore[no-untyped-call]
                pairs.append((old, new))
                removed.remove(old)
                added.remove(new)
    return sorted(pairs, key=lambda pair: pair[1].head), removed, added


def _overlap(one: Argument, other: Argument) -> bool:
    return one.span_or_head[0] <= other.span_or_head[1] and other.span_or_head[0] <= one.span_or_head[1]


def _words(sentence: Sentence, argument: Argument) -> str:
    first, last = argument.span_or_head
    return " ".join(sentence.forms[first - 1 : last])


def _range(span: tuple[int, int]) -> str:
    return f"{span[0]}-{span[1]}"
