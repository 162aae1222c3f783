"""Feature instances: the columns of a batch or a corpus, and the rows that a classifier asks about."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np
import pyarrow as pa

from .._util.arrays import Ints, Mask, Strings, offsets_of, owners_of, ranges
from ..corpus.columns import Rows, Syntax
from .column import Column, Source
from .templates import SENSE, Template


@dataclass(frozen=True)
class Instances:
    """Token and predicate columns have a row per word.

    Path columns have a row for each of `predicates` with each word of its sentence.
    """

    syntax: Syntax
    predicates: Ints
    templates: Mapping[str, Template]
    columns: Mapping[str, Column]
    reached: Mask | None = None  # of the pairs, if pruning has spared the extraction of some

    @property
    def pair_count(self) -> int:
        return int(self.syntax.lengths[self.syntax.sentence[self.predicates]].sum())

    @cached_property
    def _pair_shift(self) -> Ints:
        """What to add to an argument's word to get its row, by the predicate's word."""
        sentences = self.syntax.sentence[self.predicates]
        shift = np.zeros(len(self.syntax), dtype=np.int64)
        shift[self.predicates] = offsets_of(self.syntax.lengths[sentences])[:-1] - self.syntax.starts[sentences]
        return shift

    def pair(self, rows: Rows) -> Ints:
        return self._pair_shift[rows.predicate] + rows.argument

    def pairs(self, predicates: Ints) -> Rows:
        """Each of these predicates with every word of its sentence that was reached."""
        sentences = self.syntax.sentence[predicates]
        lengths = self.syntax.lengths[sentences]
        rows = Rows(predicates[owners_of(lengths)], ranges(self.syntax.starts[sentences], lengths))
        return rows if self.reached is None else rows[self.reached[self.pair(rows)]]

    def column(self, name: str, rows: Rows) -> Column:
        template = self.templates[name]
        at = {"token": rows.argument, "predicate": rows.predicate}.get(template.scope)
        column = self.columns[name].take(self.pair(rows) if at is None else at)
        return replace(column, by_child=template.kind == "children")

    def source(self, rows: Rows) -> Source:
        return Source(len(rows), cache(partial(self.column, rows=rows)))

    def with_senses(self, predicates: Ints, senses: Strings) -> "Instances":
        by_word = np.full(len(self.syntax), None, dtype=object)
        by_word[predicates] = senses
        return replace(self, columns={**self.columns, SENSE: Column.encode(pa.array(by_word, pa.string()))})
