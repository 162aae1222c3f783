"""Bracket columns, which conll2012 and conll05 share: one for each predicate, with cells like (ARG0*, * and *)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import mode

from .._util.plurals import count_of
from ..corpus.heads import headed
from ..corpus.rules import MASK, MAX_TOKENS, NO_SEMANTICS, NO_SENSE, TOO_LONG, roles_in
from ..corpus.sentence import Argument, Layer, Predicate, Sentence
from .blocks import Block
from .bracket_rows import BRACKET
from .conllu_plus import read_joined_syntax
from .layout import Column

Span = tuple[int, int]
_NOT_IN_A_LABEL = re.compile(r"[\s()*]")


def columns_of(block: Block, required: int) -> list[Column]:
    """Return the block's columns, checking that all rows have the same number of cells, and at least `required`."""
    if len(block.rows) > MAX_TOKENS:
        raise block.fault(0, TOO_LONG)
    usual = mode(map(len, block.rows))
    for at, row in enumerate(block.rows):
        if len(row) < required:
            raise block.fault(at, f"the row is cut off: it has {len(row)} of at least {required} columns.")
        if len(row) != usual:
            cause = f"this row has {count_of(len(row), 'column')} where another has {usual}."
            raise block.fault(at, f"{cause} A cell cannot be empty, or have a space unless tabs separate the cells.")
    return list(zip(*block.rows, strict=True))


def read_sentence(
    block: Block,
    words: Column,
    tags: Column | None,
    senses: Column,
    brackets: Sequence[Column],
    *,
    marks_only: bool,
) -> Sentence:
    """Build a sentence from its columns. If it is joined to a UD sentence, that gives the words and the syntax."""
    sentence = _syntax(block, words, tags)
    tokens = [token for token, sense in enumerate(senses, 1) if sense not in NO_SEMANTICS]
    columns = [_spans(block, column, number) for number, column in enumerate(brackets, 1)]
    for number, spans in enumerate(columns[len(tokens) :], len(tokens) + 1):
        for label, (first, _) in spans:
            cause = f"'{label[:40]}' is in bracket column {number}, which has no predicate"
            raise block.fault(first - 1, f"{cause}: the sentence has {len(tokens)}.")
    has_senses = not NO_SENSE.issuperset(senses)
    if len(columns) < len(tokens) and (any(columns) or (has_senses and not marks_only)):
        cause = f"the sentence has fewer bracket columns ({len(columns)}) than predicates ({len(tokens)})."
        raise block.fault(tokens[len(columns)] - 1, cause)
    predicates, extents = [], {}
    for token, spans in zip(tokens, [*columns, *[[]] * len(tokens)], strict=False):
        verbs = [span for label, span in spans if label == "V"]
        extent = next((span for span in verbs if span[0] <= token <= span[1]), verbs[0] if verbs else (token, token))
        if extent != (token, token):
            extents[token] = extent
        arguments = [
            Argument(span[0], role, span=span)
            for label, span in spans
            for role in roles_in("C-V" if label == "V" and span != extent else label)
        ]
        sense = senses[token - 1]
        predicates.append(Predicate(token, None if sense in NO_SENSE else sense, arguments))
    return replace(sentence, predicates=headed(predicates, sentence.gold), extents=extents, unannotated=False)


def _syntax(block: Block, words: Column, tags: Column | None) -> Sentence:
    if block.syntax:
        joined = read_joined_syntax(block.syntax)
        further = [line for line in block.comments if line not in joined.comments]
        return replace(joined, comments=[*joined.comments, *further])
    length = len(words)
    if set(words) == {MASK}:
        block.remark(0, "masked")
    gold = Layer.empty(length)
    if tags:
        gold = gold._replace(xpos=[None if tag in NO_SEMANTICS else tag for tag in tags])
    return Sentence(list(words), gold, Layer.empty(length), [], [None] * length, [None] * length, (), [*block.comments])


