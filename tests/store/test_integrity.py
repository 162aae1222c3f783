import duckdb
import pytest
from strategies import TEXTS, saved

import srldb
from srldb.store import integrity, tables

BLOCK, HEADERS = 256 * 1024, 3 * 4096


@pytest.mark.slow
def test_a_store_in_use_is_sound(trained):
    for name, text in TEXTS.items():
        trained.import_corpus(saved(text), name)
        trained.parse(name, "m", save_as=f"{name} parsed", predicates="find")
    trained.alias_model("m", "best")
    trained.evaluate("m", "sample-dev", predicates="find", store_pool=True)
    trained.add_corpus(trained.sentences("sample"), "sample-dev", replace=True)
    trained.remove_corpus("sample-train")
    assert trained.check().problems == []


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            "DELETE FROM stored_corpora WHERE name = 'sample-dev'",
            "stored_runs, (corpus_id) refers to no row of stored_corpora",
        ),
        ("INSERT INTO stored_aliases VALUES ('m', 'best', 7)", "stored_aliases, (model_id, name) refers to no row"),
        ("INSERT INTO stored_runs FROM stored_runs", "stored_runs, (id) repeats 1 value"),
        ("UPDATE stored_corpora SET tokens = 5 WHERE name = 'sample'", "'sample' should have 5 tokens"),
        (
            "UPDATE stored_entry_tokens SET lemma = 'x' WHERE rowid = 3",
            "'sample' differs from its rows in stored_entry_tokens",
        ),
        (
            "DELETE FROM stored_entry_arguments WHERE rowid = 3",
            "'sample' differs from its rows in stored_entry_arguments",
        ),
        ("UPDATE stored_entries SET source = replace(source, 'ARG0', 'ARG1')", "does not match its fingerprint"),
        ("UPDATE stored_entries SET source = 'x' WHERE rowid = 0", "'sample' cannot be read"),
        ("UPDATE stored_entries SET source = NULL WHERE rowid = 0", "'sample' cannot be read"),
        ("UPDATE stored_entry_contents SET content = 'x' WHERE rowid = 3", "its rows in stored_entry_contents"),
        ("UPDATE stored_members SET uid = 'same' WHERE sentence < 3", "two sentences with the same uid"),
        ("DELETE FROM stored_members WHERE rowid = 3", "gaps or repeats"),
        ("UPDATE stored_model_chunks SET data = 'x' WHERE chunk = 9", "m:1 does not have the checksum"),
        ("DELETE FROM stored_model_chunks", "m:1 does not have the checksum"),
        ("UPDATE stored_model_weights SET weight = 9 WHERE rowid = 3", "m:1 differs from its rows"),
        ("DELETE FROM stored_outcomes WHERE rowid = 3", "run 1 do not add up"),
        ("UPDATE stored_runs SET arg_f1 = 100", "run 1 do not add up"),
        ("UPDATE stored_outcomes SET sentence = 9999 WHERE rowid = 3", "Run 1 has outcomes on words"),
        ("DELETE FROM stored_column_codes WHERE rowid = 3", "instances of the corpus 'sample-train'"),
        ("DELETE FROM stored_column_values WHERE rowid = 3", "have unknown or repeated codes"),
        ("DELETE FROM stored_counters WHERE name = 'model:m'", "counter model:m is behind"),
        ("DROP TABLE stored_pools", "stored_pools is missing"),
        ("DROP VIEW errors", "view errors is missing"),
    ],
)
def test_damage_is_found_and_named(trained, damage, message):
    with duckdb.connect(trained.path) as connection:
        connection.execute(damage)
    assert message in "\n".join(trained.check().problems)


def test_a_changed_byte_in_any_block_is_found(store):
    store.import_corpus(saved(TEXTS["conll09"]))
    store.compact()
    assert store.info()["free_bytes"] == 0
    sound = store.path.read_bytes()
    for at in [100, 4096 + 100, *range(HEADERS + 1_000, len(sound), BLOCK)]:
        store.path.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        assert "damaged" in store.check().problems[0]
        with pytest.raises(srldb.StoreError, match="damaged"):
            store.compact()


def test_every_column_that_names_a_record_is_checked():
    checked = {
        (child.table, name)
        for child, _ in (map(integrity.Columns.of, r) for r in integrity.REFERENCES)
        for name in child.names
    }
    naming = {
        (name, c.name) for name, table in tables.metadata.tables.items() for c in table.c if c.name.endswith("_id")
    }
    assert naming - checked == {("stored_entries", "sent_id"), ("stored_edits", "sent_id")}
