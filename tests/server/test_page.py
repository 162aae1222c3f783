"""The page at /, in a real browser."""

import pytest
from playwright.sync_api import expect
from server.toy import toy_model

HOSTILE = ["<script>window.ran=1</script>", "<img/src=x/onerror=window.ran=1>", "'\"&amp;{{7*7}}", "<!--"]


@pytest.fixture
def visit(browser, serve):
    """Opens a new server's page on a phone. Fails the test if it logs an error or asks another server for anything."""
    page, noise = browser.new_page(viewport={"width": 360, "height": 640}), []

    def open_page(*arguments, **options):
        url = f"{serve(*arguments, **options).base_url}/"
        page.on("console", lambda message: "a status of 4" in message.text or noise.append(message.text))
        page.on("pageerror", lambda error: noise.append(error))
        page.on("request", lambda request: request.url.startswith(url) or noise.append(request.url))
        assert "default-src 'none'" in page.goto(url).headers["content-security-policy"]
        return page

    yield open_page
    page.close()
    assert not noise


def enter(page, field, text):
    expect(page.locator(field)).to_be_focused()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def phrases(page):
    return [" ".join(each.split()) for each in page.locator(".phrase").all_inner_texts()]


def test_it_draws_the_roles_and_works_by_keyboard(visit):
    page = visit({"toy": toy_model(), "other": toy_model("other", "02")})
    enter(page, "#text", "😀 Ann liked singing. Oh")
    expect(page.get_by_role("status")).to_have_text("2 predicates in 2 sentences.")
    assert phrases(page)[:3] == ["Ann ARG0", "liked liked.01", "singing ARG1"]
    expect(page.locator("section").last).to_contain_text("No predicate.")
    for key in ("Tab", "Tab", "ArrowDown", "Tab", "Space"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_have_text("1 predicate in 2 sentences.")
    assert phrases(page) == ["Ann ARG0", "liked liked.02", "singing ARG1"]


def test_markup_stays_text_and_long_words_fit_a_phone(visit):
    page = visit({"toy": toy_model(HOSTILE[1], sense=HOSTILE[1])})
    text = f"{' called '.join(HOSTILE)} {'w' * 200}ed"
    enter(page, "#text", text)
    expect(page.get_by_role("status")).to_contain_text("4 predicates")
    assert "".join("".join(page.locator("h2").all_inner_texts()).split()) == "".join(text.split())
    assert f"called called.{HOSTILE[1]}" in phrases(page)
    assert page.locator("main img, main script").count() == 0 and page.evaluate("window.ran") is None
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_overlapping_phrases_and_meanings_are_drawn_with_a_little_context(visit):
    page, text = visit(), "And so in the end Ann gave up today"

    def phrase(words, **more):
        return {"start": text.index(words), "end": text.index(words) + len(words), "probability": None, **more}

    arguments = [phrase("Ann", label="ARG0", description="quitter"), phrase("gave up today", label="ARGM-TMP")]
    predicate = phrase("gave", sense="give_up.08", arguments=arguments)
    sentence = phrase(text, text=text, predicates=[predicate])
    page.route("**/v1/label", lambda route: route.fulfill(json={"results": [{"sentences": [sentence]}]}))
    enter(page, "#text", text)
    expect(page.locator(".proposition")).to_contain_text("… in the end Ann")
    assert phrases(page) == ["Ann ARG0 quitter", "gave give_up.08 ARGM-TMP time", "up today ARGM-TMP time"]


def test_it_asks_for_the_token_and_shows_refusals(visit):
    page = visit(token="sesame", max_characters=20)
    enter(page, "#token", "wrong")
    expect(page.get_by_role("status")).to_have_text("That token is wrong.")
    enter(page, "#token", "sesame")
    enter(page, "#text", "a" * 21)
    expect(page.get_by_role("status")).to_contain_text("the limit is 20")
    enter(page, "#text", "Ann called")
    expect(page.get_by_role("status")).to_have_text("1 predicate in 1 sentence.")
