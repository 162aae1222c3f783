"""The sentence data model, which every format is read into and written from."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

from .._util.errors import FormatError, UnknownNameError
from .rules import LABELS_ONLY, holds_spans, is_bracketed

LayerName = Literal["gold", "predicted"]
NO_LAYER = "none"  # in place of a layer's name: the model reads only the words
Cells = Sequence[str | None]
# How a sentence's lines are interpreted. `rows` is for up2 files whose positions count empty nodes (see numbering.py).
# `0.1` applies the rules of srldb 0.1: a corpus stored by that release keeps them, so that its runs and models still
# match it.
Reading = Literal["usual", "rows", "0.1"]

_SENT_ID = re.compile(r"#\s*sent_id(?:\s*=\s*|\s+)(.*\S)")
# The format, the release and the file come before the id.
_SOURCE_SENT_ID = re.compile(r"#\s*source_sent_id\s*=\s*(?:\S+\s+){0,3}(.*\S)")
_TEXT = re.compile(r"#\s*(?:text\s*=|sentence-text:)\s*(.*\S)")
_DOCUMENT = re.compile(r"# document = (.+)")
_START = re.compile(r"# start_char = ([0-9]{1,15})$")
_EXACT_TEXT = re.compile(r'# exact_text = ("(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u00[0-9a-f]{2})*")$')


def checked_layer(name: str) -> LayerName:
    if name not in ("gold", "predicted"):
        raise UnknownNameError.among("layer", name, get_args(LayerName))
    return "gold" if name == "gold" else "predicted"


def _comment(pattern: re.Pattern[str], comments: Sequence[str]) -> str | None:
    for comment in comments:
        if match := pattern.match(comment):
            return match[1]
    return None


def sent_id_in(comments: Sequence[str]) -> str | None:
    return _comment(_SENT_ID, comments)


def text_in(comments: Sequence[str], forms: Sequence[str]) -> str:
    if exact := _comment(_EXACT_TEXT, comments):
        return str(json.loads(exact))
    return _comment(_TEXT, comments) or " ".join(forms)


def document_in(comments: Sequence[str]) -> str | None:
    return _comment(_DOCUMENT, comments)


def start_in(comments: Sequence[str]) -> int:
    return int(_comment(_START, comments) or 0)


def source_sent_id_in(comments: Sequence[str]) -> str | None:
    """Return the sent_id of the treebank sentence that a CoNLL-U Plus sentence annotates."""
    return _comment(_SOURCE_SENT_ID, comments)


def excerpt_comments(document: str, start: int, text: str) -> list[str]:
    """Return comments that record a sentence's position in its document and its original white space.

    Comments are used because they can be kept in any format.
    """
    place = [f"# document = {document}", f"# start_char = {start}", f"# sent_id = {document}:{start}"]
    return [*place, *text_comments(text)]


def text_comments(text: str) -> list[str]:
    line = " ".join(text.split())
    exact = [] if line == text else [f"# exact_text = {json.dumps(text, ensure_ascii=False)}"]
    return [f"# text = {line}", *exact]


class Parser(NamedTuple):
    """The name and version of a spaCy pipeline."""

    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


class Layer(NamedTuple):
    """One morphological and syntactic analysis of a sentence, with a column per attribute. An empty cell is None."""

    lemma: Cells
    upos: Cells
    xpos: Cells
    feats: Cells
    head: Sequence[int | None]
    deprel: Cells

    @classmethod
    def empty(cls, length: int) -> "Layer":
        # Each column is a separate list, so that editing one does not change the others.
        return cls([None] * length, [None] * length, [None] * length, [None] * length, [None] * length, [None] * length)

    @property
    def pos(self) -> Cells:
        if None not in self.xpos or not any(self.upos):
            return self.xpos
        return [xpos or upos for xpos, upos in zip(self.xpos, self.upos, strict=True)]

    @property
    def has_tree(self) -> bool:
        return len(self.head) > 0 and self.head[0] is not None


class Argument(NamedTuple):
    """One label on one token. A composite label such as ACT|PAT is two arguments."""

    head: int
    label: str
    probability: float | None = None
    span: tuple[int, int] | None = None  # its first and last token
    text: str | None = None  # its phrase, which is the document's text[start:end]
    start: int | None = None
    end: int | None = None
    description: str | None = None  # the role's description in the model's lexicon

    @property
    def has_gold_span(self) -> bool:
        """Whether it has a span that does not come from a model."""
        return self.span is not None and self.probability is None

    @property
    def span_or_head(self) -> tuple[int, int]:
        return self.span or (self.head, self.head)


class Predicate(NamedTuple):
    """A predicate at a token position, counted from 1. Its sense is None if the token is only marked as a predicate."""

    token: int
    sense: str | None
    arguments: Sequence[Argument] = ()
    probability: float | None = None

    def labels_by_head(self) -> dict[int, list[str]]:
        labels: dict[int, list[str]] = {}
        for argument in self.arguments:
            labels.setdefault(argument.head, []).append(argument.label)
        return labels


class Node(NamedTuple):
    """A multiword range or an empty node: its ten CoNLL-U cells, and how many tokens precede it."""

    after: int
    cells: Sequence[str]


class Declared(NamedTuple):
    """A sentence's original columns and rows in a bracket file, or in a file with `# global.columns`.

    They are kept so that labelled output has the same column order, and the cells that no field holds.
    """

    line: str
    columns: Sequence[str]
    comments: Sequence[str]
    rows: Sequence[Sequence[str]]


class Origin(NamedTuple):
    """Where a sentence was read."""

    file: str
    line: int
    short_rows: int = 0  # how many of its rows lacked label cells


class Remark(NamedTuple):
    """Something in a sentence's lines that deserves a warning. The message for each kind is in oddities.py."""

    kind: str
    line: int
    detail: str = ""


