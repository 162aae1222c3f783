"""The editor in a real browser. What it stores is checked in SQL."""

import re
import shutil
from pathlib import Path

import duckdb
import pytest
from playwright.sync_api import expect
from small_corpora import conll09

import srldb
from srldb.sample import SAMPLE

expect.set_options(timeout=15_000)

FRAMES = """<frameset><predicate lemma="give">
<roleset id="give.01" name="transfer"><roles><role n="0" descr="giver"/><role n="2" descr="given to"/></roles></roleset>
<roleset id="give.02" name="yield"><roles><role n="1" descr="thing yielding"/></roles></roleset>
</predicate><predicate lemma="leave"><roleset id="leave.11"/></predicate></frameset>"""
HOSTILE = ["<script>window.ran=1</script>", "<img/src=x/onerror=window.ran=1>", "'\"&amp;{{7*7}}", "\u202e<!--"]


@pytest.fixture(scope="module")
def small_file(tmp_path_factory):
    store = srldb.open(tmp_path_factory.mktemp("small") / "srl.duckdb")
    store.add_corpus(list(srldb.read(SAMPLE))[:2], "c")
    return store.path


@pytest.fixture
def small(store, small_file):
    """The corpus `c`: "The baker gave the children warm rolls after school." and one more sentence."""
    shutil.copy(small_file, store.path)
    return store


def edit(page, url):
    page.bring_to_front()
    page.goto(url)
    expect(page.locator("#words")).to_be_focused()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def choose(page, key, typed):
    press(page, key)
    page.keyboard.type(typed)
    press(page, "Enter")


def wait_until_saved(page):
    expect(page.locator("#saving")).to_have_text("Draft saved")


def commit(page, message="Mend"):
    press(page, "C")
    page.get_by_label("Message").fill(message)
    press(page, "Enter")
    expect(page.locator("#committed")).to_be_visible()


def phrases(store, corpus="c", sentence=1):
    query = "SELECT sense, label, text FROM phrases WHERE corpus = ? AND sentence = ? ORDER BY predicate, span_first"
    return store.sql(query, [corpus, sentence])


def test_a_models_labels_are_corrected_by_keyboard_and_committed_as_one_revision(
    trained, live, page, check_accessibility, tmp_path
):
    (tmp_path / "give.xml").write_text(FRAMES)
    trained.import_lexicon(tmp_path / "give.xml", "frames")
    first, second = trained.sentences("sample", [1, 2])
    trained.add_corpus([first.with_predicates([]), second], "c", labelled_by="m:0")
    edit(page, f"{live(trained)}/corpora/c/queue?kind=unchecked&start=1")
    expect(page.locator("#proposing")).to_contain_text("m:1 proposes")
    press(page, "ArrowDown a")
    expect(page.locator("#roles")).to_contain_text("ARG2 given to")
    press(page, ". . x")
    expect(page.locator("#said")).to_contain_text("Removed ARG1")
    press(page, "a . l u m , , [ Home 0 -")
    press(page, "s")
    expect(page.get_by_role("option", name="give.02")).to_contain_text("yield")
    check_accessibility(page)
    choose(page, "", "2")
    choose(page, "/", "sch")
    press(page, "p")
    choose(page, "s", "school.new")
    press(page, "ArrowLeft ArrowLeft Shift+ArrowLeft")
    choose(page, "r", "compan")
    check_accessibility(page)
    press(page, "Enter")
    expect(page.locator("#position")).to_contain_text("2 of 2")
    page.go_back()
    expect(page.locator("#provenance")).to_have_text("draft, checked")
    press(page, "n")
    expect(page.locator("#position")).to_contain_text("2 of 2")
    press(page, "Enter")
    page.get_by_label("Message").fill("First round")
    expect(page.locator(".drafted").first).to_contain_text("predicate added school.new")
    check_accessibility(page)
    page.reload()
    expect(page.get_by_label("Message")).to_have_value("First round")
    page.get_by_label("Message").press("Enter")
    expect(page.locator("#committed")).to_be_visible()
    assert phrases(trained) == [
        ("give.02", "R-ARG0", "The baker"),
        ("give.02", "ARG2", "children"),
        ("give.02", "ARG1", "warm rolls"),
        ("give.02", "ARGM-MNR", "after school"),
        ("school.new", "ARGM-COM", "warm rolls"),
    ]
    assert trained.sql("SELECT revision, message FROM revisions WHERE corpus = 'c' AND revision > 1") == [
        (2, "First round")
    ]
    assert trained.sql("SELECT DISTINCT provenance FROM sentences WHERE corpus = 'c'") == [("checked",)]
    assert not trained.sql("FROM drafts")


