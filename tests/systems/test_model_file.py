import hashlib
import io
import random
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import srldb
from srldb.systems import model_file
from srldb.systems.model import Model


@pytest.fixture(scope="module")
def model(trained_file):
    return srldb.open(trained_file).model("m:1")


def load(blob):
    Path("m.srlmodel").write_bytes(blob)
    return srldb.load_model("m.srlmodel")


def repacked(model, **changes):
    return model_file.pack({"description": replace(model.description, **changes), "system": model.system})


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
        newer.setattr(model_file, "FORMAT", model_file.FORMAT + 1)
        blob = repacked(model)
    with pytest.raises(srldb.ModelFileError, match=r"newer srldb.*Upgrade"):
        load(blob)


def test_an_unknown_system_asks_for_an_upgrade(model):
    with pytest.raises(srldb.ModelFileError, match=r"quantum model.*Upgrade"):
        load(repacked(model, system="quantum"))


def test_a_model_that_would_unpack_beyond_the_limit_is_refused(model, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_UNPACKED", len(model.blob))
    with pytest.raises(srldb.ModelFileError, match="limit for a model"):
        load(model.blob)


def test_other_files_are_no_models():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as other:
        other.writestr("notes.txt", "notes")
    for blob in (b"", b"1\tword\n", archive.getvalue()):
        with pytest.raises(srldb.ModelFileError, match="not a srldb model"):
            load(blob)


def test_the_sql_in_a_model_cannot_read_files(model):
    Path("private.txt").write_text("private")
    reading = "(SELECT content FROM read_text('private.txt'))"
    templates = [replace(each, expression=reading, kind="single") for each in model.description.templates]
    with pytest.raises(srldb.SrldbError, match="disabled"):
        load(repacked(model, templates=templates)).label(srldb.read(srldb.sample.SAMPLE))
