"""The stores and models of every release, from fixtures/make.py. Never write a released folder anew."""

import gzip
import json
from pathlib import Path

import pytest
from fixtures.make import labels

import srldb

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("fixtures/*/expected.json"))
assert RELEASES
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def expected(release, key):
    return json.loads((release / "expected.json").read_text())[key]


def assert_labels(model, release, wanted):
    given = labels(model, release / "input.conllu")
    assert [row[:-1] for row in given] == [row[:-1] for row in wanted]
    assert [row[-1] for row in given] == pytest.approx([row[-1] for row in wanted], abs=1e-4)


def test_its_model_files_label_as_they_did(release):
    for name, wanted in expected(release, "labels").items():
        assert_labels(srldb.load_model(release / f"{name}.srlmodel"), release, wanted)


def test_its_store_upgrades_and_holds_what_it_did(release, store):
    store.path.write_bytes(gzip.decompress((release / "store.duckdb.gz").read_bytes()))
    store.upgrade()
    assert store.check().problems == []
    assert store.sql("FROM stored_entries ANTI JOIN stored_entry_contents USING (entry)") == []
    for query, rows in expected(release, "queries").items():
        assert [list(row) for row in store.sql(query)] == rows
    assert_labels(store.model("pipeline@best"), release, expected(release, "labels")["pipeline"])
    assert store.model("crf").blob == (release / "crf.srlmodel").read_bytes()
    assert store.evaluate("crf", "dev").id == 3
