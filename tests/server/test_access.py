import pytest

import srldb
from srldb.server import service

REQUEST = {"texts": ["Ann called"]}


def status(client, path="/v1/models", **headers):
    return client.get(path, headers=headers).status_code


def test_the_token_guards_all_but_health_the_schema_and_the_page(serve, monkeypatch):
    monkeypatch.setenv("SRLDB_TOKEN", "sesame\n")
    client = serve()
    assert {status(client, path) for path in ("/healthz", "/openapi.json", "/", "/page.js", "/page.css")} == {200}
    for path in ("/v1/label", "/predict"):
        reply = client.post(path, json=REQUEST)
        assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    wrong = [b"", b"Bearer", b"sesame", b"Basic sesame", b"Bearer sesam", b"Bearer sesame2", b"Bearer s\xe9same"]
    assert {status(client, Authorization=each) for each in wrong} == {401}
    assert {status(client, Authorization=each) for each in ("Bearer sesame", "bearer  sesame")} == {200}
    assert client.get("/openapi.json").json()["paths"]["/predict"]["post"]["security"] == [{"token": []}]


def test_a_token_that_no_client_could_send_is_refused(serve):
    with pytest.raises(srldb.SrldbError, match="only ASCII"):
        serve(token="open sésame")


def test_on_localhost_other_names_are_refused(serve):
    client = serve(allowed_hosts=["SRL.example"])
    own = ["localhost", "LOCALHOST:8000", "127.0.0.1:9", "[::1]:8000", "srl.example:443"]
    others = ["other.example", "localhost.example", "127.0.0.1.example:80", "localhost:80@other.example", "[", ""]
    assert {status(client, Host=each) for each in own} == {200}
    assert {status(client, Host=each) for each in others} == {403}


def test_a_page_of_another_site_cannot_post(client):
    for site, expected in {"cross-site": 403, "same-site": 403, "same-origin": 200}.items():
        assert client.post("/v1/label", json=REQUEST, headers={"Sec-Fetch-Site": site}).status_code == expected


@pytest.mark.parametrize("token", [None, "sesame"])
def test_elsewhere_any_name_is_allowed_and_a_missing_token_gets_a_warning(serve, monkeypatch, caplog, token):
    monkeypatch.setattr(service, "is_local", lambda listener: False)  # a test opens no port to other machines
    assert status(serve(token=token), "/healthz", Host="srl.example") == 200
    assert ("Set SRLDB_TOKEN" in caplog.text) == (token is None)
