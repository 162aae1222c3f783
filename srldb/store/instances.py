"""The instance cache: each template's values, by the digest of its SQL and the keys of instance_keys.py.

A stored column holds the values that one write added for one template, with codes of its own. A corpus may need
pieces of several columns, and no two columns of a template have the same key.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from .._util.arrays import Ints, offsets_of, owners_of, ranks_within
from ..corpus.sentence import LayerName
from ..features.column import Column
from ..features.instances import Instances
from ..features.pieces import Piece, piece_of, unit_lengths
from ..features.templates import SENSE, Template
from . import instance_keys, members, tables
from .corpora import Corpus
from .session import Session


class Content(NamedTuple):
    """One layer of one revision, with the key of each sentence and each predicate in the corpus's order."""

    fingerprint: str
    layer: LayerName
    keys: pa.Table  # place, syntax, predicate

    @classmethod
    def of(cls, session: Session, corpus: Corpus, layer: LayerName) -> "Content":
        query = f"""SELECT row_number() OVER (ORDER BY sentence, predicate) AS place, syntax, predicate
            FROM ({instance_keys.of("SELECT ?::INTEGER AS corpus_id, ? AS layer")})"""
        return cls(corpus.fingerprint, layer, session.arrow(query, corpus.id, layer))

    def uses(self, feature_set: str) -> sa.ColumnElement[bool]:
        row = tables.materializations.c
        return (row.fingerprint == self.fingerprint) & (row.layer == self.layer) & (row.feature_set == feature_set)


class _Ids(NamedTuple):
    """The id of the key of each sentence and each predicate, or 0 if it is not stored, and the ids of the columns."""

    sentences: Ints
    predicates: Ints
    columns: dict[str, list[int]]  # by the digest of their template

    @classmethod
    def of(cls, session: Session, content: Content) -> "_Ids":
        query = """SELECT predicate, coalesce(id, 0) AS id
            FROM wanted LEFT JOIN stored_instance_keys USING (syntax, predicate) ORDER BY place"""
        keys = _joining(session, content.keys, query)
        ids, is_sentence = keys["id"].to_numpy(), keys["predicate"].to_numpy() == 0
        columns = session.duckdb.execute("SELECT digest, list(id) FROM stored_columns GROUP BY digest").fetchall()
        return cls(ids[is_sentence], ids[~is_sentence], dict(columns))

    def of_units(self, template: Template) -> Ints:
        return self.predicates if template.scope == "path" else self.sentences


def read(session: Session, content: Content, instances: Instances) -> dict[str, list[Piece]]:
    """Return the stored pieces of each of the instances' templates, except for the sense."""
    keys, templates = _Ids.of(session, content), _extracted(instances.templates.values())
    return {each.name: list(_pieces(session, keys, instances, each)) for each in templates}


def _pieces(session: Session, keys: _Ids, instances: Instances, template: Template) -> Iterator[Piece]:
    if not (columns := keys.columns.get(template.digest)):
        return
    ids, lengths = keys.of_units(template), unit_lengths(instances, template)
    query = f"""SELECT column_id, unit, codes, rows
        FROM stored_column_codes JOIN wanted USING (key_id) WHERE {_among(columns)}"""
    lists = _joining(session, pa.table({"unit": np.arange(len(ids)), "key_id": ids}), query)
    lists = lists.sort_by([("column_id", "ascending"), ("unit", "ascending")])
    if not (used := lists["column_id"].unique().to_pylist()):
        return
    values = session.arrow(f"FROM stored_column_values WHERE {_among(used)} ORDER BY column_id, code")
    for piece_lists, piece_values in zip(_by_column(lists, used), _by_column(values, used), strict=True):
        units = piece_lists["unit"].to_numpy()
        yield Piece(units, _as_column(piece_values, piece_lists, None if template.kind == "single" else lengths[units]))


def is_materialized(session: Session, content: Content, feature_set: str, templates: Collection[Template]) -> bool:
    rows = session.rows(sa.select(tables.materializations).where(content.uses(feature_set)))
    if not {(row["part"], row["digest"]) for row in rows} >= {(each.name, _digest(each)) for each in templates}:
        return False
    keys = _Ids.of(session, content)
    return not any(len(_missing(session, keys, each)) for each in _extracted(templates))


def write(session: Session, content: Content, feature_set: str, instances: Instances) -> None:
    """Store the values that are missing, and record that the feature set reads them."""
    templates = instances.templates.values()
    parts = [{"part": each.name, "digest": _digest(each), "scope": each.scope, "kind": each.kind} for each in templates]
    owner = {"fingerprint": content.fingerprint, "layer": content.layer, "feature_set": feature_set}
    session.delete(tables.materializations, content.uses(feature_set))
    session.load(tables.materializations, pa.Table.from_pylist(parts), complete=True, **owner)
    drop_unneeded(session)
    _add_keys(session, content)
    keys, distinct = _Ids.of(session, content), {each.digest: each for each in _extracted(templates)}
    missing = [(each, units) for each in distinct.values() if len(units := _missing(session, keys, each))]
    if not missing:
        return
    records, values, codes = [], [], []
    for number, (template, units) in enumerate(missing, session.next_number("column", len(missing))):
        column = piece_of(instances, template, units).column
        size, lists = len(column.values), _as_lists(column, unit_lengths(instances, template)[units])
        records.append({"id": number, "digest": template.digest})
        values.append(pa.table({"column_id": np.full(size, number), "code": np.arange(size), "value": column.values}))
        key_ids = keys.of_units(template)[units]
        codes.append(pa.table({"column_id": np.full(len(units), number), "key_id": key_ids, **lists}))
    session.load(tables.columns, pa.Table.from_pylist(records))
    session.load(tables.column_values, pa.concat_tables(values))
    session.load(tables.column_codes, pa.concat_tables(codes))


