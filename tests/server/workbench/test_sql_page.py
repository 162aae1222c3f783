import csv
import io
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest
from playwright.sync_api import expect

from srldb.server.workbench import query_pool
from srldb.server.workbench.sql import EXAMPLES

ENDLESS = "SELECT max(hash(range)) FROM range(1_000_000_000_000_000)"


@pytest.fixture(scope="module", autouse=True)
def no_worker_is_left():
    yield
    query_pool.stop_idle()


@pytest.fixture
def ask(client):
    return lambda sql, **more: client.get("/sql", params={"sql": sql, **more})


def test_the_examples_run_and_sentences_are_links(ask):
    assert {ask(each).status_code for each in EXAMPLES.values()} == {200}
    assert 'href="/corpora/sample/sentences/7"' in ask("FROM sentences").text


def test_a_long_result_is_cut_and_says_so(ask):
    assert "The first 1,000 rows" in ask("FROM range(1_000_000_000_000)").text
    assert ">1,000 rows" in ask("FROM range(1000)").text
    wide = ask("SELECT repeat('x', 10_000) FROM range(1000)").text
    assert "The first 500 rows" in wide and len(wide) < 1_200_000


def test_a_download_is_whole_and_keeps_text_as_text(ask):
    reply = ask("""SELECT '=1+1' AS "@a", -range AS n, '猫,"\n' AS b, NULL AS c FROM range(1, 2001)""", download=1)
    assert reply.headers["content-disposition"].startswith("attachment") and reply.content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(io.StringIO(reply.content.decode("utf-8-sig"))))
    assert (rows[0], rows[-1], len(rows)) == (["'@a", "n", "b", "c"], ["'=1+1", "-2000", '猫,"\n', ""], 2001)
    refused = ask("FROM range(1_000_000_000_000)", download=1)
    assert refused.status_code == 400 and "at most 1,000,000 rows" in refused.text


def test_a_query_can_only_read_the_store(ask):
    Path("notes.txt").write_text("private")
    for sql in ("DELETE FROM stored_corpora", f"FROM read_text('{Path('notes.txt').absolute()}')", "SELEC", "FROM \0"):
        reply = ask(sql)
        assert reply.status_code == 400 and 'role="alert"' in reply.text and "private" not in reply.text


def test_a_value_that_python_cannot_hold_is_explained(ask):
    assert "Cast its column" in ask("SELECT INTERVAL 100_000_000 YEAR").text


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit")
def test_memory_is_limited(ask):
    assert "more than 2 GB" in ask("SELECT len(repeat('x', 4_000_000_000 + range)) FROM range(1)").text


def test_a_query_is_stopped_at_the_time_limit(ask, monkeypatch):
    monkeypatch.setattr(query_pool, "SECONDS", 0.2)
    assert "stopped after 0.2 seconds" in ask(ENDLESS).text


def test_a_slow_query_holds_up_no_page_and_gives_way_to_a_writer(ask, client, trained, monkeypatch):
    monkeypatch.setattr(query_pool, "SECONDS", 60)
    monkeypatch.setattr(query_pool, "_WRITER_SECONDS", 0.2)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(ask, ENDLESS)
        with pytest.raises(duckdb.IOException, match="Could not set lock"):
            while not slow.done():
                duckdb.connect(trained.path).close()
                time.sleep(0.1)
        assert client.get("/corpora/sample").status_code == 200 and not slow.done()
        trained.alias_model("m", "best")
        assert slow.result().status_code == 503 and "a change to the store was waiting" in slow.result().text


def test_in_a_browser(page, live, trained, check_accessibility):
    page.goto(f"{live(trained)}/sql")
    query = "\nSELECT '</textarea><img src=x>' AS \"<i>\""
    page.keyboard.insert_text(query)
    page.keyboard.press("Control+Enter")
    expect(page.locator("table :is(th, td)")).to_have_text(["<i>", "</textarea><img src=x>"], timeout=15_000)
    expect(page.locator("textarea")).to_have_value(query)
    check_accessibility(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.path().read_text("utf-8-sig") == "<i>\n</textarea><img src=x>\n"