def test_neighbouring_phrases_are_joined_and_a_separated_particle_is_labelled(small, live, page):
    edit(page, f"{live(small)}/corpora/c/edit/1")
    press(page, ". > 1")
    expect(page.locator("#said")).to_contain_text("It replaces ARG2")
    press(page, ". e")
    expect(page.locator("#said")).to_contain_text("C-V")
    choose(page, "r", "C-V")
    press(page, "- r")
    expect(page.get_by_role("option", name=re.compile("^(R-|C-)?V"))).to_have_text([re.compile("^C-V")])
    press(page, "Escape l Control+Shift+ArrowLeft Control+Shift+ArrowRight")
    expect(page.locator("#said")).to_contain_text("the children warm rolls after school")
    commit(page)
    expected = [("ARG0", "The baker"), ("ARG1", "the children warm rolls"), ("ARGM-LOC", "after school")]
    assert [(each.label, each.text) for each in phrases(small)] == expected


def test_spans_without_trees_are_edited_with_the_mouse(small, live, page):
    small.export_corpus("c", "brackets.txt", "conll2012", labels="short")
    small.import_corpus("brackets.txt", "b")
    edit(page, f"{live(small)}/corpora/b/edit/1")
    page.drag_and_drop("#word-9", "#word-6")
    page.get_by_role("button", name="A3").click()
    page.locator("#word-4").click()
    page.get_by_role("button", name="Remove").click()
    page.locator("#word-4").click()
    page.get_by_role("button", name="Extend predicate").click()
    commit(page)
    assert phrases(small, "b") == [("give.01", "A0", "The baker"), ("give.01", "A3", "warm rolls after school")]
    assert small.sql("SELECT span_first, span_last FROM predicates WHERE corpus = 'b' AND sentence = 1") == [(3, 4)]


@pytest.mark.slow
def test_edits_outlast_a_busy_store_a_reload_and_restarts(small, running, page):
    with running(small) as url:
        with page.expect_response("**/edit/2/state"):  # after that the server leaves the store alone
            edit(page, f"{url}/corpora/c/edit/1")
        with duckdb.connect(str(small.path)):
            press(page, ", 3")
            expect(page.locator("#saving")).to_contain_text("The store is busy")
        wait_until_saved(page)
        press(page, ". . 4")
        page.reload()
        expect(page.locator("#propositions")).to_contain_text("ARG4 the children")
    press(page, ". . 5")
    expect(page.locator("#saving")).to_contain_text("The server does not answer")
    page.close()
    page = page.context.new_page()
    with running(small, port=int(url.rpartition(":")[2])):
        edit(page, f"{url}/corpora/c/edit/2")
        wait_until_saved(page)
    small.compact()
    with running(small) as other_url:
        edit(page, f"{other_url}/corpora/c/edit/1")
        commit(page)
    assert [each.label for each in phrases(small)] == ["ARG3", "ARG4", "ARG5", "ARGM-TMP"]


def test_a_conflict_shows_every_version_and_overwrites_none(small, live, page, check_accessibility):
    url, other = f"{live(small)}/corpora/c/edit/1", page.context.new_page()
    edit(page, url)
    edit(other, url)
    press(page, ", 3")
    wait_until_saved(page)
    small.export_corpus("c", "c.conllu")
    exported = Path("c.conllu")
    exported.write_text(exported.read_text().replace("TMP", "LOC").replace("warm", "hot"))
    small.import_corpus("c.conllu", "c", update=True)
    press(other, ". 4")
    expect(other.locator(".version")).to_have_count(3)
    for at, words in enumerate(["ARGM-LOC after school", "ARG3 The baker", "ARG4 the children"]):
        expect(other.locator(".version").nth(at)).to_contain_text(words)
    expect(other.get_by_role("button", name="Checked, next")).to_be_disabled()
    check_accessibility(other)
    page.goto(url.replace("edit/1", "drafts"))
    expect(page.locator(".version")).to_have_count(3)
    assert not page.get_by_label("Message").count() and len(small.sql("FROM drafts")) == 2
    press(other, "1 Enter Tab Enter")
    other.get_by_role("button", name="+ ARG4").click()
    commit(other)
    assert [each.label for each in phrases(small)] == ["ARG0", "ARG4", "ARG1", "ARGM-LOC"]


