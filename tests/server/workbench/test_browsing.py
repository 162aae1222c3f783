"""The pages of corpora, revisions and models."""

import html
import re
import shutil

import duckdb
import pytest
from playwright.sync_api import expect
from small_corpora import conll09

import srldb
from srldb.server.workbench import corpora
from srldb.server.workbench.curves import BOTTOM, TOP, curve
from srldb.server.workbench.urls import url

MARKUP = "<img/src=x/onerror=window.ran=1>"
NAME = f"../a?b#{MARKUP} 语料"
SENTENCES = [
    f"""
    {MARKUP}  {MARKUP} NN _ 2 {MARKUP} _           {MARKUP}
    {{{{7*7}}}} x      VB _ 0 ROOT     {MARKUP}.01 _
    {"w" * 200} w      NN _ 2 OBJ      _           A1
    """,
    """
    הילד ילד NN _ 2 SBJ  _      A0
    קרא  קרא VB _ 0 ROOT קרא.01 _
    ספר  ספר NN _ 2 OBJ  _      A1
    .    .   P  _ 2 P    _      _
    """,
    """
    我   我   PN _ 2 SBJ  _       A0
    喜欢 喜欢 VV _ 0 ROOT like.01 _
    猫   猫   NN _ 2 OBJ  _       A1
    """,
]


def text_of(reply):
    assert reply.status_code == 200, reply.text
    main = re.sub("</(dt|dd|th|td)>", " ", reply.text.partition('<main id="main">')[2])
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", main)).split())


@pytest.fixture(scope="module")
def odd_file(tmp_path_factory, trained_file):
    """The trained store, and a corpus of odd text whose revision 2 has a correction and whose 3 lacks a sentence."""
    folder = tmp_path_factory.mktemp("odd")
    store = srldb.open(shutil.copy(trained_file, folder))
    store.import_corpus(conll09(folder / "odd.txt", *SENTENCES), NAME)
    (third,) = store.sentences(NAME, [3])
    (like,) = third.predicates
    like = like._replace(sense="like.02", arguments=[like.arguments[0], like.arguments[1]._replace(label="A2")])
    store.update_corpus(NAME, [third.with_predicates([like])], message=MARKUP, author=MARKUP)
    store.add_corpus(store.sentences(NAME, [1, 2]), NAME, replace=True)
    store.update_corpus("sample-train", [next(store.sentences("sample-train")).with_predicates([])])
    store.alias_model("m", "<b>best")
    return store.path


@pytest.fixture
def odd(store, odd_file):
    shutil.copy(odd_file, store.path)
    return store


