"""Reading srldb's JSON Lines, which hold words and labels but no syntax. records.py writes them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, NamedTuple

from .._util.errors import FormatError
from .._util.plurals import count_of
from ..corpus.provenance import UNLABELLED
from ..corpus.rules import MAX_TOKENS, NO_SENSE, TOO_LONG, roles_in
from ..corpus.sentence import Argument, Layer, Node, Origin, Predicate, Sentence, text_comments
from ..corpus.surface import Surface
from .blocks import UNDECODED, Block, not_in
from .conllu import read_syntax, syntax_columns
from .layout import Column, Layout, blank_from
from .table import Table

Record = dict[str, Any]
Span = tuple[int, int]

_NOT_IN_A_TEXT = re.compile(r"[\x00\ud800-\udfff]")
_NOT_IN_A_CELL = re.compile(r"[\t\r\n\x00\ud800-\udfff]")


class Phrase(NamedTuple):
    """An argument as a file gives it, with a head, a span or both."""

    label: str
    head: int | None
    span: Span | None
    probability: float | None = None
    description: str | None = None


class Proposition(NamedTuple):
    token: int
    sense: str | None
    extent: Span
    phrases: Sequence[Phrase]
    probability: float | None = None


def blocks_of_lines(lines: Iterable[str], file: str, encoding: str) -> Iterator[Block]:
    """Yield a block for each record. A line of `parse --lines` has any number of them."""
    for number, raw in enumerate(lines, 1):
        line, origin = raw.lstrip("\ufeff").strip(), Origin(file, number)
        try:
            records = _records(line, encoding) if line else []
        except ValueError as error:
            yield block_of(replace(_of_words(["_"]), origin=origin, fault=FormatError(file, number, str(error))))
            continue
        for record in records:
            yield block_of(_sentence_or_placeholder(record, origin))


def block_of(sentence: Sentence) -> Block:
    assert sentence.origin
    return Block(sentence.origin.file, numbers=[sentence.origin.line] * len(sentence), sentence=sentence)


def _records(line: str, encoding: str) -> list[Record]:
    if UNDECODED.search(line):
        raise ValueError(not_in(encoding, line))
    try:
        value = json.loads(line)
    except json.JSONDecodeError as error:
        cause = f"this is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})."
        raise ValueError(f"{cause} Each line must be one whole JSON object.") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply.") from None
    if not isinstance(value, dict):
        raise ValueError("each line must be one JSON object.")
    return _objects(value, "sentences") if "sentences" in value and "tokens" not in value else [value]


def _sentence_or_placeholder(record: Record, origin: Origin) -> Sentence:
    sentence = _of_words(["_"])
    try:
        sentence = unlabelled(record)
        sentence = labelled(sentence, record)
    except ValueError as error:
        sentence = replace(sentence, fault=FormatError(origin.file, origin.line, str(error)))
    return replace(sentence, origin=origin)


def _of_words(words: Sequence[str]) -> Sentence:
    length = len(words)
    layers, cells = (Layer.empty(length), Layer.empty(length)), ([None] * length, [None] * length)
    return Sentence(list(words), *layers, [], *cells, layout="jsonl", unannotated=True)


def unlabelled(record: Record) -> Sentence:
    """Return the sentence of a record, without its predicates. Raise ValueError if the record is faulty."""
    words = record.get("tokens")
    if words is None:
        raise ValueError("the JSON object has no 'tokens'. To label a field with raw text, use `parse --text-field`.")
    if not (words and isinstance(words, list) and all(word and isinstance(word, str) for word in words)):
        raise ValueError("""'tokens' must be a list of words, such as ["Dogs", "bark"], none of them empty.""")
    if len(words) > MAX_TOKENS:
        raise ValueError(TOO_LONG)
    if bad := _NOT_IN_A_CELL.search("".join(words)):
        raise ValueError(f"a token contains {bad[0]!r}, which a word may not.")
    nodes = [_node(each, len(words)) for each in _objects(record, "multiword_tokens")]
    return replace(_of_words(words), nodes=nodes, comments=_comments(record), uid=_name(record, "uid"))


def _node(record: Record, length: int) -> Node:
    span, text = _span(record, length), _string(record, "text")
    if not (span and text):
        raise ValueError("each of 'multiword_tokens' must have a 'span' and a 'text'.")
    return Node(span[0] - 1, ["{}-{}".format(*span), text, *["_"] * 8])


def _comments(record: Record) -> list[str]:
    """Return the comments that hold the sentence's id, its text and its place in a document."""
    document, text, start = _name(record, "document"), _string(record, "text", _NOT_IN_A_TEXT), record.get("start") or 0
    if type(start) is not int or not 0 <= start < 10**15:
        raise _wrong("start", "a character offset", start)
    values = {"document": document, "start_char": start if document else start or None}
    values["sent_id"] = _name(record, "sent_id")
    comments = [f"# {key} = {value}" for key, value in values.items() if value is not None]
    return comments + (text_comments(text) if text else [])


