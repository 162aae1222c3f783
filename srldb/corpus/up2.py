"""Universal Proposition Banks 2.0: merged with its syntax, or stand-off and joined to a UD file."""

from collections.abc import Sequence
from dataclasses import replace

from .blocks import Block
from .conllu import COLUMNS, CONLLU, read_syntax, refuse_fipb, syntax_columns
from .conllu_plus import CONLLU_PLUS, table_of
from .layout import Column, Layout, Row
from .sentence import Argument, Predicate, Sentence
from .table import NO_SEMANTICS, NO_SENSE, NODE_ID, Table, entries, is_role

SEMANTICS = ("UP:PRED", "UP:ARGHEADS", "UP:ARGSPANS")
_ALL = (*COLUMNS, *SEMANTICS)
_SENSE, _HEADS, _SPANS = range(10, 13)


def _predicates(block: Block, table: Table, marks_only: bool) -> list[Predicate]:
    for at, cells in enumerate(table.block.rows):
        if NODE_ID.fullmatch(cells[0]) and any(map(entries, cells[_SENSE:])):
            raise block.fault(at, "a multiword range or an empty node cannot be a predicate.")
    predicates = []
    for row, cells in enumerate(table.rows):
        sense = cells[_SENSE].strip(" ")
        if sense not in NO_SEMANTICS:
            predicates.append(Predicate(row + 1, None if sense in NO_SENSE else sense, _arguments(table, row)))
        elif labels := entries(cells[_HEADS]) + entries(cells[_SPANS]):
            raise table.fault(row, f"'{labels[0][:40]}' is in a row that no predicate owns: UP:PRED is empty.")
    has_labels = max(map(len, block.rows)) > block.columns.index("UP:ARGHEADS")
    if not has_labels and not marks_only and any(predicate.sense for predicate in predicates):
        raise table.fault(predicates[0].token - 1, "the sentence has predicates, but no UP:ARGHEADS column.")
    return predicates


def _labelled(table: Table, row: int, column: int, example: str) -> list[tuple[str, list[int]]]:
    """The label and the tokens of each entry in a cell."""
    found = []
    for entry in entries(table.rows[row][column]):
        label, _, place = (part.strip(" ") for part in entry.rpartition(":"))
        tokens = place.split("-")
        if label in NO_SEMANTICS or len(tokens) > example.count("-") + 1:
            raise table.fault(row, f"an entry of {_ALL[column]} is like {example}, not '{entry[:40]}'.")
        numbers = [table.token(row, token, entry) for token in tokens]
        if numbers[0] > numbers[-1]:
            raise table.fault(row, f"the span '{entry[:40]}' ends before it begins.")
        if is_role(label):
            found.append((label, numbers))
    return found


def _arguments(table: Table, row: int) -> list[Argument]:
    arguments = [Argument(head, label) for label, (head,) in _labelled(table, row, _HEADS, "A0:2")]
    spans: dict[str, list[tuple[int, int]]] = {}
    for label, tokens in _labelled(table, row, _SPANS, "A0:1-2"):
        spans.setdefault(label, []).append((tokens[0], tokens[-1]))
    for label, own in spans.items():
        free = [at for at, argument in enumerate(arguments) if argument.label == label]
        # Some published spans miss their head, so order decides wherever it can.
        in_order = len(own) == len(free)
        for first, last in own:
            at = next((at for at in free if in_order or first <= arguments[at].head <= last), None)
            if at is None:
                raise table.fault(row, f"the span '{label}:{first}-{last}' has no head in UP:ARGHEADS.")
            free.remove(at)
            arguments[at] = arguments[at]._replace(span=(first, last))
    distinct: dict[tuple[int, str], Argument] = {}
    for argument in arguments:
        if distinct.setdefault((argument.head, argument.label), argument) != argument:
            raise table.fault(row, f"the argument '{argument.label}:{argument.head}' has two different spans.")
    return list(distinct.values())


def _read_merged(block: Block, marks_only: bool) -> Sentence:
    table = table_of(block, _ALL, ("ID", "FORM", *SEMANTICS[:2]))
    refuse_fipb(table)
    return read_syntax(table, _predicates(block, table, marks_only))


def _read_stand_off(block: Block, marks_only: bool) -> Sentence:
    assert block.syntax, "the reader joins a stand-off block to its syntax"
    table = table_of(block, _ALL, ("ID", *SEMANTICS[:2]))
    is_plus = block.syntax.columns not in ((), COLUMNS)
    syntax = (CONLLU_PLUS if is_plus else CONLLU).read(block.syntax, marks_only)
    where = f"{block.syntax.file}, line {block.syntax.numbers[0]}"
    advice = "Use the release of the treebank that the annotation was made on."
    if len(syntax) != table.length:
        raise table.fault(0, f"the sentence has {table.length} tokens, but {len(syntax)} in {where}. {advice}")
    for row, (own, form) in enumerate(zip(table.forms(), syntax.forms, strict=True)):
        if own not in ("_", form):
            raise table.fault(row, f"the word is '{own[:40]}', but '{form[:40]}' in {where}. {advice}")
    # The UD file's comments win: the stand-off file masks its `# text`.
    keys = set(map(_key, syntax.comments))
    comments = [*syntax.comments, *(comment for comment in block.comments if _key(comment) not in keys)]
    return replace(syntax, predicates=_predicates(block, table, marks_only), comments=comments)


def _key(comment: str) -> str:
    return comment.partition("=")[0].strip("# ")


def _write(sentence: Sentence) -> list[Column]:
    senses, heads, spans = (["_"] * len(sentence) for _ in SEMANTICS)
    for token, sense, arguments, _ in sentence.predicates:
        senses[token - 1] = sense or "Y"
        heads[token - 1] = "|".join(f"{each.label}:{each.head}" for each in arguments) or "_"
        own = (f"{each.label}:{each.span[0]}-{each.span[1]}" for each in arguments if each.span)
        spans[token - 1] = "|".join(own) or "_"
    return [*syntax_columns(sentence), senses, heads, spans]


def _blank(row: Row, columns: Sequence[str]) -> Row:
    semantic = {at for at, name in enumerate(columns) if name in SEMANTICS}
    return ["_" if at in semantic else cell for at, cell in enumerate(row)]


UP2_MERGED = Layout("up2-merged", "up2", _read_merged, _write, _blank, columns=_ALL)
UP2_STAND_OFF = Layout("up2-stand-off", "up2", _read_stand_off, _write, _blank, columns=_ALL)
