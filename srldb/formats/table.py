"""A block read as columns, with the checks that all formats share."""

import re
from collections.abc import Callable, Mapping, Sequence
from statistics import median_low, mode

from .._util.errors import FormatError
from .._util.plurals import count_of
from ..corpus.rules import EMPTY, MAX_TOKENS, NO_SEMANTICS, NO_SENSE, NODE_ID, TOO_LONG, roles_in, token_on_cycle
from ..corpus.sentence import Argument, Cells, Layer, Node, Predicate
from .blocks import Block, cell_of

IDS = tuple(str(token) for token in range(1, MAX_TOKENS + 1))
_HEADS = {str(token): token for token in range(MAX_TOKENS + 1)}


_Labels = list[tuple[int, str]]  # the filled cells of a label column, each with its row


class Table:
    """The token rows of a block. `required` is the number of cells that a row needs for its syntax to be complete."""

    def __init__(self, block: Block, required: int) -> None:
        self.block = block
        self.nodes: list[Node] = []
        self.rows = block.rows
        self._block_rows: Sequence[int] = range(len(self.rows))
        if tuple([row[0] for row in self.rows]) != IDS[: len(self.rows)]:
            self._set_nodes_aside()
        self.length = len(self.rows)
        self.widths = [len(row) for row in self.rows]
        self.width = max(self.widths)
        self.require(required, "its syntax ends")
        padded = self.rows
        if min(self.widths) < self.width:
            if block.spaced:
                raise self._uneven_rows_error()
            padded = [row + [""] * (self.width - len(row)) for row in self.rows]
        self._columns: list[Sequence[str]] = list(zip(*padded, strict=True))

    def _set_nodes_aside(self) -> None:
        tokens: list[int] = []
        for at, row in enumerate(self.block.rows):
            if NODE_ID.fullmatch(row[0]):
                self.nodes.append(node_of(row, len(tokens)))
            elif row[0].strip(" ") == str(len(tokens) + 1):
                tokens.append(at)
            elif row[0].isdecimal():
                cause = f"IDs are out of order: found {row[0]} where {len(tokens) + 1} should be."
                raise self.block.fault(at, cause)
            else:
                raise self.block.fault(at, f"a row must start with a token ID, not '{row[0][:40]}'.")
        if len(tokens) > MAX_TOKENS:
            raise self.block.fault(0, TOO_LONG)
        if not tokens:
            raise self.block.fault(0, "the sentence has no tokens.")
        self._block_rows = tokens
        self.rows = [self.block.rows[at] for at in tokens]

    def _uneven_rows_error(self) -> FormatError:
        """Return the error for space-separated rows of unequal width.

        Without tabs, an empty cell or a space in a word shifts all the cells after it.
        """
        usual = mode(self.widths)
        row = next(at for at, width in enumerate(self.widths) if width != usual)
        cause = f"the columns are separated by spaces, and this row has {self.widths[row]} where another has {usual}."
        return self.fault(row, f"{cause} Save the file with tabs.")

    def fault(self, row: int, cause: str) -> FormatError:
        return self.block.fault(self._block_rows[row], cause)

    def require(self, cells: int, what: str) -> None:
        if min(self.widths) < cells:
            row = next(at for at, width in enumerate(self.widths) if width < cells)
            cause = f"the row is cut off before {what}: it has {self.widths[row]} of {cells} columns."
            raise self.fault(row, cause)

    def refuse_stray_tab(self, needed: int, is_shifted: Callable[[list[str]], bool] = lambda row: False) -> None:
        """Raise an error if an extra tab seems to have shifted a row's cells.

        Extra cells are accepted as padding if they are blank, or if most rows have them.
        """
        usual = median_low(self.widths)
        for at, row in enumerate(self.rows if usual < self.width else ()):
            if len(row) > usual and (any(row[max(usual, needed) :]) or is_shifted(row)):
                cause = "this row has more columns than the others, so its cells may be shifted."
                raise self.fault(at, f"{cause} Remove the stray tab or the surplus cell.")

    def raw(self, column: int) -> Sequence[str]:
        return self._columns[column] if column < self.width else [""] * self.length

    def cells(self, column: int) -> Cells:
        return [None if cell in EMPTY else cell for cell in self.raw(column)]

    def tags(self, column: int) -> Cells:
        """Return a column of tags with surrounding spaces stripped, since a stray space would create a new tag."""
        return [None if (tag := cell.strip(" ")) in EMPTY else tag for cell in self.raw(column)]

    def remark(self, row: int, kind: str, detail: str = "") -> None:
        self.block.remark(self._block_rows[row], kind, detail)

    def is_blank(self, column: int) -> bool:
        """Return whether all cells from this column on are empty strings, which marks a sentence as not annotated.

        It is False for a sentence that leaves earlier cells empty too and never writes _ for "none".
        """
        if any(map(any, self._columns[column:])):
            return False
        return not any("" in cells for cells in self._columns[:column]) or any("_" in cells for cells in self._columns)

    def forms(self) -> Sequence[str]:
        return [form or "_" for form in self.raw(1)]

    def layer(self, columns: Mapping[str, int], head_name: str) -> Layer:
        """Read a layer, given the column of each of its attributes."""
        return Layer(
            lemma=self.cells(columns["lemma"]),
            upos=self.tags(columns["upos"]) if "upos" in columns else [None] * self.length,
            xpos=self.tags(columns["xpos"]),
            feats=self.cells(columns["feats"]),
            head=self.heads(columns["head"], head_name),
            deprel=self.tags(columns["deprel"]),
        )

    def heads(self, column: int, name: str) -> Sequence[int | None]:
        """Return a column of heads, checking that it forms a forest or is entirely empty."""
        cells = self.raw(column)
        if EMPTY.issuperset(cells):
            return [None] * self.length
        heads = [_HEADS.get(cell, -1) for cell in cells]
        if min(heads) < 0 or max(heads) > self.length:
            row = next(at for at, head in enumerate(heads) if not 0 <= head <= self.length)
            if re.fullmatch("-?[1-9][0-9]*", cells[row]):
                cause = f"{name} {cells[row]} is outside the sentence, which has {count_of(self.length, 'token')}."
            else:
                cause = f"{name} must be a token's number or 0, not '{cells[row][:40]}'."
            raise self.fault(row, cause)
        if not self.block.allows_cycles and (token := token_on_cycle(heads)):
            raise self.fault(token - 1, f"{name} makes a cycle: token {token} is its own ancestor.")
        return heads

    def token(self, row: int, cell: str, entry: str) -> int:
        """Return the token that an entry such as A0:2 points at."""
        if not 1 <= _HEADS.get(cell, 0) <= self.length:
            raise self.fault(row, f"'{entry[:40]}' must point at a token, and the sentence has {self.length}.")
        return _HEADS[cell]

    def predicates(self, sense_column: int, *, has_fillpred: bool, marks_only: bool) -> list[Predicate]:
        """Read the predicates of a layout that has a sense column followed by a label column for each predicate."""
        senses = [cell.strip(" ") for cell in self.raw(sense_column)]
        marked = [sense not in NO_SEMANTICS for sense in senses]
        if has_fillpred:
            marked = [
                is_filled or has_sense
                for is_filled, has_sense in zip(self._fillpred(sense_column - 1), marked, strict=True)
            ]
        rows = [row for row, mark in enumerate(marked) if mark]
        columns = [_filled(column) for column in self._columns[sense_column + 1 :]]
        for number, labels in enumerate(columns[len(rows) :], len(rows) + 1):
            if labels:
                row, label = labels[0]
                raise self.fault(
                    row,
                    f"the label '{label}' is in label column {number}, which has no predicate: "
                    f"the sentence has {len(rows)}.",
                )
        with_senses = [row for row in rows if senses[row] not in NO_SENSE]
        owners = self._label_column_rows(rows, with_senses, columns) if has_fillpred else rows
        if len(columns) < len(owners) and (any(columns) or (with_senses and not marks_only)):
            raise self.fault(
                owners[len(columns)],
                f"the sentence has fewer label columns ({len(columns)}) than predicates ({len(owners)}).",
            )
        needed = sense_column + 1 + len(owners)
        self.refuse_stray_tab(needed if rows else sense_column, lambda row: _shows_misc(row, sense_column))
        if any(columns):
            self.block.short_rows = sum(width < needed for width in self.widths)
        labels_of = dict(zip(owners, columns, strict=False))
        if len(owners) > 1 and not marks_only:
            self._remark_on_swapped(labels_of)
        return [
            Predicate(row + 1, None if senses[row] in NO_SENSE else senses[row], _arguments(labels_of.get(row, [])))
            for row in rows
        ]

    def _label_column_rows(self, marked: list[int], with_senses: list[int], columns: list[_Labels]) -> list[int]:
        """Return the predicate row that each label column belongs to.

        eval09.pl gives no label column to a predicate that is marked Y but has no sense. Some files do give it one.
        """
        if len(with_senses) in (0, len(marked)) or self.block.reading == "0.1":
            return marked
        if len(columns) != len(marked) and not any(columns[len(with_senses) :]):
            return with_senses
        if any(columns) and marked[: len(with_senses)] != with_senses:
            self.remark(min(set(marked) - set(with_senses)), "column_without_sense")
        return marked

    def _remark_on_swapped(self, labels_of: dict[int, _Labels]) -> None:
        """Add a remark if two label columns seem to be swapped.

        One misplaced V proves nothing, so both columns must have their V on another predicate.
        """
        misplaced = {}
        for owner, labels in labels_of.items():
            if (rows := [row for row, label in labels if label == "V"]) and owner not in rows:
                misplaced[owner] = rows
        for owner, rows in misplaced.items():
            if other := next((row + 1 for row in rows if row in misplaced), None):
                self.remark(owner, "swapped_columns", f"the column of token {owner + 1} has its V on token {other}")
                return

    def _fillpred(self, column: int) -> list[bool]:
        cells = [cell.strip(" ") for cell in self.raw(column)]
        for row, cell in enumerate(cells):
            if cell != "Y" and cell not in NO_SEMANTICS:
                raise self.fault(row, f"column {column + 1} (FILLPRED) must be Y or empty, not '{cell[:40]}'.")
        return [cell == "Y" for cell in cells]


def node_of(row: list[str], after: int) -> Node:
    return Node(after, [cell or "_" for cell in (row + ["_"] * 10)[:10]])


def _shows_misc(row: list[str], sense_column: int) -> bool:
    """Return whether the sense cell holds a MISC entry, such as SpaceAfter=No, or the end of one."""
    before, sense = (cell_of(row, column) for column in (sense_column - 1, sense_column))
    return sense not in NO_SENSE and "." not in sense and "=" in before + sense


def _filled(column: Sequence[str]) -> _Labels:
    cells = [(row, cell.strip(" ")) for row, cell in enumerate(column) if cell not in NO_SEMANTICS]
    return [(row, cell) for row, cell in cells if cell not in NO_SEMANTICS]


def _arguments(cells: _Labels) -> list[Argument]:
    return [Argument(row + 1, label) for row, cell in cells for label in roles_in(cell)]