def labelled(sentence: Sentence, record: Record) -> Sentence:
    """Return the sentence with the predicates of a record. Raise ValueError if they are faulty."""
    _refuse_misspelt(record, "predicates")
    propositions = []
    for number, each in enumerate(_objects(record, "predicates"), 1):
        try:
            propositions.append(_proposition(each, sentence))
        except ValueError as error:
            raise ValueError(f"in predicate {number}, {error}") from None
    if not propositions and (record.get("predicates") is None or "error" in record or is_unlabelled(record)):
        return sentence
    return with_propositions(sentence, propositions)


def is_unlabelled(record: Record) -> bool:
    return record.get("provenance") == UNLABELLED


def _proposition(record: Record, sentence: Sentence) -> Proposition:
    _refuse_misspelt(record, "sense", "arguments")
    length = len(sentence)
    token = _position(record.get("index"), "index", length)
    extent = _span(record, length) or (token, token)
    # Where only `index` was edited, `span` and `text` are still those of the earlier token.
    if not extent[0] <= token <= extent[1] and record.get("text") != Surface.of(sentence).phrase(token, token)[0]:
        extent = token, token
    phrases = [phrase for each in _objects(record, "arguments") for phrase in _phrases(each, length)]
    return Proposition(token, _string(record, "sense"), extent, phrases, _probability(record))


def _phrases(record: Record, length: int) -> list[Phrase]:
    _refuse_misspelt(record, "head", "span")
    label, span, others = _string(record, "label"), _span(record, length), record.get("other_heads") or []
    if not label:
        raise ValueError("an argument has no 'label'.")
    if not isinstance(others, list):
        raise _wrong("other_heads", "a list of positions", others)
    head = None if record.get("head") is None else _position(record["head"], "head", length)
    if not (head or span):
        raise ValueError(f"the argument {label[:40]} needs a 'head' or a 'span'.")
    heads = [head, *(_position(each, "other_heads", length) for each in others if head)]
    probability = _probability(record)
    if head and span and not span[0] <= head <= span[1]:  # edited, so `checked` must not take it for a model's span
        probability = None
    return [Phrase(label, each, span, probability, _string(record, "description")) for each in heads]


def with_propositions(sentence: Sentence, propositions: Sequence[Proposition]) -> Sentence:
    """Return the sentence with these labels. Raise ValueError if they contradict each other."""
    predicates: dict[int, Predicate] = {}
    extents, headless = {}, set[tuple[int, int, str]]()
    for token, sense, extent, phrases, probability in sorted(propositions, key=lambda each: each.token):
        if token in predicates:
            raise ValueError(f"token {token} ('{sentence.forms[token - 1][:40]}') is given as a predicate twice.")
        extent = next((each.span for each in phrases if each.label == "V" and each.span), extent)
        if extent != (token, token):
            extents[token] = extent
        placed = _with_heads([each for each in phrases if each.label != "V"])
        headless.update((token, head, label) for (head, label), each in placed.items() if not each.head)
        arguments = [
            Argument(*key, each.probability, each.span, description=each.description) for key, each in placed.items()
        ]
        sense = (sense or "").strip()
        predicates[token] = Predicate(token, None if sense in NO_SENSE else sense, arguments, probability)
    return replace(
        sentence.with_predicates(list(predicates.values())),
        extents=extents,
        headless=frozenset(headless),
        learnt_spans=any(a.span and a.probability is not None for p in predicates.values() for a in p.arguments),
    )


