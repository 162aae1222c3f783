import hashlib
import io
import json
import random
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import srldb
from srldb.models import archive
from srldb.models import file as model_file
from srldb.models.model import Model


@pytest.fixture(scope="module")
def model(trained_file):
    return srldb.open(trained_file).model("m:1")


def load(blob):
    Path("m.srlmodel").write_bytes(blob)
    return srldb.load_model("m.srlmodel")


def repacked(model, **changes):
    return model_file.to_bytes(replace(model.description, **changes), model.system)


def with_features(model, **changes):
    return model_file.to_bytes(model.description, replace(model.system, features=replace(model.features, **changes)))


def test_a_loaded_model_packs_to_the_bytes_that_it_came_from(model):
    assert repacked(model) == model.blob
    assert model.sha256 == hashlib.sha256(model.blob).hexdigest()


def test_any_changed_byte_is_reported_as_damage(model):
    size = len(model.blob)
    for at in [*range(2, 100), *random.Random(0).sample(range(2, size), 20), *range(size - 300, size)]:
        for bits in (0x01, 0xFF):
            blob = bytearray(model.blob)
            blob[at] ^= bits
            with pytest.raises(srldb.ModelFileError, match="damaged"):
                Model.from_blob(bytes(blob), "m.srlmodel", "m")


@pytest.mark.parametrize("length", [2, 1_000, -70, -1])
def test_a_file_that_was_cut_short_is_reported_as_damaged(model, length):
    with pytest.raises(srldb.ModelFileError, match=r"m\.srlmodel is damaged"):
        load(model.blob[:length])


def test_a_newer_format_asks_for_an_upgrade(model, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(archive, "FORMAT", archive.FORMAT + 1)
        blob = repacked(model)
    with pytest.raises(srldb.ModelFileError, match=r"newer srldb.*Upgrade"):
        load(blob)


def test_an_unknown_system_asks_for_an_upgrade(model):
    with pytest.raises(srldb.ModelFileError, match=r"quantum model.*Upgrade"):
        load(repacked(model, system="quantum"))


def test_a_model_that_would_unpack_beyond_the_limit_is_refused(model, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED", len(model.blob))
    with pytest.raises(srldb.ModelFileError, match="limit for a model"):
        load(model.blob)


def test_files_that_are_not_models_are_refused():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as other:
        other.writestr("notes.txt", "notes")
    for blob in (b"", b"1\tword\n", packed.getvalue()):
        with pytest.raises(srldb.ModelFileError, match="not a srldb model"):
            load(blob)


def test_the_sql_in_a_model_cannot_read_files(model):
    Path("private.txt").write_text("private")
    reading = "(SELECT content FROM read_text('private.txt'))"
    templates = [replace(each, expression=reading, kind="single") for each in model.features.templates]
    with pytest.raises(srldb.SrldbError, match="disabled"):
        load(with_features(model, templates=templates)).label(srldb.read(srldb.sample.SAMPLE))


def forged(model, change=lambda document: None, method=zipfile.ZIP_DEFLATED):
    """A changed file whose checksum is right."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(model.blob)) as old, zipfile.ZipFile(packed, "w", method) as new:
        document = json.loads(old.read("model.json"))
        change(document)
        for name in old.namelist():
            new.writestr(name, json.dumps(document) if name == "model.json" else old.read(name))
        new.comment = b"0" * 64
    body = packed.getvalue()[:-64]
    return body + hashlib.sha256(body).hexdigest().encode()


def first_array(value):
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return (
        value if isinstance(value, dict) and "dtype" in value else next(filter(None, map(first_array, members)), None)
    )


@pytest.mark.parametrize(
    "claim",
    [
        {"shape": [2**30]},
        {"shape": [-1]},
        {"shape": [2**32, 2**32]},
        {"shape": [0, 2**40]},
        {"offset": 2**70},
        {"dtype": "object"},
    ],
    ids=str,
)
def test_an_array_that_claims_more_than_the_file_holds_is_refused(model, claim):
    with pytest.raises(srldb.ModelFileError, match="damaged"):
        load(forged(model, lambda document: first_array(document).update(claim)))


@pytest.mark.parametrize("claim", [{"templates": None}, {"context": {"nodes": 1}}, {"tagsets": {"pos": [[]]}}], ids=str)
def test_a_value_of_the_wrong_type_is_refused(model, claim):
    with pytest.raises(srldb.ModelFileError, match="damaged"):
        load(
            forged(
                model,
                lambda document: (
                    document["description"] if "tagsets" in claim else document["system"]["features"]
                ).update(claim),
            )
        )


def test_a_compression_method_with_unbounded_output_is_refused(model):
    assert load(forged(model)).features == model.features
    with pytest.raises(srldb.ModelFileError, match="damaged"):
        load(forged(model, method=zipfile.ZIP_BZIP2))


def test_arrays_count_towards_the_limit_at_their_size_in_memory(model, monkeypatch):
    blob = repacked(model, sentences=np.zeros(10_000_000, np.int64))  # which are stored as one byte each
    assert len(load(blob).description.sentences) == 10_000_000
    monkeypatch.setattr(archive, "MAX_UNPACKED", 50_000_000)
    with pytest.raises(srldb.ModelFileError, match="limit for a model"):
        load(blob)


def test_a_file_member_is_read_without_a_copy():
    blob = archive.pack({archive.DOCUMENT: b"{}", "files/graph": b"abc" * 100})
    content = archive.Archive(blob, "m").read("files/graph")
    assert content == b"abc" * 100 and content.obj is blob


@pytest.mark.parametrize("relation", ["nodes", "path"])
@pytest.mark.parametrize(
    "sql",
    [
        "COPY words TO 'out.csv'",
        "SELECT 1; COPY words TO 'out.csv'",
        "EXPLAIN ANALYZE COPY words TO 'out.csv'",
        "FROM read_text('m.srlmodel')",
        "FROM enable_logging(storage = 'file', storage_path = 'logs')",
        "LOAD './m.srlmodel'",
    ],
)
def test_the_context_in_a_model_cannot_write_read_files_or_load_extensions(model, relation, sql):
    altered = load(with_features(model, context=model.features.context | {relation: sql}))
    with pytest.raises(srldb.SrldbError, match=r"read-only|exactly one|disabled"):
        altered.label(list(srldb.read(srldb.sample.SAMPLE))[:2])
    assert [path.name for path in Path().iterdir()] == ["m.srlmodel"]
