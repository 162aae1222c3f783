import http.client
import json
import logging
import socket
import urllib.error
import urllib.request

import pytest
from server.toy import Endings

from srldb import SrldbError
from srldb.models.labeller import Labeller
from srldb.server import guard

DEEP = b"[" * 100_000 + b"]" * 100_000
MALFORMED = {
    b"": "must be JSON",
    b'{"texts": ["a"': "must be JSON",
    b'{"texts": [NaN]}': "must be JSON",
    b"[]": "Expected `object`",
    b"{}": 'either "texts" or "tokens"',
    b'{"texts": [], "tokens": []}': 'either "texts" or "tokens"',
    b'{"text": "a"}': "unknown field `text`",
    b'{"texts": "a"}': "Expected `array`",
    b'{"texts": ["a", 1]}': "$.texts[1]",
    b'{"tokens": ["a"]}': "$.tokens[0]",
    b'{"texts": [], "verbs_only": "no"}': "$.verbs_only",
    b'{"texts": [], "min_probability": 80}': "$.min_probability",
    b'{"texts": ["\xff"]}': "not in UTF-8",
    b'{"texts": ["\xed\xa0\x80"]}': "not in UTF-8",
    rb'{"texts": ["a \ud800 b"]}': "lone surrogate",
    rb'{"texts": ["\udc00"]}': "lone surrogate",
    rb'{"\ud800": 1}': "lone surrogate",
    rb'{"texts": [], "model": "\ud800"}': "lone surrogate",
    b'{"texts": ' + DEEP + b"}": "Expected `str`",
    rb'{"tokens": [["a"], ["b"], ["c", "d\u0000"]]}': "tokens[2]: word 2 contains '\\x00'",
    b'{"tokens": [["a"], [" "], [""]]}': "tokens[1]: word 1 is empty",
}


def connection_to(client):
    return socket.create_connection((client.base_url.host, client.base_url.port), timeout=60)


def answer(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.loads(response.read())["detail"]


def test_a_malformed_request_gets_422_with_the_cause(client):
    for body, cause in MALFORMED.items():
        reply = client.post("/v1/label", content=body)
        assert (reply.status_code, cause in reply.json()["detail"]) == (422, True), (body[:60], reply.text)
    for body in (b"{}", b'{"sentence": 1}', rb'{"sentence": "\ud800"}', b'{"sentence": "a", "b": ' + DEEP + b"}"):
        assert client.post("/predict", content=body).status_code == 422


def test_a_model_without_tags_refuses_requests_for_verbs(client, monkeypatch):
    monkeypatch.setattr(Endings, "gives", Endings.gives - {"tags"})
    assert client.post("/v1/label", json={"texts": ["I walked"]}).status_code == 200
    for path, body in [("/v1/label", {"texts": ["I walked"], "verbs_only": True}), ("/predict", {"sentence": "Go"})]:
        reply = client.post(path, json=body)
        assert reply.status_code == 422 and reply.json()["detail"].endswith("Use /v1/label without verbs_only.")


def test_a_message_of_the_model_does_not_show_its_path(client, monkeypatch):
    def refuse(labeller, *_):
        raise SrldbError(f"{labeller.reference} refuses.")

    monkeypatch.setattr(Labeller, "label_batch", refuse)
    assert client.post("/v1/label", json={"texts": ["Go"]}).json() == {"detail": "texts[0]: toy refuses."}


def test_a_request_past_a_size_limit_gets_413_and_one_at_the_limit_does_not(serve):
    client = serve(max_body=20_000, max_inputs=3, max_characters=6_000)
    cases = [
        ("/v1/label", 3, lambda size: json.dumps({"texts": ["a"] * size})),
        ("/v1/label", 6_000, lambda size: json.dumps({"texts": ["a" * size]})),
        ("/v1/label", 6_000, lambda size: json.dumps({"tokens": [["a" * size]]})),
        ("/v1/label", 2_000, lambda size: json.dumps({"tokens": [["a"] * size]})),
        ("/v1/label", 20_000, '{"texts": []}'.ljust),
        ("/predict", 5_000, lambda size: json.dumps({"sentence": "a" * size})),
    ]
    for path, limit, body in cases:
        assert client.post(path, content=body(limit)).status_code == 200
        reply = client.post(path, content=body(limit + 1))
        assert reply.status_code == 413 and f"{limit:,}" in reply.json()["detail"]


@pytest.mark.parametrize(
    "start",
    [b"Content-Length: 100000000\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\n5f5e100\r\n" + b" " * 1_001],
    ids=["declared", "chunked"],
)
def test_a_huge_body_is_refused_before_it_is_sent(serve, start):
    with connection_to(serve(max_body=1_000)) as connection:
        connection.sendall(b"POST /v1/label HTTP/1.1\r\nHost: localhost\r\n" + start)
        assert answer(connection) == (413, "The body is larger than 1,000 bytes, which is the limit.")


def test_a_client_that_sends_100_mb_before_it_reads_still_gets_the_413(client, monkeypatch):
    monkeypatch.setattr(guard, "_LINGER_SECONDS", 60)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413"):
        opener.open(f"{client.base_url}/v1/label", [b" " * 1_000_000] * 100)


def test_a_stalled_upload_gets_408(client, monkeypatch):
    monkeypatch.setattr(guard, "UPLOAD_SECONDS", 0.01)
    with connection_to(client) as connection:
        connection.sendall(b"POST /v1/label HTTP/1.1\r\nHost: localhost\r\nContent-Length: 10\r\n\r\n{")
        assert answer(connection)[0] == 408


def test_no_text_of_a_user_is_logged(serve, caplog, capfd, recwarn):
    caplog.set_level(logging.INFO)
    caplog.set_level(logging.ERROR, "httpx")
    caplog.handler.setLevel(logging.INFO)
    client = serve(max_body=1_000)
    assert client.post("/v1/label?q=secret", json={"texts": ["A secret GRUMBLE"]}).status_code == 200
    assert client.post("/v1/label", json={"tokens": [["secret\t"]], "secret": 1}).status_code == 422
    assert client.get("/secret").status_code == 404
    with connection_to(client) as connection:
        connection.sendall(b"POST / HTTP/1.1\r\nHost: secret\r\nTransfer-Encoding: chunked\r\n\r\n")
        assert answer(connection)[0] == 403
        connection.sendall(b"a secret, and not a chunk\r\n")
        assert not connection.recv(1)
    failed = client.post("/v1/label", json={"texts": ["A secret CRASH"]})
    assert failed.status_code == 500 and "secret" not in failed.text
    assert "failed with ValueError" in caplog.text and "in obey" in caplog.text
    assert "secret" not in caplog.text + "".join(capfd.readouterr()) + str([each.message for each in recwarn])