def _with_heads(phrases: Sequence[Phrase]) -> dict[tuple[int, str], Phrase]:
    """Key the phrases by head and label. One without a head takes its first token that is free for that label."""
    placed: dict[tuple[int, str], Phrase] = {}
    taken = {(each.head, label) for each in phrases for label in roles_in(each.label)}
    for phrase in dict.fromkeys(phrases):
        if not roles_in(phrase.label):
            raise ValueError(f"'{phrase.label[:40]}' is not a label.")
        for label in roles_in(phrase.label):
            first, last = phrase.span or (0, 0)
            free = (at for at in range(first, last + 1) if (at, label) not in taken)
            head = phrase.head or next(free, first)
            taken.add((head, label))
            if placed.setdefault((head, label), phrase).span != phrase.span:
                raise ValueError(f"a predicate has two {label[:40]} arguments on token {head}, with different spans.")
    return placed


def _refuse_misspelt(record: Record, *keys: str) -> None:
    """Refuse a key that looks like a missing one, whose labels would otherwise be lost. Other keys are ignored."""
    for key in keys:
        if key not in record and (close := [each for each in record if _resembles(each, key)]):
            raise ValueError(f"there is a key '{close[0][:40]}', but no '{key}'. Rename it.")


def _resembles(name: str, key: str) -> bool:
    return name[:1].lower() == key[0] and bool(get_close_matches(name.lower(), [key]))


def _wrong(key: str, expected: str, value: object) -> ValueError:
    return ValueError(f"'{key}' must be {expected}, not {json.dumps(value)[:40]}.")


def _objects(record: Record, key: str) -> list[Record]:
    value = [] if record.get(key) is None else record[key]
    if not (isinstance(value, list) and all(isinstance(each, dict) for each in value)):
        raise _wrong(key, "a list of objects", value)
    return value


def _string(record: Record, key: str, forbidden: re.Pattern[str] = _NOT_IN_A_CELL) -> str | None:
    value = record.get(key)
    if value is not None and not isinstance(value, str):
        raise _wrong(key, "a string", value)
    if value and (bad := forbidden.search(value)):
        raise ValueError(f"'{key}' contains {bad[0]!r}, which it may not.")
    return value if value and not value.isspace() else None


def _name(record: Record, key: str) -> str | None:
    return str(record[key]) if type(record.get(key)) is int else _string(record, key)


def _position(value: object, key: str, length: int) -> int:
    if isinstance(value, float) and value.is_integer():  # as a data frame writes a column that has gaps
        value = int(value)
    if type(value) is not int or not 1 <= value <= length:
        raise _wrong(key, f"a position among the {count_of(length, 'token')}, counted from 1", value)
    return value


def _span(record: Record, length: int) -> Span | None:
    if (value := record.get("span")) in (None, []):
        return None
    if not (isinstance(value, list) and len(value) == 2):
        raise _wrong("span", "the first and the last token, such as [2, 4]", value)
    first, last = (_position(each, "span", length) for each in value)
    if first > last:
        raise ValueError(f"the span {first}-{last} ends before it begins.")
    return first, last


def _probability(record: Record) -> float | None:
    if (value := record.get("probability")) is None:
        return None
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise _wrong("probability", "a number from 0 to 1", value)
    return float(value)


# A store keeps each sentence as lines of columns. These are CoNLL-U's ten, for any syntax that a model adds, and
# then each predicate's labels as JSON. They are never written to a file.


def _read_stored(block: Block, marks_only: bool) -> Sentence:
    table, predicates, extents = Table(block, 11), [], {}
    for token, cell in enumerate(table.cells(10), 1):
        if cell:
            sense, extent, arguments = json.loads(cell)
            spanned = [Argument(head, label, span=span and tuple(span)) for head, label, span in arguments]
            predicates.append(Predicate(token, sense, spanned))
            if extent:
                extents[token] = extent[0], extent[1]
    return replace(read_syntax(table, predicates), extents=extents)


def _write_stored(sentence: Sentence) -> list[Column]:
    labels = ["_"] * len(sentence)
    for token, sense, arguments, _ in sentence.predicates:
        values = sense, sentence.extents.get(token), [(each.head, each.label, each.span) for each in arguments]
        labels[token - 1] = json.dumps(values, separators=(",", ":"))
    if sentence.parser:  # its layer is kept beside the lines, where it would be read back as gold
        sentence = replace(sentence, predicted=Layer.empty(len(sentence)))
    return [*syntax_columns(sentence), labels]


JSONL = Layout("jsonl", "jsonl", _read_stored, _write_stored, blank_from(10))