class AsRead(NamedTuple):
    """A snapshot of a sentence as it was read, used to detect later edits."""

    syntax: object
    comments: object
    semantics: object
    reading: Reading = "usual"
    remarks: Sequence[Remark] = ()


@dataclass(frozen=True, slots=True)
class Sentence:
    forms: Sequence[str]
    gold: Layer
    predicted: Layer
    predicates: Sequence[Predicate]
    deps: Cells
    misc: Cells
    nodes: Sequence[Node] = ()
    comments: Sequence[str] = ()
    layout: str = field(default="conllu", compare=False)
    # The lines as they were read. They are written again, cell for cell, unless the sentence has been edited.
    source: str | None = field(default=None, compare=False, repr=False)
    origin: Origin | None = field(default=None, compare=False, repr=False)
    declared: Declared | None = field(default=None, compare=False, repr=False)
    # Set on a faulty sentence that is kept as a placeholder, which has only its forms, comments and source.
    fault: FormatError | None = field(default=None, compare=False, repr=False)
    parser: Parser | None = field(default=None, compare=False, repr=False)  # the pipeline that made the default layer
    # True if the sentence was never annotated, so an empty `predicates` does not mean that it has none.
    unannotated: bool = field(default=False, compare=False, repr=False)
    as_read: AsRead | None = field(default=None, compare=False, repr=False)
    # For a predicate that covers more than its token, such as a verb with its particle: the first and last token.
    extents: Mapping[int, tuple[int, int]] = field(default_factory=dict, repr=False)
    # True if a model chose the spans of the arguments, instead of the rules in spans.py.
    learnt_spans: bool = field(default=False, compare=False, repr=False)
    # None unless the spans and extents come from a separate bracket file, and not from the sentence's own lines.
    # Then it tells whether that file has the sentence, with all its predicates.
    joined_spans: bool | None = field(default=None, compare=False, repr=False)
    # The arguments that were read as a span alone, each as its predicate's token, its `head` and its label.
    headless: frozenset[tuple[int, int, str]] = field(default=frozenset(), compare=False, repr=False)
    # The id that a store gave the sentence. It lasts through corrections, and into subsets and copies of the corpus.
    uid: str | None = field(default=None, compare=False, repr=False)
    # Who gave the labels, if that is known: `checked`, `unlabelled`, or `model:` and the model's reference.
    provenance: str | None = field(default=None, compare=False, repr=False)
    # True if it was read from a store, and no model has labelled it since. Any other labels are then a person's edits.
    from_store: bool = field(default=False, compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.forms)

    @property
    def annotated(self) -> bool:
        return bool(self.predicates) or not self.unannotated

    @property
    def has_gold_spans(self) -> bool:
        """Whether the sentence was annotated with spans, so that it can take part in span training and scores."""
        arguments = (argument for each in self.predicates for argument in each.arguments)
        if self.joined_spans is not None:  # an argument that the bracket file lacks is not a phrase
            return self.joined_spans and self.annotated and all(each.probability is None for each in arguments)
        return holds_spans(self.layout) and self.annotated and all(each.has_gold_span for each in arguments)

    @property
    def sent_id(self) -> str | None:
        return sent_id_in(self.comments)

    @property
    def text(self) -> str:
        return text_in(self.comments, self.forms)

    @property
    def document(self) -> str | None:
        return document_in(self.comments)

    @property
    def start(self) -> int:
        """The character offset of `text` in its document, or 0 for a sentence with no document."""
        return start_in(self.comments)

    @property
    def default_layer(self) -> LayerName:
        return "predicted" if self.predicted.has_tree else "gold"

    @property
    def written_layer(self) -> Layer:
        """The layer written to formats that hold only one: the gold layer if it has a tree, else the predicted one."""
        has_only_tags = is_bracketed(self.layout) and not self.predicted.has_tree  # a bracket file's tags are gold
        return self.gold if self.gold.has_tree or has_only_tags else self.predicted

    @property
    def place(self) -> str:
        """A description of the sentence for messages: its file and line, or else its first words."""
        if self.origin:
            return f"{self.origin.file}, line {self.origin.line}"
        return f"The sentence '{' '.join(self.forms[:8])}'"

    def layer(self, name: LayerName) -> Layer:
        return self.gold if checked_layer(name) == "gold" else self.predicted

    def span_source(self, argument: Argument) -> str:
        """Return where an argument's span comes from: `gold`, `model`, or `rule` if it follows from the tree."""
        return "gold" if argument.has_gold_span else "model" if self.learnt_spans else "rule"

    def extent(self, predicate: Predicate) -> tuple[int, int]:
        """Return the first and last token of a predicate. They differ for a verb with its particle, for example."""
        return self.extents.get(predicate.token, (predicate.token, predicate.token))

    def tags(self, predicate: Predicate) -> list[str]:
        """Return a BIO tag for each token: B-V for the predicate, and B-ARG0, I-ARG0 and so on for its arguments."""
        tags, labels = ["O"] * len(self), predicate.labels_by_head()
        for argument in predicate.arguments:
            first, last = argument.span_or_head
            label = "|".join(labels[argument.head])
            tags[first - 1 : last] = [f"B-{label}", *[f"I-{label}"] * (last - first)]
        first, last = self.extent(predicate)
        tags[first - 1 : last] = ["B-V", *["I-V"] * (last - first)]
        if last < len(self) and tags[last][0] == "I":
            tags[last] = "B" + tags[last][1:]
        return tags

    def missing_tree(self, layer: LayerName) -> str:
        """Return the message for a model that needs trees when this layer has none."""
        if self.written_layer.has_tree:
            return f"it has no {layer} tree. Try --layer {self.default_layer}."
        if self.layout in LABELS_ONLY:
            return "jsonl and brat have no dependency trees. Use an encoder model, or `srldb import` and `annotate`."
        if is_bracketed(self.layout):
            return "a bracket file has no dependency trees. Name a UD file with --syntax, or use `srldb annotate`."
        return "the sentence has no dependency tree: HEAD is empty. Run a dependency parser on it first."

    def to_dict(self) -> dict[str, Any]:
        """Return the sentence as a record of the jsonl format."""
        from ..formats.records import as_record
        from .edits import checked

        return as_record(checked(self))

    def _repr_html_(self) -> str:
        from ..display.drawing import in_notebook

        return in_notebook(self)

    def with_predicates(self, predicates: Sequence[Predicate]) -> "Sentence":
        return replace(self, predicates=predicates, source=None, unannotated=False)
