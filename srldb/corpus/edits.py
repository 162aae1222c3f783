"""Validation of sentences that a program may have built or edited, with `dataclasses.replace` or in place.

Each public function that takes sentences passes them through `checked`. After that, a sentence has a `source` only if
those lines still match its fields.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import index

from .._util.errors import SrldbError
from .._util.plurals import count_of
from .rules import MAX_TOKENS, NO_SEMANTICS, NO_SENSE, NODE_ID, TOO_LONG, holds_spans, roles_in, token_on_cycle
from .sentence import Argument, AsRead, Layer, Predicate, Reading, Remark, Sentence
from .spans import Tree
from .surface import Surface


def snapshot(sentence: Sentence, reading: Reading = "usual", remarks: Sequence[Remark] = ()) -> AsRead:
    """Return an immutable copy of the sentence's fields, for detecting later edits.

    Data that a store keeps separately from the source lines, such as a parser's layer, is left out, since it does not
    affect those lines.
    """
    has_separate_layer = sentence.parser and sentence.layout != "conll09"
    predicted = () if has_separate_layer or not any(map(any, sentence.predicted)) else sentence.predicted
    columns = (sentence.forms, *sentence.gold, *predicted, sentence.deps, sentence.misc)
    nodes = [(node.after, *node.cells) for node in sentence.nodes]
    has_spans = holds_spans(sentence.layout)
    predicates = [
        (token, sense, [(a.head, a.label, a.span if has_spans or a.probability is None else None) for a in arguments])
        for token, sense, arguments, _ in sentence.predicates
    ]
    syntax = sentence.layout, list(map(tuple, columns)), nodes
    semantics = sentence.source, sentence.annotated, predicates, dict(sentence.extents)
    return AsRead(syntax, tuple(sentence.comments), semantics, reading, remarks)


def with_snapshot(sentence: Sentence) -> Sentence:
    """Return a sentence that was read, and then given data that its lines do not hold, as one that is not edited."""
    assert sentence.as_read
    return replace(sentence, as_read=snapshot(sentence, sentence.as_read.reading, sentence.as_read.remarks))


def checked(sentence: Sentence, *, allow_cycles: bool = False) -> Sentence:
    """Validate a sentence, and return it with its predicates sorted and its arguments' texts and offsets recomputed."""
    if not isinstance(sentence, Sentence):
        raise SrldbError(
            f"Give sentences, as from `srldb.read`, not {type(sentence).__name__}. To label strings, use `label_text` "
            "or `label_texts`, and for lists of words, `label_tokens`."
        )
    is_edited = not sentence.as_read or snapshot(sentence)[:3] != sentence.as_read[:3]
    if is_edited and sentence.source is not None:
        sentence = replace(sentence, source=None)
    has_phrases = any(each.text is not None or each.probability for p in sentence.predicates for each in p.arguments)
    if not (is_edited or has_phrases or sentence.parser) or (sentence.fault and not sentence.predicates):
        return sentence
    try:
        _check_syntax(sentence, allow_cycles)
        predicates = _predicates(sentence)
        extents = _extents(sentence, predicates)
    except ValueError as error:
        raise SrldbError(f"{sentence.place}: {error}") from None
    if has_phrases and not allow_cycles:
        surface = Surface.of(sentence)
        predicates = [
            each._replace(arguments=[_with_current_phrase(sentence, surface, each, a) for a in each.arguments])
            for each in predicates
        ]
    return replace(sentence, predicates=predicates, extents=extents)