def _spans(block: Block, column: Column, number: int) -> list[tuple[str, Span]]:
    """Return the labelled spans of a bracket column, in order."""
    spans, label, first, where = [], "", 0, f"in bracket column {number}"
    for row, cell in enumerate(column):
        if cell == "*" or cell in NO_SEMANTICS:
            continue
        if not (match := BRACKET.fullmatch(cell)):
            raise block.fault(row, f"a cell {where} must be like (ARG0*, * or *), not '{cell[:40]}'.")
        for opened in match[1].split("(")[1:]:
            if label:
                cause = f"'({opened[:40]}' opens {where} before '({label[:40]}' of line {block.numbers[first]} closes."
                raise block.fault(row, f"{cause} The brackets of one predicate cannot overlap.")
            label, first = opened, row
        for closed in match[2].split(")")[:-1]:  # older files repeat the label, as in *A0)
            if not label or closed not in ("", label):
                raise block.fault(row, f"'{cell[:40]}' closes a bracket that is not open {where}.")
            spans.append((label, (first + 1, row + 1)))
            label = ""
    if label:
        raise block.fault(first, f"the bracket '({label[:40]}' {where} does not close.")
    return spans


def bracket_columns(sentence: Sentence) -> list[Column]:
    """Return a bracket column for each predicate. The spans must not overlap: see `without_overlaps`."""
    columns: list[Column] = []
    for predicate in sentence.predicates:
        labels = {sentence.extent(predicate): ["V"]}
        for argument in predicate.arguments:
            labels.setdefault(argument.span_or_head, []).append(argument.label)
        column = ["*"] * len(sentence)
        for (first, last), names in labels.items():
            column[first - 1] = f"({'|'.join(dict.fromkeys(names))}*"
            column[last - 1] += ")"
        columns.append(column)
    return columns


def without_overlaps(predicate: Predicate, extent: Span) -> Predicate:
    """Return the predicate with its spans cut so that they overlap neither its extent nor each other.

    Shorter spans are placed first. A span that meets one keeps its free stretch nearest to the head, if it has any.
    """
    taken, placed = set(range(extent[0], extent[1] + 1)), dict[Span, Span | None]()
    for argument in sorted(predicate.arguments, key=lambda each: each.span_or_head[1] - each.span_or_head[0]):
        span = argument.span_or_head
        if span not in placed:
            placed[span] = stretch = _free_stretch(set(range(span[0], span[1] + 1)) - taken, argument.head)
            taken.update(range(stretch[0], stretch[1] + 1) if stretch else ())
    arguments = [each._replace(span=free) for each in predicate.arguments if (free := placed[each.span_or_head])]
    return predicate._replace(arguments=arguments)


def _free_stretch(free: set[int], head: int) -> Span | None:
    if not free:
        return None
    first = last = min(free, key=lambda token: (abs(token - head), token))
    while first - 1 in free:
        first -= 1
    while last + 1 in free:
        last += 1
    return first, last


def spell(predicate: Predicate) -> Predicate:
    arguments = [each._replace(label=_NOT_IN_A_LABEL.sub("_", each.label)) for each in predicate.arguments]
    return predicate._replace(arguments=arguments)


def original_columns(sentence: Sentence, layout: str) -> list[Column]:
    """Return the columns that the sentence was read with, or none if its layout or its length has changed."""
    rows = sentence.declared.rows if sentence.declared and sentence.layout == layout else ()
    return list(zip(*rows, strict=True)) if len(rows) == len(sentence) else []


def words_and_tags(sentence: Sentence, words: Column | None, tags: Column | None) -> list[Column]:
    """Return the word and tag columns, given the original ones. Those are kept if the fields come from a UD file."""
    if words and tags and sentence.gold.has_tree:
        return [words, tags]
    layer = sentence.gold if tags else sentence.written_layer
    return [sentence.forms, [tag or "-" for tag in layer.pos]]


def split_sense(sense: str) -> tuple[str, str]:
    """Return the lemma and the number of a sense such as run.01. The number is empty if there is none."""
    lemma, _, number = sense.rpartition(".")
    return (lemma, number) if lemma and number else (sense, "")


def filled(cells: Mapping[int, str], length: int) -> Column:
    """Return a column with these cells, keyed by token, and - in the others."""
    return [cells.get(token, "-") for token in range(1, length + 1)]
