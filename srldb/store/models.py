"""The model registry: immutable numbered versions, and movable aliases."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from .._util.arrays import owners_of
from .._util.errors import ModelFileError, SrldbError, UnknownNameError
from ..models.model import Model, is_path
from ..systems.protocol import HasWeights
from ..systems.training import Epoch
from . import corpora, instances, runs, tables
from .corpora import Corpus
from .session import Session, now

# An insert rewrites the last row group. With chunks this small, that is at most 30 MB however many models there are.
CHUNK = 256
_SLICE = 2**16  # chunks that are read at once
BLOB_MEMORY = "200MB"  # while a model is read or a large one is written, so that DuckDB does not cache a copy of it
_LARGE_BYTES = 100_000_000


@dataclass(frozen=True)
class Version:
    id: int
    name: str
    version: int
    sha256: str

    def __str__(self) -> str:
        return f"{self.name}:{self.version}"


def check_name(name: str, kind: str = "a model") -> None:
    if not name.strip() or is_path(name) or ":" in name or "@" in name:
        raise SrldbError(
            f"'{name}' cannot name {kind}: it must not be empty, contain : @ / or \\, or end in .srlmodel."
        )


def _versions(session: Session) -> list[Version]:
    models = tables.models.c
    return [
        Version(**row)
        for row in session.rows(sa.select(models.id, models.name, models.version, models.sha256).order_by("id"))
    ]


def resolve(session: Session, reference: str) -> Version:
    """Return the version that a reference means: name (the newest version), name:3 or name@alias."""
    versions = _versions(session)
    known = {str(each): each for each in versions} | {each.name: each for each in versions}
    by_id = {each.id: each for each in versions}
    known |= {
        f"{row['name']}@{row['alias']}": by_id[row["model_id"]] for row in session.rows(sa.select(tables.aliases))
    }
    if reference not in known:
        raise UnknownNameError.among("model", reference, known, "`srldb model list` shows them all.")
    return known[reference]


def holds(session: Session, model: Model) -> bool:
    return any(
        (each.name, each.version, each.sha256) == (model.name, model.version, model.sha256)
        for each in _versions(session)
    )


def read(session: Session, version: Version) -> bytes:
    """Return the model's bytes. They are read in slices, so that only one full copy is held in memory."""
    query = "SELECT data FROM stored_model_chunks WHERE model_id = ? AND chunk >= ? AND chunk < ? ORDER BY chunk"
    blob = io.BytesIO()
    for first in count(0, _SLICE):
        chunks = session.arrow(query, version.id, first, first + _SLICE)["data"].combine_chunks()
        whole = pa.ListArray.from_arrays([0, len(chunks)], chunks)
        blob.write(pc.binary_join(whole, pa.scalar(b"", chunks.type))[0].as_buffer())
        if len(chunks) < _SLICE:
            break
    return blob.getvalue()


def load(blob: bytes, version: Version) -> Model:
    model = Model.from_blob(blob, str(version), version.name, version.version)
    if model.sha256 != version.sha256:
        raise ModelFileError(f"{version} is damaged: it does not have the checksum that it was stored with.")
    return model


@dataclass(frozen=True)
class StagedModel:
    """A model converted to table rows. This is done before the store is locked."""

    model: Model
    rows: dict[sa.Table, pa.Table]  # its features, weights and epochs, where it has any

    @classmethod
    def of(cls, model: Model, epochs: Sequence[Epoch] = ()) -> "StagedModel":
        features, weights, first = [], [], 0
        for block in model.system.weights() if isinstance(model.system, HasWeights) else ():
            size = len(block.features)
            numbered = block.features.append_column("feature", pa.array(np.arange(first, first + size, dtype=np.int32)))
            features.append(numbered.append_column("stage", pa.repeat(block.stage, size)))
            labels = pa.DictionaryArray.from_arrays(
                block.matrix.indices.astype(np.int32), pa.array(block.labels, pa.string())
            )
            feature = (owners_of(np.diff(block.matrix.indptr)) + first).astype(np.int32)
            weights.append(
                pa.table({"feature": feature, "label": labels.dictionary_decode(), "weight": block.matrix.data})
            )
            first += size
        steps = [pa.Table.from_pylist([each._asdict() for each in epochs])] if epochs else []
        blocks = {tables.model_features: features, tables.model_weights: weights, tables.training_steps: steps}
        return cls(model, {table: pa.concat_tables(rows) for table, rows in blocks.items() if rows})


