"""Feature instances: the template values of a batch or a corpus, looked up by predicate and candidate."""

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
    """The values of each template over some sentences.

    Token and predicate columns have one row per word. Path columns have one row for each pair of a predicate in
    `predicates` and a word of its sentence.
    """

    syntax: Syntax
    predicates: Ints
    templates: Mapping[str, Template]
    columns: Mapping[str, Column]
    reached: Mask | None = None  # which pairs were extracted, if pruning skipped some

    @property
    def pair_count(self) -> int:
        return int(self.syntax.lengths[self.syntax.sentence[self.predicates]].sum())

    @cached_property
    def _pair_shift(self) -> Ints:
        """For each predicate word, the offset from an argument's word index to the row of their pair."""
        sentences = self.syntax.sentence[self.predicates]
        shift = np.zeros(len(self.syntax), dtype=np.int64)
        shift[self.predicates] = offsets_of(self.syntax.lengths[sentences])[:-1] - self.syntax.starts[sentences]
        return shift

    def pair(self, rows: Rows) -> Ints:
        return self._pair_shift[rows.predicate] + rows.argument

    def pairs(self, predicates: Ints) -> Rows:
        """Pair each predicate with every word of its sentence, except for the pairs that extraction skipped."""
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
