"""The report and the drawings, in a real browser."""

import re
from pathlib import Path

import pytest
from markupsafe import Markup
from playwright.sync_api import expect
from small_corpora import conll09

import srldb

HOSTILE = ["<script>window.ran=1</script>", "</script><img/src=x/onerror=window.ran=1>", "'\"&amp;{{7*7}}", "<!--"]


@pytest.fixture
def page(browser):
    """Fails the test that makes it log anything, or ask for anything but the page."""
    page, noise = browser.new_page(offline=True), []
    address = Path("page.html").resolve().as_uri()
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", lambda error: noise.append(error))
    page.on("request", lambda request: request.url.startswith(address) or noise.append(request.url))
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
    titles = [re.compile(f"^Sentence {number},") for number in sentences]
    expect(page.locator("article:visible h3")).to_have_text(titles)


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
    expect(page.locator("#count")).to_have_text("6 errors in 2 propositions")
    for explanation in ["6 errors, by kind", "right argument, wrong label", "head word and label", "several errors"]:
        expect(page.get_by_text(explanation)).to_be_visible()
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
    assert page.locator("article:visible .chosen").all_inner_texts() == ["label: “Bo” A2 → A1", "A2", "A1"]
    expect(page.locator("#count")).to_be_focused()


def test_filters_and_pages_are_in_the_url_and_a_new_filter_starts_at_the_top(store, report, page):
    gold = [chain(["go", "on", "now"], "A0")] * 50
    store.save_score(
        conll09("g.txt", *gold), conll09("s.txt", *(chain(["go", "on", "now"], each) for each in ["A1", "_"] * 25))
    )
    report(1)
    page.locator("article").nth(12).scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    page.get_by_label("Kind").focus()
    page.get_by_label("Kind").select_option("missed")
    assert_listed(page, *range(2, 41, 2))
    expect(page.locator("article:visible").first).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Kind")).to_be_focused()
    page.get_by_role("link", name="Next").press("Enter")
    assert_listed(page, 42, 44, 46, 48, 50)
    expect(page.locator("#count")).to_be_focused()
    assert page.url.endswith("page.html?kind=missed&page=2#errors")
    page.go_back()
    assert_listed(page, *range(2, 41, 2))
    page.go_back()
    assert_listed(page, *range(1, 21))
    expect(page.get_by_label("Kind")).to_have_value("")
    page.wait_for_function(f"Math.abs(scrollY - {scrolled}) < 2")
    page.go_forward()
    page.reload()
    assert_listed(page, *range(2, 41, 2))
    expect(page.get_by_label("Kind")).to_have_value("missed")


SENTENCES = [
    "I do n't know",
    "There he goes",
    "a long way",
    "We can not",
    "我们 喜欢 图书馆",
    "CAFÉ (c++) x",
    "e - mail it",
]
# What is searched for, the sentences that have it, and the words that are highlighted.
SEARCHES = [
    ("don't", [1], ["do", "n't"]),
    ("I DON’T", [1], ["I", "do", "n't"]),
    ("do n't", [1], ["do", "n't"]),
    ("he", [2], ["he"]),
    ("here", [], []),
    ("along", [], []),
    ("cannot", [4], ["can", "not"]),
    ("喜欢图书", [5], ["喜欢", "图书馆"]),
    ("cafe\u0301 (c++)", [6], ["CAFÉ", "(c++)"]),
    ("e-mail", [7], ["e", "-", "mail"]),
    (".*", [], []),
    ("go", [1, 2, 3, 4, 5, 6, 7], ["go.01"] * 14),
    ("go.0", [], []),
]


def test_search_finds_and_highlights_whole_words_as_sql_does(store, report, page):
    for name, label in [("g.txt", "A0"), ("s.txt", "A1")]:
        text = Path(conll09(name, *(chain(each.split(), label) for each in SENTENCES))).read_text("utf-8")
        Path(name).write_text(text.replace("1\tWe\t", "# text = We cannot\n1\tWe\t"), "utf-8")
    store.save_score("g.txt", "s.txt")
    report(1)
    field = page.get_by_label("Search")
    for search, sentences, words in SEARCHES:
        field.fill(search)
        field.press("Enter")
        assert_listed(page, *sentences)
        assert page.locator("article:visible .found").all_inner_texts() == words
        assert [each.sentence.number for each in store.list_errors(1, search=search).page] == sentences