def test_the_next_sentence_opens_without_waiting_and_is_then_brought_up_to_date(small, live, page):
    with page.expect_request_finished(lambda request: "/edit/2/state" in request.url):
        edit(page, f"{live(small)}/corpora/c/edit/1")
    (second,) = small.sentences("c", [2])
    small.update_corpus("c", [second.with_predicates([second.predicates[0]._replace(sense="newer.01")])])
    delayed = []
    page.route("**/edit/2/state", lambda route: delayed.append(route))
    with page.expect_request("**/edit/2/state"):
        press(page, ", 3 Enter")
    expect(page.locator("#sense")).to_contain_text(second.predicates[0].sense)
    expect(page.get_by_role("button", name="Commit 1…")).to_be_visible()
    for route in delayed:
        route.continue_()
    expect(page.locator("#sense")).to_contain_text("newer.01")


def test_a_proposed_sense_is_accepted_apart_from_the_arguments(small, live, page):
    (first,) = small.sentences("c", [1])
    small.add_corpus([first.with_predicates([first.predicates[0]._replace(sense="give.02", arguments=[])])], "other")
    page.set_viewport_size({"width": 390, "height": 800})
    edit(page, f"{live(small)}/corpora/c/edit/1?kind=disagreements&other=other")
    expect(page.locator("#proposing")).to_contain_text("5 changes")
    assert page.locator("#proposing").bounding_box()["width"] >= 150  # the buttons do not squeeze it
    press(page, "a")
    expect(page.locator("#proposing")).to_contain_text("4 changes")
    expect(page.locator("#sense")).to_contain_text("give.02")
    press(page, "a")
    expect(page.locator("#proposing")).to_contain_text("agrees")


def test_hostile_long_and_right_to_left_text_is_edited_on_a_phone(store, live, page, check_accessibility):
    def rows(words, sense="_"):
        others = [f"{word} {word} N _ 1 DEP _ _" for word in words[1:]]
        return "\n".join([f"{words[0]} {words[0]} V _ 0 ROOT {sense} _", *others])

    name, long = "<b>/?#", [*HOSTILE, "w" * 200, *["词语"] * 145]
    store.import_corpus(conll09("h.txt", rows(long, HOSTILE[1]), rows(["كتب", "الولد", "رسالة"], "كتب.01")), name)
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(f"{live(store)}/corpora/%3Cb%3E~2F%3F%23/queues")
    page.get_by_role("link", name="start at the first").click()
    expect(page.locator(".form")).to_have_text(long)
    press(page, "ArrowRight")
    choose(page, "r", HOSTILE[2])
    press(page, "End 1")
    expect(page.locator("#word-150")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    check_accessibility(page)
    press(page, "n")
    expect(page.locator("#words")).to_have_attribute("dir", "rtl")
    press(page, "ArrowLeft 0 C")
    expect(page.locator(".drafted")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("main img, main script").count() == 0 and page.evaluate("window.ran") is None
    page.get_by_label("Message").press("Enter")
    expect(page.locator("#committed")).to_be_visible()
    assert phrases(store, name) == [(HOSTILE[1], HOSTILE[2], HOSTILE[1]), (HOSTILE[1], "ARG1", "词语")]
    assert phrases(store, name, 2) == [("كتب.01", "ARG0", "الولد")]


def test_read_only_shows_the_labels_and_changes_nothing(small, live, page):
    url = live(small, read_only=True)
    edit(page, f"{url}/corpora/c/edit/1")
    press(page, ", 3")
    expect(page.locator("#said")).to_contain_text("read-only")
    press(page, "n")
    expect(page.locator("#title")).to_have_text("Sentence 2")
    assert page.request.post(f"{url}/corpora/c/drafts/save", data={}).status == 403
    assert not small.sql("FROM drafts")
