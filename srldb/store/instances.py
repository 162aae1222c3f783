"""The instance cache: each template's column, keyed by corpus fingerprint, layer and the digest of its SQL."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from .._util.arrays import Ints, offsets_of, owners_of
from ..corpus.sentence import LayerName
from ..features.column import Column
from ..features.instances import Instances
from ..features.templates import Template
from . import tables
from .corpora import all_corpora
from .session import Session


class Content(NamedTuple):
    """Identifies the data that columns were extracted from: a corpus fingerprint and a layer."""

    fingerprint: str
    layer: LayerName

    def rows_of(self, table: sa.Table) -> sa.ColumnElement[bool]:
        return (table.c.fingerprint == self.fingerprint) & (table.c.layer == self.layer)


def column_ids(session: Session, content: Content) -> dict[str, int]:
    """Return the ids of the columns stored for this content, by template digest."""
    return {
        row["digest"]: row["id"]
        for row in session.rows(sa.select(tables.columns).where(content.rows_of(tables.columns)))
    }


def _first_rows(instances: Instances, template: Template) -> Ints:
    """The first row of each sentence in the template's column."""
    syntax = instances.syntax
    if template.scope != "path":
        return syntax.starts
    return offsets_of(
        np.bincount(syntax.sentence[instances.predicates], minlength=len(syntax.lengths)) * syntax.lengths
    )


def read(session: Session, content: Content, instances: Instances) -> dict[str, Column]:
    """Return the stored column of each of the instances' templates that has one."""
    stored, columns = column_ids(session, content), {}
    for template in instances.templates.values():
        if number := stored.get(template.digest):
            values = session.arrow("SELECT value FROM stored_column_values WHERE column_id = ? ORDER BY code", number)
            lists = session.arrow("SELECT sentence, codes, rows FROM stored_column_codes WHERE column_id = ?", number)
            lists = lists.sort_by("sentence")
            offsets = None
            if template.kind != "single":
                first = _first_rows(instances, template)
                sentence = owners_of(pc.list_value_length(lists["rows"]).to_numpy())
                rows = first[sentence] + pc.list_flatten(lists["rows"]).to_numpy() - 1
                offsets = offsets_of(np.bincount(rows, minlength=first[-1]))
            codes = pc.list_flatten(lists["codes"]).to_numpy()
            columns[template.name] = Column(values["value"].combine_chunks(), codes, offsets)
    return columns


def is_materialized(session: Session, content: Content, feature_set: str, templates: Iterable[Template]) -> bool:
    uses, stored = tables.materializations, column_ids(session, content)
    rows = session.rows(sa.select(uses).where(content.rows_of(uses), uses.c.feature_set == feature_set))
    current: Mapping[str, int] = {row["part"]: row["column_id"] for row in rows}
    return all(current.get(template.name, 0) == stored.get(template.digest) for template in templates)


def write(session: Session, content: Content, feature_set: str, instances: Instances) -> None:
    """Store the columns that are missing, and record that the feature set reads them."""
    stored = column_ids(session, content)
    missing = {each.digest: each for each in instances.templates.values() if each.digest not in stored}
    if missing:
        records, values, codes = [], [], []
        for number, template in enumerate(missing.values(), session.next_number("column", len(missing))):
            stored[template.digest] = number
            column = instances.columns[template.name]
            records.append({"id": number, "digest": template.digest, "scope": template.scope, "kind": template.kind})
            size = len(column.values)
            values.append(
                pa.table({"column_id": np.full(size, number), "code": np.arange(size), "value": column.values})
            )
            codes.append(_by_sentence(number, column, _first_rows(instances, template)))
        session.load(tables.columns, pa.Table.from_pylist(records), **content._asdict())
        session.load(tables.column_values, pa.concat_tables(values))
        session.load(tables.column_codes, pa.concat_tables(codes))
    uses = tables.materializations
    session.delete(uses, content.rows_of(uses), uses.c.feature_set == feature_set)
    parts = [{"part": each.name, "column_id": stored[each.digest]} for each in instances.templates.values()]
    session.load(uses, pa.Table.from_pylist(parts), feature_set=feature_set, **content._asdict())
    drop_unneeded(session)


def _by_sentence(number: int, column: Column, first_rows: Ints) -> pa.Table:
    count = len(first_rows) - 1
    bounds = pa.array(first_rows if column.offsets is None else column.offsets[first_rows], pa.int32())
    rows = pa.nulls(count, pa.list_(pa.int32()))
    if column.offsets is not None:
        within = np.arange(first_rows[-1]) - np.repeat(first_rows[:-1], np.diff(first_rows)) + 1
        rows = pa.ListArray.from_arrays(bounds, pa.array(np.repeat(within, np.diff(column.offsets)), pa.int32()))
    codes = pa.ListArray.from_arrays(bounds, pa.array(column.codes, pa.int32()))
    return pa.table(
        {"column_id": np.full(count, number), "sentence": np.arange(1, count + 1), "codes": codes, "rows": rows}
    )


def forget(session: Session, materializations: sa.ColumnElement[bool]) -> None:
    session.delete(tables.materializations, materializations)
    drop_unneeded(session)


def drop_unneeded(session: Session) -> None:
    """Delete the columns of corpora that are gone, and those that no feature set reads any more."""
    uses = tables.materializations
    session.delete(uses, uses.c.fingerprint.not_in([each.fingerprint for each in all_corpora(session)]))
    if unused := session.column(
        sa.select(tables.columns.c.id).where(tables.columns.c.id.not_in(sa.select(uses.c.column_id)))
    ):
        session.delete(tables.columns, tables.columns.c.id.in_(unused))
        for table in (tables.column_values, tables.column_codes):
            session.delete(table, table.c.column_id.in_(unused))