def test_two_runs_of_one_model_are_told_apart_and_filter_by_what_changed(trained, report, page):
    trained.evaluate("m", "sample-dev", reranker=False, gold_senses=True)
    report(1, 2)
    names = ["Run 1: m:1, reranker, predicted senses", "Run 2: m:1, gold senses, no reranker"]
    assert page.locator(".run h2").all_inner_texts() == names
    expect(page.locator(".verdict")).to_contain_text("Both runs are of the same model.")
    found = trained.compare(1, 2, resamples=1, limit=1000)
    for change, examples in (("fixed", found.fixed_examples), ("broken", found.broken_examples)):
        page.locator(f"figure a[href*='of={change}']").click()
        places = sorted({(each["sentence"], each["predicate"]) for each in examples})
        assert places
        assert_listed(page, *(sentence for sentence, _ in places))
        expect(page.locator("#count")).to_contain_text(f"{len(examples)} error")
    # One menu chooses the run or the change, so the two cannot contradict each other.
    page.get_by_label("Errors of").select_option("2")
    expect(page.locator("#count")).to_contain_text(f"{trained.errors(2).errors} errors")


def test_a_comparison_says_which_run_is_better(store):
    right, wrong = (chain(["go", "on"], label) for label in ("A0", "A1"))
    for name, sides in [("a", [wrong, right] * 20), ("b", [right] * 40), ("c", [right, wrong] * 20)]:
        store.save_score(conll09("g.txt", *[right] * 41), conll09("s.txt", *sides, right), name=name)
    store.save_score("g.txt", conll09("s.txt", wrong, *[right] * 40), name="d")
    verdicts = {
        (1, 2): "Run 2 (b) is better than run 1 (a) by 48.78 ArgF1, and the difference is significant (p < 0.001).",
        (2, 4): "Run 2 (b) is ahead of run 4 (d) by 2.44 ArgF1, but the difference is not significant",
        (1, 3): "Run 1 (a) and run 3 (c) have the same ArgF1.",
    }
    for runs, verdict in verdicts.items():
        store.report(*runs, output="page.html")
        assert verdict in Markup(Path("page.html").read_text("utf-8")).striptags()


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
    assert page.title() == page.locator("h1").inner_text() == f"Run 1: {label} on g"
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
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.set_viewport_size({"width": 900, "height": 800})
    overflow = "drawing => drawing.scrollWidth - drawing.clientWidth"
    assert drawing.evaluate(overflow) > 100
    page.get_by_label("Shrink long sentences to the page width").check()
    assert drawing.evaluate(overflow) <= 2


def test_on_a_phone_wide_drawings_open_on_the_chosen_error_and_the_table_keeps_its_labels(store, report, page):
    gold, system = ([chain(["go", "on"], f"B{at + shift}") for at in range(8)] for shift in (0, 1))
    for word in ("كلمة", "word"):
        gold.insert(0, chain([word] * 150, "A0").replace("1 compound:prt _ _", "1 compound:prt _ A2", 1))
        system.insert(0, chain([word] * 150, "A1"))
    store.save_score(conll09("g.txt", *gold), conll09("s.txt", *system))
    page.set_viewport_size({"width": 380, "height": 800})
    report(1)
    drawings = page.locator("article .srl").all()[:2]
    for kind, label in [("label", "A1"), ("missed", "A2")]:
        page.get_by_label("Kind").select_option(kind)
        for drawing in drawings:
            drawing.locator("u").last.evaluate("name => scrollBy(0, name.getBoundingClientRect().top - 400)")
            expect(drawing.get_by_text(label)).to_be_in_viewport(ratio=1)
    page.get_by_label("Shrink long").focus()
    for drawing, key, sign in zip(drawings, ["ArrowRight", "ArrowLeft"], [1, -1], strict=True):
        page.keyboard.press("Tab")
        expect(drawing).to_be_focused()
        page.keyboard.press(key)
        page.wait_for_function(f"{sign} * document.activeElement.scrollLeft > 20")
    page.locator(".heat a[href*='gold=B7']").focus()
    assert page.locator(".scroll").evaluate("table => table.scrollLeft") > 100
    expect(page.locator(".heat").get_by_role("rowheader", name="B7")).to_be_in_viewport(ratio=0.95)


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