def _add_keys(session: Session, content: Content) -> None:
    query = """SELECT syntax, predicate FROM wanted ANTI JOIN stored_instance_keys USING (syntax, predicate)
        GROUP BY syntax, predicate ORDER BY predicate > 0, min(place)"""
    if len(new := _joining(session, content.keys, query)):
        ids = session.next_number("instance key", len(new)) + np.arange(len(new))
        session.load(tables.instance_keys, new.append_column("id", [ids]))


def _joining(session: Session, wanted: pa.Table, query: str) -> pa.Table:
    """Run a query that reads the table `wanted` once."""
    session.duckdb.register("wanted", wanted.to_reader())
    found = session.arrow(query)
    session.duckdb.unregister("wanted")
    return found


def _missing(session: Session, keys: _Ids, template: Template) -> Ints:
    """Return the first unit of each key for which the template has no stored values."""
    ids, units = np.unique(keys.of_units(template), return_index=True)
    if columns := keys.columns.get(template.digest):
        stored = session.arrow(f"SELECT key_id FROM stored_column_codes WHERE {_among(columns)}")
        units = units[~np.isin(ids, stored["key_id"].to_numpy())]
    return np.sort(units)


def _extracted(templates: Iterable[Template]) -> list[Template]:
    return [each for each in templates if each.name != SENSE]


def _digest(template: Template) -> str | None:
    """The sense has no stored values, since it changes with the labels."""
    return None if template.name == SENSE else template.digest


def _among(columns: Iterable[int]) -> str:
    return f"column_id IN ({', '.join(map(str, columns))})"


def _by_column(table: pa.Table, columns: list[int]) -> list[pa.Table]:
    """Split a table that is sorted by `column_id` into the rows of each of these columns."""
    starts, ends = (np.searchsorted(table["column_id"].to_numpy(), columns, side) for side in ("left", "right"))
    return [table.slice(start, end - start) for start, end in zip(starts, ends, strict=True)]


def _as_lists(column: Column, lengths: Ints) -> dict[str, pa.Array]:
    """Cut a column into the `codes` and `rows` of units with these lengths."""
    first_rows = offsets_of(lengths)
    bounds = pa.array(first_rows if column.offsets is None else column.offsets[first_rows], pa.int32())
    rows = pa.nulls(len(lengths), pa.list_(pa.int32()))
    if column.offsets is not None:
        within = ranks_within(owners_of(lengths)) + 1
        rows = pa.ListArray.from_arrays(bounds, pa.array(np.repeat(within, np.diff(column.offsets)), pa.int32()))
    return {"codes": pa.ListArray.from_arrays(bounds, pa.array(column.codes, pa.int32())), "rows": rows}


def _as_column(values: pa.Table, lists: pa.Table, set_lengths: Ints | None) -> Column:
    """Join the lists of some units. `set_lengths` has their numbers of rows if the template is set-valued."""
    offsets = None
    if set_lengths is not None:
        first = offsets_of(set_lengths)
        unit = owners_of(pc.list_value_length(lists["rows"]).to_numpy())
        rows = first[unit] + pc.list_flatten(lists["rows"]).to_numpy() - 1
        offsets = offsets_of(np.bincount(rows, minlength=first[-1]))
    # The stored codes have gaps where unneeded values were dropped.
    known = values["code"].to_numpy()
    places = np.zeros(known.max(initial=0) + 1, dtype=np.int32)
    places[known] = np.arange(len(known))
    return Column(values["value"].combine_chunks(), places[pc.list_flatten(lists["codes"]).to_numpy()], offsets)


def forget(session: Session, materializations: sa.ColumnElement[bool]) -> None:
    session.delete(tables.materializations, materializations)
    drop_unneeded(session)


def drop_unneeded(session: Session) -> None:
    """Delete the instances that no materialized feature set reads on any listed revision.

    This hashes every materialized corpus, so it is not for use after each small correction.
    """
    run = session.duckdb.execute
    run(
        f"""DELETE FROM stored_materializations AS m WHERE NOT EXISTS (
            FROM stored_corpus_parts AS p
            WHERE p.fingerprint = m.fingerprint AND p.layer = m.layer AND p.feature_set = m.feature_set);
        UPDATE stored_materializations SET complete = false
        WHERE complete AND fingerprint NOT IN (SELECT fingerprint FROM stored_corpora AS c WHERE {members.IS_LISTED})"""
    )
    if session.column(sa.select(tables.columns.c.id).limit(1)):
        deleted = session.arrow(
            """DELETE FROM stored_column_codes AS codes WHERE NOT EXISTS (
                FROM stored_needed_codes AS needed JOIN stored_columns AS col USING (digest)
                WHERE col.id = codes.column_id AND needed.key_id = codes.key_id
            ) RETURNING column_id"""
        )
        if shrunk := deleted["column_id"].unique().to_pylist():
            run(
                f"""DELETE FROM stored_column_values AS v WHERE {_among(shrunk)} AND NOT EXISTS (
                    FROM (SELECT DISTINCT column_id, unnest(codes) AS code FROM stored_column_codes
                        WHERE {_among(shrunk)}) AS used
                    WHERE used.column_id = v.column_id AND used.code = v.code);
                DELETE FROM stored_columns WHERE id NOT IN (SELECT column_id FROM stored_column_codes);
                DELETE FROM stored_instance_keys WHERE id NOT IN (SELECT key_id FROM stored_column_codes)"""
            )
