"""The report and the drawings, in a real browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect
from small_corpora import conll09

import srldb

HOSTILE = ["<script>window.ran=1</script>", "</script><img/src=x/onerror=window.ran=1>", "'\"&amp;{{7*7}}", "<!--"]


@pytest.fixture
def page(browser):
    """Fails the test that makes it log anything, or ask for anything but the page."""
    page, noise = browser.new_page(offline=True), []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)
    page.on("request", lambda request: request.url == Path("page.html").resolve().as_uri() or noise.append(request.url))
    yield page
    page.close()
    assert not noise


@pytest.fixture
def report(page, store):
    def show(*runs, **options):
        store.report(*runs, output="page.html", **options)
        page.goto(Path("page.html").resolve().as_uri())

    return show


def assert_listed(page, *sentences):
    expect(page.locator("article:visible h4")).to_contain_text([f"Sentence {number}," for number in sentences])
    expect(page.locator("article:visible")).to_have_count(len(sentences))


def chain(words, label):
    """A sentence whose first word is the predicate, and whose last has this label."""
    rows = [f"{word} {word} N _ {at} compound:prt _ _" for at, word in enumerate(words)]
    rows[0], rows[-1] = rows[0].replace("_ _", "go.01 _"), rows[-1][:-1] + label
    return "\n".join(rows)


def save(store, words, gold="A0", predicted="A1", **options):
    store.save_score(conll09("g.txt", chain(words, gold)), conll09("s.txt", chain(words, predicted)), **options)


def test_search_filters_and_the_heat_map_choose_the_errors(saved, report, page):
    report(1)
    assert_listed(page, 1, 2)
    page.get_by_label("Search").fill("BO  ran")
    assert_listed(page, 2)
    page.get_by_label("Kind").select_option("label")
    assert_listed(page)
    expect(page.locator("#count")).to_have_text("No error matches.")
    page.get_by_role("button", name="Clear").click()
    assert_listed(page, 1, 2)
    page.get_by_label("gold label").select_option("A0")
    assert_listed(page, 2)
    page.locator(".heat tr", has=page.get_by_role("rowheader", name="A2")).get_by_role("link").click()
    assert_listed(page, 1)
    assert page.locator("article:visible .missed").all_inner_texts() == ["A2", "A1"]
    assert page.locator("article:visible .wrong").all_inner_texts() == ["A1", "A1"]


def test_two_runs_filter_by_what_was_fixed_and_broken(trained, report, page):
    trained.train("sample-train", name="thesis", features="thesis-en", reranker=False, jobs=1)
    trained.evaluate("thesis", "sample-dev", gold_senses=True)
    report(1, 2)
    found = trained.compare(1, 2, resamples=1, limit=1000)
    for change, examples in (("fixed", found.fixed_examples), ("broken", found.broken_examples)):
        page.get_by_label("Change").select_option(change)
        places = sorted({(each["sentence"], each["predicate"]) for each in examples})
        assert places
        assert_listed(page, *(sentence for sentence, _ in places))
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("article:visible")).to_have_count(20)
    page.get_by_role("button", name="Show more").click()
    assert page.locator("article:visible").count() == page.locator("article").count() > 20


def test_every_chart_shows_sql_that_runs_and_a_selected_set_has_its_curve(trained, report, page):
    trained.select_features("sample-train", "s", stages="ac", pool="ArgDeprel,Position,PredPOS", jobs=1)
    report(trained.train("sample-train", dev="sample-dev", features="s", reranker=False, jobs=1).run.id)
    queries = page.locator("figure pre").all_text_contents()
    assert len(queries) == page.locator("figure").count() > 10
    assert all(map(trained.sql, queries))
    assert page.locator(".curve th").all_inner_texts() == trained.feature_set("s").union("ac")


@pytest.mark.parametrize("label", HOSTILE[1:3])
def test_markup_in_words_labels_and_names_shows_as_text(store, report, page, label):
    save(store, HOSTILE, HOSTILE[0], label, name=label)
    page.set_viewport_size({"width": 400, "height": 800})
    report(1, 1)
    page.locator(".heat a").click()
    assert_listed(page, 1)
    assert page.locator(".srl b").all_inner_texts() == HOSTILE == page.locator(".text").inner_text().split()
    assert page.locator("article :is(.missed, .wrong)").all_inner_texts() == [HOSTILE[0], label]
    assert page.get_by_label("predicted label").input_value() == label
    assert page.title() == page.locator("h1").inner_text() == f"{label} on g"
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [None, 1, 0]


def test_a_long_chinese_sentence_in_a_narrow_window(store, report, page):
    save(store, ["我们", "喜欢", *["图书馆"] * 15])
    page.set_viewport_size({"width": 380, "height": 800})
    report(1)
    page.get_by_label("Search").fill("我们喜欢")
    assert_listed(page, 1)
    drawing = page.locator("article .srl")
    drawing.scroll_into_view_if_needed()
    expect(drawing.locator(".wrong")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    page.set_viewport_size({"width": 900, "height": 800})
    overflow = "drawing => drawing.scrollWidth - drawing.clientWidth"
    assert drawing.evaluate(overflow) > 100
    page.get_by_label("Shrink long sentences to the page width").check()
    assert drawing.evaluate(overflow) <= 2


def test_arcs_end_on_the_middle_of_their_words_and_hold_their_names(store, report, page):
    sentence = "a a N _ 2 compound:prt _ {} \n b b V _ 0 ROOT a_very_long_sense.01 _"
    store.save_score(conll09("g.txt", sentence.format("A0")), conll09("s.txt", sentence.format("_")))
    report(1)
    arc, (first, second) = page.locator(".srl i"), (word.bounding_box() for word in page.locator(".srl b").all())
    box = arc.bounding_box()
    assert box["x"] == pytest.approx(first["x"] + first["width"] / 2, abs=4)
    assert box["x"] + box["width"] == pytest.approx(second["x"] + second["width"] / 2, abs=4)
    assert arc.evaluate("arc => arc.scrollWidth <= arc.offsetWidth")


def test_a_run_without_errors_and_a_cut_list_say_so(saved, report, page):
    report(2)
    expect(page.get_by_text("Run 2 has no errors.")).to_be_visible()
    report(1, limit=1)
    assert_listed(page, 1)
    expect(page.get_by_text("The first 1 of 2 propositions")).to_be_visible()


def test_a_sentence_draws_itself_for_a_notebook(page):
    (sentence,) = srldb.read(conll09("g.txt", chain(HOSTILE, HOSTILE[0])))
    page.set_content(sentence._repr_html_())
    assert page.locator("b").all_inner_texts() == HOSTILE
    assert page.locator("em").all_inner_texts() == ["go.01", HOSTILE[0]]
    word, label = page.locator("b").last.bounding_box(), page.locator("em").last.bounding_box()
    assert label["x"] + label["width"] / 2 == pytest.approx(word["x"] + word["width"] / 2, abs=1)
    assert (page.locator("i").count(), page.evaluate("window.ran")) == (3, None)
