"""Who may use the workbench, and what it does while the store is busy."""

import duckdb
import pytest
from fastapi import APIRouter
from playwright.sync_api import expect

import srldb
from srldb.server.workbench import app, failures
from srldb.server.workbench.context import Context, Form


@pytest.fixture(autouse=True)
def a_form(monkeypatch):
    router = APIRouter()

    @router.post("/alias")
    def alias(context: Context, form: Form):
        return context.store.alias_model("m", form["name"])

    monkeypatch.setattr(app, "ROUTERS", [*app.ROUTERS, router])


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_write(client, trained, headers):
    for reply in (client.get("/corpora", headers=headers), client.post("/alias", data={"name": "a"}, headers=headers)):
        assert reply.status_code == 403 and "sample" not in reply.text and "srl.duckdb" not in reply.text
    assert trained.models()[0]["aliases"] == []


def test_its_own_pages_can_write_also_behind_a_proxy(client):
    behind_proxy = {"Origin": "https://srl.example", "Sec-Fetch-Site": "same-origin"}
    for headers in ({"Origin": "http://localhost"}, behind_proxy):
        assert client.post("/alias", data={"name": "a"}, headers=headers).json() == "m:1"


def test_a_link_from_another_site_asks_first(client):
    reply = client.get("/sql?sql=FROM+runs", headers={"Sec-Fetch-Site": "cross-site"})
    assert 'href="/sql?sql=FROM+runs">Open this page' in reply.text
    policy = reply.headers["content-security-policy"]
    assert "frame-ancestors 'none'" in policy and "script-src 'self';" in policy


def test_the_token_guards_every_page(open_client, trained):
    client = open_client(trained, token="sesame", read_only=True)
    for path in ("/", "/corpora", "/sql?sql=FROM+runs", "/nowhere"):
        reply = client.get(path)
        assert reply.status_code == 401 and "srl.duckdb" not in reply.text
    assert client.get("/corpora", headers={"Authorization": "Bearer sesame"}).status_code == 200
    assert client.post("/sign-in", data={"token": "sésame"}).status_code == 401 and not client.cookies
    for target in ("//other.example", "/\\other.example", "/\t/other.example", "http://other.example", ""):
        reply = client.post("/sign-in", data={"token": "sesame", "next": target}, follow_redirects=False)
        assert reply.headers["location"] == "/"
    cookie = reply.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and "sesame" not in cookie
    assert client.get("/corpora").status_code == 200
    other = open_client(trained, token="changed")
    other.cookies = client.cookies
    assert other.get("/corpora").status_code == 401


def test_the_command_needs_a_store_and_elsewhere_a_token(cli, trained, monkeypatch):
    assert "There is no store" in cli("workbench", "--db", "absent.duckdb", status=1).err
    monkeypatch.delenv("SRLDB_TOKEN", raising=False)
    monkeypatch.setattr(app, "is_local", lambda listener: False)  # a test opens no port to other machines
    assert "needs a token" in cli("workbench", "--port", "0", status=1).err


def test_a_failure_is_a_page_without_its_message(client, monkeypatch):
    monkeypatch.setattr(srldb.Store, "corpora", lambda store: {}["private"])
    reply = client.get("/corpora")
    assert reply.status_code == 500 and "<h1>Something failed" in reply.text and "private" not in reply.text


def test_signing_in_and_waiting_for_a_busy_store(page, live, trained, monkeypatch, check_accessibility):
    monkeypatch.setattr(failures, "RETRY_SECONDS", 0.3)
    page.goto(f"{live(trained, token='sesame')}/corpora/sample?page=2")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("That token is wrong.")
    check_accessibility(page)
    with duckdb.connect(trained.path):
        page.get_by_label("Token").fill("sesame")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("The store is busy")
    expect(page.locator(".pager")).to_contain_text("Sentences 26 to 50", timeout=15_000)
    with duckdb.connect(trained.path):
        form = """<form method="post" action="/alias"><input name="name" value='"猫" &amp; co'></form>"""
        page.evaluate("form => { document.body.innerHTML = form; document.forms[0].submit(); }", form)
        expect(page.locator("main")).to_contain_text("Nothing is lost")
    expect(page.locator("body")).to_contain_text('"m:1"', timeout=15_000)
    assert trained.models()[0]["aliases"] == ['"猫" & co']
