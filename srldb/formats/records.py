"""Machine-readable output: a JSON object for each sentence or input, or a table row for each argument."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from .._util.errors import SrldbError
from .._util.lists import is_list
from ..corpus.edits import checked
from ..corpus.provenance import UNLABELLED
from ..corpus.sentence import Argument, Predicate, Sentence
from ..corpus.spans import with_phrases
from ..corpus.surface import Surface, multiword_ranges

_TEXT, _INT, _BIG, _FLOAT = pa.string(), pa.int32(), pa.int64(), pa.float64()
# The columns of the `phrases` view, except for the corpus.
ROWS = pa.schema(
    {"document": _TEXT, "sentence": _BIG, "predicate": _INT, "pred_form": _TEXT, "lemma": _TEXT, "sense": _TEXT}
    | {"sense_probability": _FLOAT, "argument": _INT, "label": _TEXT, "probability": _FLOAT}
    | {"span_first": _INT, "span_last": _INT, "text": _TEXT, "start_char": _BIG, "end_char": _BIG}
    | {"span_source": _TEXT}
)
_JSON = json.JSONEncoder(ensure_ascii=False, check_circular=False)
# JSON allows these in a string, but many readers would take them for the end of the line.
_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


def as_record(sentence: Sentence) -> dict[str, Any]:
    sentence, surface = with_phrases(sentence), Surface.of(sentence)
    record: dict[str, Any] = {
        "document": sentence.document,
        "sent_id": sentence.sent_id,
        "text": surface.text,
        "start": surface.start,
        "end": surface.start + len(surface.text),
        "tokens": list(sentence.forms),
        "predicates": [_predicate(sentence, each, surface) for each in sentence.predicates],
    }
    provenance = sentence.provenance if sentence.from_store else None
    if sentence.forms and not (sentence.annotated or sentence.fault):  # an empty list of predicates would not tell
        provenance = UNLABELLED
    optional = {"multiword_tokens": _multiword_tokens(sentence), "uid": sentence.uid, "provenance": provenance}
    record |= {key: value for key, value in optional.items() if value}
    # A sentence with no words has a fault, since no corpus can hold it, but its record lacks nothing.
    return record | {"error": sentence.fault.cause} if sentence.fault and sentence.forms else record


def _multiword_tokens(sentence: Sentence) -> list[dict[str, Any]]:
    """Return the written words that stand for several tokens, without which the tokens would not match the text."""
    ranges = multiword_ranges(sentence.nodes, len(sentence)).items()
    return [{"span": [first, last], "text": text} for first, (last, text) in ranges]


def _predicate(sentence: Sentence, predicate: Predicate, surface: Surface) -> dict[str, Any]:
    text, start, end = surface.phrase(predicate.token, predicate.token)
    return {
        "index": predicate.token,
        "sense": predicate.sense,
        "span": list(sentence.extent(predicate)),
        "text": text,
        "start": start,
        "end": end,
        "probability": _rounded(predicate.probability),
        "arguments": _arguments(predicate),
        "tags": sentence.tags(predicate),
    }


def _arguments(predicate: Predicate) -> list[dict[str, Any]]:
    """Return a record for each phrase. Where several heads share one, the later heads are its `other_heads`."""
    records: dict[object, dict[str, Any]] = {}
    for each in predicate.arguments:
        if record := records.get((each.label, each.span)):
            record.setdefault("other_heads", []).append(each.head)
        else:
            records[each.label, each.span] = _argument(each)
    return list(records.values())


def _argument(argument: Argument) -> dict[str, Any]:
    return {
        "label": argument.label,
        "head": argument.head,
        "span": list(argument.span or ()),
        "text": argument.text,
        "start": argument.start,
        "end": argument.end,
        "probability": _rounded(argument.probability),
        "description": argument.description,
    }


def _rounded(probability: float | None) -> float | None:
    return None if probability is None else round(probability, 6)


def json_line(sentence: Sentence) -> str:
    return _escaped(_JSON.encode(as_record(sentence)))


def input_lines(inputs: Mapping[int, str], sentences: Iterable[Sentence]) -> list[str]:
    """Return a line of JSON for each input. `inputs` has the JSON of each, by the line of its sentences' `origin`."""
    results: dict[int, dict[str, Any]] = {line: {"sentences": []} for line in inputs}
    for sentence in sentences:
        assert sentence.origin
        if sentence.fault and not sentence.forms:
            results[sentence.origin.line]["error"] = sentence.fault.cause
        else:
            results[sentence.origin.line]["sentences"].append(as_record(sentence))
    return [_escaped(f'{{"input": {inputs[line]}, {_JSON.encode(result)[1:]}') for line, result in results.items()]


def _escaped(line: str) -> str:
    """Escape what looks like a line break, and the undecodable bytes of faulty input."""
    for character, escape in _BREAKS.items():
        line = line.replace(character, escape)
    return line.encode(errors="backslashreplace").decode()


def as_rows(sentences: Iterable[Sentence]) -> pa.Table:
    """Return a table with a row for each argument, and one for each predicate that has no arguments.

    Sentences are numbered from 1.
    """
    rows = []
    for number, sentence in enumerate(sentences, 1):
        document = sentence.document or (sentence.origin.file if sentence.origin else None)
        lemmas = sentence.layer(sentence.default_layer).lemma
        for given, predicate in zip(sentence.predicates, with_phrases(sentence).predicates, strict=True):
            token, sense, arguments, probability = predicate
            shared = document, number, token, sentence.forms[token - 1], lemmas[token - 1], sense, probability
            argument_cells = [
                (*each[:3], *(each.span or ()), each.text, each.start, each.end, source)
                for each, source in zip(arguments, map(sentence.span_source, given.arguments), strict=True)
            ]
            rows += [(*shared, *each) for each in argument_cells or [(None,) * 9]]
    return from_rows(rows, ROWS)


def to_arrow(sentences: Iterable[Sentence] | Iterable[Sequence[Sentence]]) -> pa.Table:
    """Return the table that the parquet format holds: a row for each argument, and for each predicate without any.

    Given a list of sentences for each input, as `Model.label_texts` returns, the table begins with the column `input`.
    Inputs and sentences are numbered from 1, and the sentences through all inputs.
    """
    if not is_list(sentences):
        raise SrldbError(f"Give a list of sentences, not {type(sentences).__name__}.")
    items: list[Any] = list(sentences)
    flat, inputs = [], [0]  # `inputs` is indexed by the sentence's number
    for number, item in enumerate(items, 1):
        for sentence in item if is_list(item) else [item]:
            if not isinstance(sentence, Sentence):
                raise SrldbError(f"Item {number} must be a sentence or a list of them, not {type(sentence).__name__}.")
            flat.append(checked(sentence))
            inputs.append(number)
    table = as_rows(flat)
    if any(map(is_list, items)):
        return table.add_column(0, "input", pa.array(inputs, _BIG).take(table["sentence"]))
    return table


def from_rows(rows: list[Any], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))
