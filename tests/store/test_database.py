import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pytest
from alembic.config import Config
from alembic.script import ScriptDirectory
from strategies import TEXTS, numbered, saved

import srldb
from srldb.store import tables
from srldb.store.database import Database
from srldb.store.session import REVISION, VERSION_TABLE


@pytest.fixture
def filled(store):
    store.import_corpus(saved(TEXTS["conll09"]), "c")
    return store


def assert_refused_and_untouched(store, message):
    file = saved(numbered(1, 2))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for operation in (store.corpora, lambda: store.import_corpus(file, "new"), lambda: store.remove_corpus("c")):
        with pytest.raises(srldb.StoreError, match=message):
            operation()
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@contextmanager
def held_by_another_process(path, *, read_only):
    code = f"import duckdb, sys; c = duckdb.connect({str(path)!r}, read_only={read_only}); print(); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-uc", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        yield holder


def test_the_migrations_give_the_tables_of_a_new_store(filled, tmp_path):
    Database(path := tmp_path / "migrated.duckdb").migrate(path)
    query = """SELECT table_name, column_name, data_type, is_nullable, column_default
        FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid) ORDER BY table_name, column_index"""
    migrated = srldb.open(path).sql(query)
    assert migrated == filled.sql(query)
    assert {row.table_name for row in migrated} == {*tables.metadata.tables, VERSION_TABLE}


def test_the_definitions_name_the_last_migration():
    config = Config()
    config.set_main_option("script_location", "srldb_migrations:")
    assert ScriptDirectory.from_config(config).get_heads() == [REVISION]


def test_a_newer_store_is_refused(filled):
    with duckdb.connect(filled.path) as connection:
        connection.execute(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    assert_refused_and_untouched(filled, "newer srldb.*Upgrade")


@pytest.mark.parametrize("content", ["", "a,b\n1,2\n", "text " * 5_000], ids=["empty", "short", "long"])
def test_a_file_that_is_no_database_is_refused(store, content):
    saved(content, store.path)
    assert_refused_and_untouched(store, "is not a srldb store")


@pytest.mark.parametrize("connect", [duckdb.connect, sqlite3.connect], ids=["duckdb", "sqlite"])
def test_the_database_of_another_program_is_refused(store, connect):
    with closing(connect(store.path)) as connection:
        connection.execute("CREATE TABLE corpora (name TEXT)")
    assert_refused_and_untouched(store, "is not a srldb store")


def test_a_store_that_was_cut_off_is_refused(filled):
    filled.path.write_bytes(filled.path.read_bytes()[:20_000])
    assert_refused_and_untouched(filled, "srl.duckdb cannot be opened")


def test_a_folder_is_no_store(tmp_path):
    with pytest.raises(srldb.StoreError, match="is not a srldb store"):
        srldb.open(tmp_path).corpora()


def test_a_store_needs_an_existing_folder():
    with pytest.raises(srldb.StoreError, match="folder absent does not exist"):
        srldb.open("absent/srl.duckdb").import_corpus(saved(TEXTS["conllu"]))


def test_a_locked_store_names_its_holder(filled):
    filled._database.wait = 0
    with held_by_another_process(filled.path, read_only=False) as holder:
        assert_refused_and_untouched(filled, f"locked by process {holder.pid}")
    assert filled.corpus().name == "c"


def test_another_reader_blocks_writing_alone(filled):
    filled._database.wait = 0
    with held_by_another_process(filled.path, read_only=True):
        assert filled.corpus().name == "c"
        with pytest.raises(srldb.StoreLockedError):
            filled.remove_corpus("c")


def test_a_connection_of_the_same_program_is_named(filled):
    with duckdb.connect(filled.path), pytest.raises(srldb.StoreLockedError, match="another DuckDB connection"):
        filled.corpora()


def test_threads_share_a_store_that_they_create(store):
    file = saved(TEXTS["conllu"])
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda name: store.import_corpus(file, name), "abc"))
    assert [corpus.name for corpus in store.corpora()] == ["a", "b", "c"]


def test_an_interrupted_write_leaves_nothing(filled):
    with pytest.raises(KeyboardInterrupt), Database(filled.path).writing() as session:
        session.delete(tables.corpora)
        session.duckdb.execute("DELETE FROM stored_entry_tokens")
        raise KeyboardInterrupt
    assert filled.sql("SELECT count(*) FROM tokens") == [(3,)]


@pytest.mark.parametrize("name", ["it's #1 ü?.db", "tokens.csv", "main.duckdb", ":memory:"])
def test_any_file_name_can_be_a_store(name):
    srldb.open(name).import_corpus(saved(TEXTS["conllu"]))
    assert srldb.open(name).sql("SELECT count(*) FROM tokens") == [(3,)]
    assert {path.name for path in Path().iterdir()} == {name, "corpus.txt"}