def add(session: Session, name: str, staged: StagedModel, used: Sequence[Corpus | None] = ()) -> Model:
    """Store the next version of `name`. `used` has the revision of each training corpus, where that is known."""
    check_name(name)
    model, description = staged.model, staged.model.description
    used = _still_stored(session, description.fingerprints, [each.id if each else None for each in used])
    number, version = session.next_number("model"), session.next_number(f"model:{name}")
    session.insert(
        tables.models,
        id=number,
        name=name,
        version=version,
        system=description.system,
        corpus=used[0] and used[0].name,
        corpus_fingerprint=description.corpus_fingerprint,
        layer=description.layer,
        feature_set=model.features and model.features.feature_set.name,
        parameters=json.dumps(model.parameters),
        libraries=json.dumps(description.libraries),
        lexicon_fingerprint=description.lexicon_fingerprint,
        parser=model.parser and model.parser.name,
        parser_version=model.parser and model.parser.version,
        size_bytes=len(model.blob),
        sha256=model.sha256,
        created_at=now(),
    )
    for place, corpus in enumerate(used, 1):
        if corpus:
            session.insert(tables.model_corpora, model_id=number, place=place, corpus_id=corpus.id)
    bounds = np.append(np.arange(0, len(model.blob), CHUNK), len(model.blob)).astype(np.int64)
    chunks = pa.Array.from_buffers(
        pa.large_binary(), len(bounds) - 1, [None, pa.py_buffer(bounds), pa.py_buffer(model.blob)]
    )
    for table, rows in staged.rows.items():
        session.load(table, rows, model_id=number)
    if len(model.blob) > _LARGE_BYTES:  # each thread needs buffers, so the limit holds only for one
        session.duckdb.execute(f"SET threads = 1; SET memory_limit = '{BLOB_MEMORY}'")
    session.load(tables.model_chunks, pa.table({"chunk": np.arange(len(chunks)), "data": chunks}), model_id=number)
    return Model(description, model.system, model.blob, f"{name}:{version}", name, version)


def corpora_of(session: Session, model: Model) -> list[Corpus | None]:
    """Return the stored revision, if any, of each of a model's training corpora. The model need not be stored."""
    query = """SELECT place, corpus_id FROM stored_model_corpora JOIN stored_models AS m ON m.id = model_id
        WHERE sha256 = ? ORDER BY name = ? AND version IS NOT DISTINCT FROM ?, m.id DESC"""
    pinned = dict(session.duckdb.execute(query, [model.sha256, model.name, model.version]).fetchall())
    fingerprints = model.description.fingerprints
    return _still_stored(session, fingerprints, [pinned.get(place + 1) for place in range(len(fingerprints))])


def _still_stored(session: Session, fingerprints: Sequence[str], ids: Sequence[int | None]) -> list[Corpus | None]:
    """Return the revision with each id, or failing that one with the same content, a newest revision if possible."""
    stored = sorted(corpora.revisions(session), key=lambda corpus: corpus.superseded)
    by_id, by_content = {each.id: each for each in stored}, {each.fingerprint: each for each in reversed(stored)}
    return [by_id.get(number or 0) or by_content.get(content) for content, number in zip_longest(fingerprints, ids)]


def set_alias(session: Session, reference: str, alias: str) -> Version:
    check_name(alias, "an alias")
    version, aliases = resolve(session, reference), tables.aliases
    session.delete(aliases, aliases.c.name == version.name, aliases.c.alias == alias)
    session.insert(aliases, name=version.name, alias=alias, model_id=version.id)
    return version


def remove_alias(session: Session, reference: str, alias: str) -> Version:
    aliases = tables.aliases
    version = resolve(session, f"{resolve(session, reference).name}@{alias}")
    session.delete(aliases, aliases.c.name == version.name, aliases.c.alias == alias)
    return version


def remove(session: Session, reference: str, *, force: bool) -> Version:
    version, aliases = resolve(session, reference), tables.aliases
    names = session.column(sa.select(aliases.c.alias).where(aliases.c.model_id == version.id).order_by("alias"))
    runs.release(session, tables.runs.c.model_id == version.id, f"The model {version}", force=force, aliases=names)
    session.delete(tables.models, tables.models.c.id == version.id)
    parts = tables.model_corpora, tables.model_chunks, tables.model_features, tables.model_weights
    for table in (*parts, tables.training_steps, aliases):
        session.delete(table, table.c.model_id == version.id)
    instances.drop_unneeded(session)
    return version