def test_sentences_come_in_pages(client, trained):
    sentences = list(trained.sentences("sample"))
    second = text_of(client.get("/corpora/sample?page=2"))
    assert sentences[25].text in second and sentences[24].text not in second
    assert f"Sentences 26 to 50 of {len(sentences)}" in second


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/corpora/sampel", 404, "Did you mean sample"),
        ("/corpora/`srldb <b>`", 404, "<code>srldb &lt;b&gt;</code>"),
        ("/corpora/sample?page=99", 404, "no page 99"),
        ("/corpora/sample?page=x", 422, "value of &#39;page&#39;"),
        ("/corpora/sample/sentences/0", 404, "no sentence 0"),
        ("/corpora/sample/revisions/2", 404, "last revision"),
        (f"/corpora/sample/search?word=the&page={10**30}", 404, "no page"),
        (f"/corpora/sample/search?word={'a' * 201}", 400, "at most 200"),
        ("/corpora/%00%ff", 404, "no corpus"),
        ("/models/m:2", 404, "Did you mean m:1"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_address_is_explained(open_client, trained_file, path, status, message):
    reply = open_client(srldb.open(trained_file)).get(path)
    assert reply.status_code == status and message in reply.text


def test_revisions_and_their_differences(open_client, odd):
    def page(*segments, **query):
        return text_of(open_client(odd).get(url("corpora", NAME, *segments, **query)))

    correction = "喜欢 sense like.01 → like.02 喜欢 label 猫 A1 → A2"
    assert "first revision" in page("revisions", 1)
    assert correction in page("revisions", 2)
    assert "我 喜欢 猫 sentence removed" in page("revisions", 3)
    assert "like.02 → like.01" in page("diff", since=2, until=1)
    assert "No sentence differs" in page("diff", since=2, until=2)
    earlier = text_of(open_client(odd).get(url("corpora", f"{NAME}:2", "sentences", 3)))
    assert "earlier revision" in earlier and "Revision 2: 喜欢 sense like.01 → like.02" in earlier
    with duckdb.connect(odd.path) as connection:  # as in an upgraded store
        connection.execute("DELETE FROM stored_edits")
    assert correction in page("revisions", 2)


def test_read_only_offers_no_editing(open_client, trained):
    for path in ("/corpora/sample", "/corpora/sample/sentences/1", "/corpora/sample/search?word=the"):
        pages = [open_client(trained, read_only=each).get(path).text for each in (False, True)]
        assert [bool(re.search('href="[^"]*/(edit|queue)', each)) for each in pages] == [True, False]


def test_a_model_shows_its_corpus_revision_and_its_runs(open_client, odd):
    client, (run,) = open_client(odd), odd.runs()
    assert f"sample-train:1 ArgF1 {run.arg_f1:.2f} run 1 on sample-dev" in text_of(client.get("/models"))
    page = client.get(url("models", "m@<b>best"))
    assert "m:1 @<b>best" in text_of(page) and 'href="/corpora/sample-train/revisions/2?since=1"' in page.text
    assert "ArgF1 PredF1 SemF1 Conditions" in text_of(page)
    options = text_of(page).partition("Options")[2]
    assert "ai_beam 4" in options and "tuned" not in options and "protocol" not in options


def test_an_encoder_shows_its_curves_and_what_was_made_from_it(open_client, encoded):
    encoded.combine_models("e", "m", "both", dev="sample-dev")
    client = open_client(encoded)
    best = encoded.sql("FROM training_steps ORDER BY dev_score DESC, epoch")
    page = client.get("/models/e")
    assert f"best at epoch {best[0].epoch}: {best[0].dev_score:.2f}" in text_of(page)
    assert page.text.count("<circle") == 2 * len(best) and "Made from it both:1" in text_of(page)
    assert "Its encoder e:1 Its pipeline m:1" in text_of(client.get("/models/both:1"))


@pytest.mark.parametrize("values", [[0.0], [80.0, 80.0], [None, 3.2, 0.004], [1.0, float("nan"), 1e9], [-1.0, 79.99]])
def test_a_curve_stays_in_its_frame(values):
    drawn = curve(enumerate(values))
    assert all(TOP <= each.y <= BOTTOM for each in drawn.points) and 2 <= len(drawn.levels) <= 6


def test_odd_text_is_accessible_fits_a_phone_and_stays_text(page, live, odd, check_accessibility):
    base, corpus = live(odd), url("corpora", f"{NAME}:2")
    page.set_viewport_size({"width": 360, "height": 640})
    with_markup = ["/corpora", corpus, *(f"{corpus}/{each}" for each in ("sentences/1", "search?label=*", "revisions"))]
    for path in [*with_markup, f"{corpus}/revisions/2", "/models", "/models/m"]:
        assert page.goto(base + path).ok
        assert (MARKUP if "corpora" in path else "<b>best") in page.inner_text("main")
        assert page.evaluate("[document.images.length, document.documentElement.scrollWidth]") == [0, 360], path
        check_accessibility(page)


def test_a_search_has_a_url_and_back_works(page, live, odd, monkeypatch):
    monkeypatch.setattr(corpora, "HITS", 3)
    page.goto(live(odd) + url("corpora", f"{NAME}:2", "search"))
    page.get_by_label("Label").fill("a*")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(["w" * 200, "הילד", "ספר"])
    left, hit = (page.locator(each).last.bounding_box() for each in (".left", "mark"))
    assert hit["x"] < left["x"]  # Hebrew runs from right to left
    page.get_by_role("link", name="Next").click()
    expect(page.locator("mark")).to_have_text(["我", "猫"])
    page.get_by_role("link", name="A0 2").click()
    expect(page.locator("mark")).to_have_text(["הילד", "我"])
    page.go_back()
    expect(page.locator("mark")).to_have_text(["我", "猫"])
    expect(page.get_by_label("Label")).to_have_value("a*")
