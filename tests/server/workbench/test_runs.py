"""The pages of runs. What they share with the report is tested in tests/display/test_report.py."""

import re
from html import unescape
from pathlib import Path

import pytest
from markupsafe import Markup
from playwright.sync_api import expect
from small_corpora import GOLD_AND_SYSTEM, conll09
from span_corpora import GOLD, SYSTEM, up2

HOSTILE = "</script><img/src=x/onerror=window.ran=1>&'\""


def links(response, start):
    assert response.status_code == 200
    return [unescape(each) for each in re.findall(f'<a href="({re.escape(start)}[^"]*)"', response.text)]


def test_runs_are_listed_filtered_sorted_and_offered_for_comparison(saved, open_client):
    saved.save_score(conll09("other.txt", GOLD_AND_SYSTEM[0][0]), conll09("out.txt", GOLD_AND_SYSTEM[0][1]))
    client = open_client(saved)
    orders = {"": "321", "sort=arg_f1": "213", "corpus=gold": "21", "model=perfect": "2", "model=nobody": ""}
    for query, order in orders.items():
        assert links(client.get(f"/runs?{query}"), "/runs/") == [f"/runs/{run}" for run in order]
    assert links(client.get("/compare?a=1"), "/compare?a=1&amp;b") == ["/compare?a=1&b=2"]
    assert "There is no other such run" in client.get("/compare?a=3&b=3").text
    for path, status, message in [
        ("/runs/9", 404, "There is no run 9"),
        ("/compare?a=1&b=3", 400, "different corpora"),
        ("/runs/1?unit=span", 400, "no span scores"),
        ("/runs/1?page=0", 422, "page"),
    ]:
        response = client.get(path)
        assert (response.status_code, message in response.text) == (status, True)


def test_errors_link_to_their_sentence_in_the_newest_revision(saved, open_client):
    client = open_client(saved)
    editor = "/corpora/gold/edit/"
    assert links(client.get("/runs/1"), editor) == [f"{editor}1?predicate=2", f"{editor}2?predicate=2"]
    assert links(client.get("/runs/1?kind=sense"), editor) == [f"{editor}2?predicate=2"]
    saved.add_corpus([*saved.sentences("gold")][1:], "gold", replace=True)
    page = client.get("/runs/1")
    assert links(page, editor) == [f"{editor}1?predicate=2"]
    assert "on gold:1" in page.text


def test_a_run_with_spans_has_both_units(store, open_client):
    store.save_score(up2("gold.conllup", GOLD), up2("system.conllup", SYSTEM))
    client = open_client(store)
    heads, spans = (client.get(each).text for each in links(client.get("/runs/1"), "/runs/1?unit"))
    assert "boundary: " not in heads
    assert "boundary: “The old man” → “old man” A0" in Markup(spans).striptags()
    assert 'href="?kind=boundary&amp;unit=span#errors"' in spans


@pytest.fixture
def many(store):
    """Run 1 has an error in each of 30 sentences, and run 2 in the first ten."""
    sentence = "{} w N _ 2 SBJ _ {} \n went go V _ 0 ROOT go.01 _"
    words = [HOSTILE, *(f"w{number}" for number in range(2, 31))]
    gold = conll09("gold.txt", *(sentence.format(word, "A0") for word in words))
    for labels in ([HOSTILE, "_"] * 15, ["A1"] * 10 + ["A0"] * 20):
        store.save_score(gold, conll09("s.txt", *map(sentence.format, words, labels)), name=HOSTILE)
    return store


@pytest.mark.slow
def test_the_server_filters_and_pages_errors_and_all_pages_are_accessible(many, live, page, check_accessibility):
    def assert_listed(*sentences):
        expect(page.locator("article h3")).to_have_text([f"Sentence {each}, predicate 2" for each in sentences])

    page.goto(f"{live(many)}/runs")
    check_accessibility(page)
    page.get_by_role("link", name="Compare run 1").click()
    page.get_by_role("link", name="Compare with run 2").click()
    expect(page.locator(".verdict")).to_contain_text(f"Run 2 ({HOSTILE}) is better than run 1")
    expect(page.locator("#count")).to_have_text("40 errors in 30 propositions")
    page.get_by_role("link", name="Next →").click()
    assert_listed(*range(21, 31))
    page.get_by_label("Errors of").select_option("kept")
    assert_listed(*range(1, 11))
    page.locator(".heat a").first.click()
    assert_listed(*range(1, 31, 2))
    expect(page.get_by_label("predicted label")).to_have_value(HOSTILE)
    page.get_by_role("searchbox").fill(HOSTILE)
    assert_listed(1)
    page.reload()
    expect(page.locator(".srl b.found")).to_have_text(HOSTILE)
    check_accessibility(page)
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
    page.go_back()
    assert_listed(*range(1, 31, 2))
    page.go_back()
    assert_listed(*range(1, 11))
    assert page.url.endswith("/compare?a=1&b=2&of=kept#errors")

    many.report(2, output="report.html")
    with page.context.browser.new_page(viewport={"width": 360, "height": 640}) as phone:
        phone.goto(Path("report.html").resolve().as_uri())
        check_accessibility(phone)
        assert phone.evaluate("document.documentElement.scrollWidth") == 360
