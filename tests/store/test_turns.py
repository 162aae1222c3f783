"""Threads and processes that use one store at the same time."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from strategies import TEXTS, saved

import srldb
from srldb.store.database import Database
from srldb.store.turns import Turns, WaitingSign


@pytest.fixture
def database(store):
    store.import_corpus(saved(TEXTS["conll09"]), "c")
    return Database(store.path)


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_readers_run_together_and_keep_the_lock_until_the_last_ends(database, store):
    write = [sys.executable, "-c", "import duckdb; duckdb.connect('srl.duckdb')"]
    with ThreadPoolExecutor(1) as pool, database.reading():
        assert pool.submit(srldb.open("srl.duckdb").corpus).result(30).name == "c"
        assert b"Could not set lock" in subprocess.run(write, capture_output=True).stderr
    assert subprocess.run(write).returncode == 0


def test_a_reader_that_joins_another_is_contained(database, store):
    settings = "SELECT current_setting('enable_external_access'), current_setting('python_enable_replacements')"
    with database.reading():
        assert store.sql(settings) == [(False, False)]


def test_a_writer_holds_up_no_other_store(database, tmp_path):
    with ThreadPoolExecutor(1) as pool, database.writing():
        other = srldb.open(tmp_path / "other.duckdb")
        assert pool.submit(other.import_corpus, "corpus.txt", "d").result(30).name == "d"


def test_writing_while_the_same_thread_reads_fails_instead_of_hanging(database, store):
    with database.reading(), pytest.raises(srldb.StoreLockedError, match="This thread"):
        store.remove_corpus("c")
    store.remove_corpus("c")


def test_turns_are_granted_in_the_order_of_arrival():
    turns, order = Turns(), []

    def take(name):
        with turns.taken(shared=name == "reader"):
            order.append(name)

    with ThreadPoolExecutor(3) as pool, turns.taken(shared=True):
        for waiting, name in enumerate(["writer", "reader", "last writer"], 1):
            pool.submit(take, name)
            until(lambda: len(turns._queue) == waiting)  # noqa: B023
        assert order == []
    assert order == ["writer", "reader", "last writer"]


def test_overlapping_readers_let_another_process_write(database, store):
    done, entered = threading.Event(), [0]

    def read():
        """Stay until the next reader is in, so that the file is never free unless readers give way."""
        while not done.is_set():
            with database.reading():
                entered[0] = mine = entered[0] + 1
                deadline = time.monotonic() + 0.5
                while entered[0] == mine and time.monotonic() < deadline:
                    time.sleep(0.01)

    with ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(read) for _ in range(3)]
        removal = subprocess.run([sys.executable, "-c", "import srldb; srldb.open().remove_corpus('c')"])
        done.set()
    assert (removal.returncode, store.corpora(), [each.result() for each in readers]) == (0, [], [None] * 3)
    assert {path.name for path in Path().iterdir()} == {"corpus.txt", "srl.duckdb"}


def test_the_sign_of_a_killed_writer_is_ignored(tmp_path):
    sign = WaitingSign(tmp_path / "srl.duckdb")
    sign.show()
    assert sign.is_shown()
    os.utime(tmp_path / ".srl.duckdb.waiting", (0, time.time() - 2))
    assert not sign.is_shown()
