"""What all pages share: URLs, files, error pages and the read-only mode."""

import pytest
from fastapi import APIRouter

from srldb.server.workbench import app
from srldb.server.workbench.context import Context, Form
from srldb.server.workbench.urls import url

NAMES = ["a/b", "/", "a?b#c", "..", ".", "100%2F", "~2F", "a\\b", "语料 库", "مدونة:3", "<b>&'\""]


@pytest.fixture
def echo(monkeypatch):
    router = APIRouter()

    @router.post("/echo/{name:name}/end")
    def echo(context: Context, form: Form, name: str, q: str = ""):
        return [name, q, form.get("field"), context.here(q=None, page=2)]

    monkeypatch.setattr(app, "ROUTERS", [router])


def test_any_name_passes_through_a_url_and_a_form(echo, open_client, store):
    client = open_client(store)
    for name in NAMES:
        reply = client.post(url("echo", name, "end", q=name, omitted=None), data={"field": name})
        assert reply.json() == [name, name, name, url("echo", name, "end", page=2)]


def test_read_only_refuses_every_write(echo, open_client, store):
    reply = open_client(store, read_only=True).post("/echo/a/end")
    assert reply.status_code == 403 and "--read-only" in reply.text


def test_files_are_served_but_not_templates(client):
    assert client.get("/static/workbench.js").headers["content-type"].startswith("text/javascript")
    assert ".srl" in client.get("/static/sentence.css").text
    assert client.get("/static/sentence.html").status_code == 404


def test_an_error_is_a_page_for_a_browser_and_json_for_a_script(client):
    assert "<h1>Not found</h1>" in client.get("/nowhere").text
    reply = client.get("/nowhere", headers={"Accept": "application/json"})
    assert (reply.status_code, reply.json()) == (404, {"detail": "There is no page at this address."})