def _check_syntax(sentence: Sentence, allow_cycles: bool) -> None:
    length = len(sentence)
    if not 0 < length <= MAX_TOKENS:
        raise ValueError(TOO_LONG if length else "the sentence has no tokens.")
    columns: dict[str, Sequence[object]] = {"deps": sentence.deps, "misc": sentence.misc}
    for name, layer in (("gold", sentence.gold), ("predicted", sentence.predicted)):
        columns |= {f"{name}.{column}": cells for column, cells in layer._asdict().items()}
    for name, cells in columns.items():
        if len(cells) != length:
            raise ValueError(f"{name} has {count_of(len(cells), 'value')} for {count_of(length, 'token')}.")
    _check_tree(sentence.gold, "gold.head", allow_cycles)
    _check_tree(sentence.predicted, "predicted.head", allow_cycles)
    for node in sentence.nodes:
        if not (0 <= node.after <= length and len(node.cells) == 10 and NODE_ID.fullmatch(node.cells[0])):
            raise ValueError("a node must stand within the sentence, and have ten cells with an ID like 3-4 or 3.1.")


def _check_tree(layer: Layer, name: str, allow_cycles: bool) -> None:
    if any(head is not None for head in layer.head):
        heads = [_position(head, len(layer.head), name, lowest=0) for head in layer.head]
        if not allow_cycles and (token := token_on_cycle(heads)):
            raise ValueError(f"{name} makes a cycle: token {token} is its own ancestor.")


def _position(value: object, length: int, name: str, lowest: int = 1) -> int:
    try:
        position = index(value)  # type: ignore[arg-type]
    except TypeError:
        raise ValueError(f"{name} must be a token's number, not {value!r}.") from None
    if not lowest <= position <= length:
        raise ValueError(f"{name} is {position}, which is outside the sentence: its tokens count from 1 to {length}.")
    return position


def _span(span: tuple[int, int], length: int) -> tuple[int, int]:
    first, last = (_position(edge, length, "an end of a span") for edge in span)
    if first > last:
        raise ValueError(f"the span {first}-{last} ends before it begins.")
    return first, last


def _extents(sentence: Sentence, predicates: Sequence[Predicate]) -> dict[int, tuple[int, int]]:
    """Validate the extents, and return those that belong to a predicate and differ from its token."""
    spans = {each.token: _span(sentence.extent(each), len(sentence)) for each in predicates}
    return {token: span for token, span in spans.items() if span != (token, token)}


def _predicates(sentence: Sentence) -> list[Predicate]:
    by_token: dict[int, Predicate] = {}
    for token, sense, arguments, probability in sentence.predicates:
        token = _position(token, len(sentence), "a predicate's token")
        if token in by_token:
            raise ValueError(f"token {token} has two predicates, and can have only one.")
        distinct: dict[tuple[int, str], Argument] = {}
        for argument in _arguments(arguments, len(sentence)):
            distinct.setdefault((argument.head, argument.label), argument)
        by_token[token] = Predicate(token, None if sense in NO_SENSE else sense, list(distinct.values()), probability)
    return [by_token[token] for token in sorted(by_token)]


def _arguments(arguments: Sequence[Argument], length: int) -> Iterator[Argument]:
    """Validate the arguments and yield them, splitting a composite label into one argument for each part."""
    for argument in arguments:
        head = _position(argument.head, length, "an argument's head")
        span = _span(argument.span, length) if argument.span else None
        if not argument.label or argument.label.strip() in NO_SEMANTICS:
            raise ValueError(f"the argument at token {head} has no label.")
        for label in roles_in(argument.label):
            yield Argument(head, label, argument.probability, span, *argument[4:])


def _with_current_phrase(sentence: Sentence, surface: Surface, predicate: Predicate, argument: Argument) -> Argument:
    """Return the argument with its text and offsets recomputed from its span.

    If an edit only moved the head out of a span that a model predicted, the span is first recomputed from the new head.
    """
    span = argument.span
    if not span:
        return argument._replace(text=None, start=None, end=None)
    is_outside = not span[0] <= argument.head <= span[1]
    if is_outside and argument.probability is not None and surface.phrase(*span)[0] == argument.text:
        span = Tree.of(sentence, sentence.default_layer).spans(predicate)[argument.head]
    return Argument(*argument[:3], span, *surface.phrase(*span), argument.description)
