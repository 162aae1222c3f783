"""Completes a corpus's columns from pieces that are known already, and extracts only what they lack.

A piece covers some units of the corpus. A unit is a predicate for a path template, and a sentence for the others.
Either way it has one row for each word of its sentence.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from .._util.arrays import Ints, offsets_of, ranges
from .._util.progress import Progress
from .column import Column
from .extractor import Extractor
from .instances import Instances
from .templates import Template

_NONE = np.zeros(0, dtype=np.int64)


class Piece(NamedTuple):
    units: Ints  # indices of sentences, or into `Instances.predicates`, in ascending order
    column: Column  # with sorted values


@dataclass
class Gap:
    """Templates that lack the same units, and so can be extracted together."""

    templates: list[Template]
    sentences: Ints
    predicates: Ints  # indices into `Instances.predicates`

    @property
    def has_word_templates(self) -> bool:
        """Whether the sentences themselves lack values, and not only some of their predicates."""
        return any(each.scope != "path" for each in self.templates)


def unit_lengths(instances: Instances, template: Template) -> Ints:
    """Return the number of rows of each unit in the template's column."""
    syntax = instances.syntax
    return syntax.lengths[syntax.sentence[instances.predicates]] if template.scope == "path" else syntax.lengths


def piece_of(instances: Instances, template: Template, units: Ints) -> Piece:
    lengths, column = unit_lengths(instances, template), instances.columns[template.name]
    if len(units) < len(lengths):
        column = column.take(ranges(offsets_of(lengths)[units], lengths[units])).compacted()
    return Piece(units, column)


def gaps(instances: Instances, known: Mapping[str, Sequence[Piece]]) -> list[Gap]:
    """Return what the pieces of these templates do not cover."""
    by_sentence: dict[bytes, Gap] = {}
    by_predicate: dict[bytes, Gap] = {}
    for name, pieces in known.items():
        template = instances.templates[name]
        lacking = np.ones(len(unit_lengths(instances, template)), dtype=bool)
        for piece in pieces:
            lacking[piece.units] = False
        if not len(units := np.flatnonzero(lacking)):
            continue
        if template.scope == "path":
            sentences = np.unique(instances.syntax.sentence[instances.predicates[units]])
            by_predicate.setdefault(units.tobytes(), Gap([], sentences, units)).templates.append(template)
        else:
            by_sentence.setdefault(units.tobytes(), Gap([], units, _NONE)).templates.append(template)
    found = list(by_sentence.values())
    for gap in by_predicate.values():
        # Where possible, the paths are extracted along with the words, so that the sentences are loaded only once.
        hosts = (each for each in found if not len(each.predicates) and np.isin(gap.sentences, each.sentences).all())
        if host := next(hosts, None):
            host.templates, host.predicates = host.templates + gap.templates, gap.predicates
        else:
            found.append(gap)
    return found


def completed(
    instances: Instances,
    known: Mapping[str, Sequence[Piece]],
    missing: Iterable[Gap],
    progress: Progress,
    jobs: int | None,
) -> Instances:
    """Extract the gaps, and return the instances with the columns that extracting everything would give."""
    syntax, pieces = instances.syntax, {name: list(each) for name, each in known.items()}
    for gap in missing:
        predicates = np.searchsorted(syntax.words_of(gap.sentences), instances.predicates[gap.predicates])
        extracted = Extractor(gap.templates).corpus(syntax.take(gap.sentences), predicates, progress, jobs)
        for template in gap.templates:
            units = gap.predicates if template.scope == "path" else gap.sentences
            pieces[template.name].append(Piece(units, extracted.columns[template.name]))
    columns = {name: _joined(instances, instances.templates[name], pieces.pop(name)) for name in known}
    return replace(instances, columns=columns)


def _joined(instances: Instances, template: Template, pieces: Sequence[Piece]) -> Column:
    """Put the rows in the corpus's order. The codes then depend on neither the pieces nor their unused values."""
    if not pieces:
        return Column(pa.array([], pa.string()), _NONE, None if template.kind == "single" else offsets_of(_NONE))
    if len(pieces) == 1:
        return pieces[0].column.compacted()
    units = np.concatenate([piece.units for piece in pieces])
    lengths, order = unit_lengths(instances, template)[units], np.argsort(units)
    column = Column.concatenate([piece.column for piece in pieces])
    return column.take(ranges(offsets_of(lengths)[order], lengths[order])).compacted()
