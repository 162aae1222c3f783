"""Universal Proposition Banks 2.0: merged with its syntax, or stand-off and joined to a UD file."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from .._util.plurals import count_of
from ..corpus.rules import NO_SEMANTICS, NO_SENSE, entries, is_role
from ..corpus.sentence import Argument, Declared, Node, Predicate, Sentence, sent_id_in
from .blocks import Block, cell_of
from .conllu import read_syntax, refuse_fipb, syntax_columns
from .conllu_plus import read_joined_syntax, table_of
from .declarations import COLUMNS, SEMANTICS
from .layout import Column, Layout, Row
from .table import Table

NUMBERING = re.compile(r"#\s*numbering\s*=\s*(ids|rows)\s*")
NONE = "*"  # CoNLL-U Plus's value for "annotated, and empty"
_ALL = (*COLUMNS, *SEMANTICS)
_SENSE, _HEADS, _SPANS = range(10, 13)


def empty_nodes(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if "." in node.cells[0]]


class _Semantics:
    """Reads the three UP columns of one sentence.

    A position is a token's number or, for an empty node, the number of the preceding token plus 0.5.
    """

    def __init__(self, table: Table, nodes: Sequence[Node]) -> None:
        self._table, self._block = table, table.block
        self._empty = NO_SEMANTICS if self._block.reading == "0.1" else NO_SEMANTICS | {NONE}
        self._nodes = {node.cells[0]: node.after + 0.5 for node in empty_nodes(nodes)}
        self._rows = sorted([*range(1, table.length + 1), *self._nodes.values()]) if self._nodes else []

    def _entries(self, row: int, column: int) -> list[str]:
        return [entry for entry in entries(self._block.rows[row][column]) if entry not in self._empty]

    def _position(self, row: int, cell: str, entry: str) -> float:
        """Return the position that an ID or an entry such as A0:2 points at."""
        by_rows = self._block.reading == "rows" and self._nodes
        if cell in self._nodes and not by_rows:
            return self._nodes[cell]
        number = int(cell) if cell.isascii() and cell.isdigit() and len(cell) < 9 else 0
        if not 1 <= number <= (len(self._rows) if by_rows else self._table.length):
            cause = f"'{entry[:40]}' must point at one of the sentence's {count_of(self._table.length, 'token')}."
            if self._nodes:
                cause += f" Its positions fit neither the IDs nor rows that count the empty node {min(self._nodes)}."
            raise self._block.fault(row, cause)
        return self._rows[number - 1] if by_rows else number

    def predicates(self) -> list[Predicate]:
        predicates = []
        for row, cells in enumerate(self._block.rows):
            identifier, sense = cells[0].strip(" "), cells[_SENSE].strip(" ")
            if sense in self._empty:
                if labels := self._entries(row, _HEADS) + self._entries(row, _SPANS):
                    cause = f"'{labels[0][:40]}' is in a row that has no predicate: UP:PRED is empty."
                    raise self._block.fault(row, cause)
            elif "-" in identifier:
                raise self._block.fault(row, "a multiword range cannot be a predicate.")
            else:
                position, arguments = self._position(row, identifier, identifier), self._arguments(row)
                if position % 1:
                    self._block.remark(row, "predicate_on_empty_node")
                else:
                    predicates.append(Predicate(int(position), None if sense in NO_SENSE else sense, arguments))
        return predicates

    def _labelled(self, row: int, column: int, example: str) -> list[tuple[str, list[float]]]:
        """Return the label and the positions of each entry in a cell."""
        found = []
        for entry in self._entries(row, column):
            label, _, place = (part.strip(" ") for part in entry.rpartition(":"))
            ends = place.split("-")
            if label in NO_SEMANTICS or len(ends) > example.count("-") + 1:
                raise self._block.fault(row, f"an entry of {_ALL[column]} is like {example}, not '{entry[:40]}'.")
            positions = [self._position(row, end, entry) for end in ends]
            if positions[0] > positions[-1]:
                raise self._block.fault(row, f"the span '{entry[:40]}' ends before it begins.")
            if is_role(label):
                found.append((label, positions))
        return found

    def _arguments(self, row: int) -> list[Argument]:
        heads = [(label, head) for label, (head,) in self._labelled(row, _HEADS, "A0:2")]
        spans = self._spans(row, heads)
        distinct: dict[tuple[int, str], Argument] = {}
        for at, (label, head) in enumerate(heads):
            argument = Argument(int(head), label, span=spans.get(at))
            if head % 1:
                self._block.remark(row, "argument_on_empty_node")
            elif distinct.setdefault((argument.head, label), argument) != argument:
                raise self._block.fault(row, f"the argument '{label}:{head}' has two different spans.")
        return list(distinct.values())

    def _spans(self, row: int, heads: list[tuple[str, float]]) -> dict[int, tuple[int, int]]:
        """Return the spans of a row, each keyed by the index of its head in `heads`."""
        by_label: dict[str, list[tuple[float, float]]] = {}
        for label, ends in self._labelled(row, _SPANS, "A0:1-2"):
            by_label.setdefault(label, []).append((ends[0], ends[-1]))
        spans = {}
        for label, stretches in by_label.items():
            free = [at for at, head in enumerate(heads) if head[0] == label]
            # Some published spans do not contain their head, so spans are matched by order if the counts agree.
            in_order = len(stretches) == len(free)
            for first, last in stretches:
                at = next((at for at in free if in_order or first <= heads[at][1] <= last), None)
                if at is None:
                    raise self._block.fault(row, f"the span '{label}:{first}-{last}' has no head in UP:ARGHEADS.")
                free.remove(at)
                if math.ceil(first) <= last:
                    spans[at] = math.ceil(first), math.floor(last)
        return spans


def has_stars(lines: Block | Declared) -> bool:
    columns, rows = lines.columns, lines.rows
    return "UP:PRED" in columns and any(cell_of(row, columns.index("UP:PRED")) == NONE for row in rows)


def _with_semantics(syntax: Sentence, block: Block, table: Table, marks_only: bool) -> Sentence:
    predicates = _Semantics(table, table.nodes if empty_nodes(table.nodes) else syntax.nodes).predicates()
    width = max(map(len, block.rows))
    if width <= block.columns.index("UP:ARGHEADS") and not marks_only and any(each.sense for each in predicates):
        raise table.fault(predicates[0].token - 1, "the sentence has predicates, but no UP:ARGHEADS column.")
    is_cut_off = width <= block.columns.index("UP:PRED") and any("_" in row for row in block.rows)
    return replace(
        syntax,
        predicates=predicates,
        comments=[line for line in syntax.comments if block.reading == "0.1" or not NUMBERING.fullmatch(line)],
        unannotated=is_cut_off or (block.uses_stars and not has_stars(block)),
    )


def _read_merged(block: Block, marks_only: bool) -> Sentence:
    table = table_of(block, _ALL, ("ID", "FORM", *SEMANTICS[:2]))
    refuse_fipb(table)
    return _with_semantics(read_syntax(table, ()), block, table, marks_only)


def _read_stand_off(block: Block, marks_only: bool) -> Sentence:
    assert block.syntax, "the reader joins a stand-off block to its syntax"
    table = table_of(block, _ALL, ("ID", *SEMANTICS[:2]))
    syntax = read_joined_syntax(block.syntax)
    where = f"{block.syntax.file}, line {block.syntax.numbers[0]}"
    advice = "Use the release of the treebank that the annotation was made on."
    if len(syntax) != table.length:
        tokens = count_of(table.length, "token")
        raise table.fault(0, f"the sentence has {tokens}, but {len(syntax)} in {where}. {advice}")
    for row, (form, expected) in enumerate(zip(table.forms(), syntax.forms, strict=True)):
        if form not in ("_", expected):
            raise table.fault(row, f"the word is '{form[:40]}', but '{expected[:40]}' in {where}. {advice}")
    return _with_semantics(replace(syntax, comments=_merged_comments(syntax, block)), block, table, marks_only)


def _merged_comments(syntax: Sentence, block: Block) -> list[str]:
    """Merge the comments of a UD sentence and its stand-off block.

    The UD file's comments take precedence, since the stand-off file masks its `# text`. The exception is the sent_id,
    which comes from the stand-off file.
    """
    comments = list(syntax.comments)
    if (sent_id := sent_id_in(block.comments)) and sent_id != syntax.sent_id:
        comments = [f"# sent_id = {sent_id}" if sent_id_in([line]) else line for line in comments]
    keys = set(map(_key, comments))
    return [*comments, *(line for line in block.comments if _key(line) not in keys)]


def _key(comment: str) -> str:
    return comment.partition("=")[0].strip("# ")


def _spell(predicate: Predicate) -> Predicate:
    """Return the predicate in a form whose spans are read back on the right heads.

    If only some arguments with one label have a span, a reader gives each span to the first head inside it. So those
    arguments are written first, and a span that does not contain its head is dropped.
    """
    labels = {each.label for each in predicate.arguments if not each.span}
    if not any(each.span and each.label in labels for each in predicate.arguments):
        return predicate
    arguments = [
        each._replace(span=None) if each.span and each.label in labels and not _covers_head(each) else each
        for each in predicate.arguments
    ]
    return predicate._replace(arguments=sorted(arguments, key=lambda each: not each.span))


def _covers_head(argument: Argument) -> bool:
    return bool(argument.span and argument.span[0] <= argument.head <= argument.span[1])


def _write(sentence: Sentence) -> list[Column]:
    declared = sentence.declared
    empty = NONE if declared and sentence.annotated and has_stars(declared) else "_"
    senses, heads, spans = ([empty] * len(sentence) for _ in SEMANTICS)
    for token, sense, arguments, _ in sentence.predicates:
        senses[token - 1] = sense if sense and sense != NONE else "Y"
        heads[token - 1] = "|".join(f"{each.label}:{each.head}" for each in arguments) or empty
        stretches = (f"{each.label}:{each.span[0]}-{each.span[1]}" for each in arguments if each.span)
        spans[token - 1] = "|".join(stretches) or empty
    return [*syntax_columns(sentence), senses, heads, spans]


def _blank(row: Row, columns: Sequence[str]) -> Row:
    semantic = {at for at, name in enumerate(columns) if name in SEMANTICS}
    return ["_" if at in semantic else cell for at, cell in enumerate(row)]


UP2_MERGED = Layout("up2-merged", "up2", _read_merged, _write, _blank, columns=_ALL, spell=_spell)
UP2_STAND_OFF = Layout("up2-stand-off", "up2", _read_stand_off, _write, _blank, columns=_ALL, spell=_spell)
