import asyncio
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from processes import PATIENCE, wait_until
from server.toy import BATCHES

from srldb.server.batching import InputError, Queue, QueueFullError, _Lane
from srldb.server.limits import Limits


class Echo:
    """A task that fails on "bad", and waits at "hold" until it is released."""

    def __init__(self):
        self.batches, self.released = [], threading.Event()

    def __call__(self, inputs):
        self.batches.append([each.strip() for each in inputs])
        assert "hold" not in self.batches[-1] or self.released.wait(PATIENCE)
        if "bad" in inputs:
            raise BaseException("a panic")
        return [each.strip().encode() for each in inputs]


async def ask(queue, task, *inputs):
    try:
        return b" ".join([each async for part in queue.results(task, inputs) for each in part]).decode()
    except InputError as error:
        return error.position


def together(*requests):
    async def run():
        queue = Queue(Limits())
        return await asyncio.gather(*(ask(queue, *each) for each in requests))

    return asyncio.run(run())


def long(word):
    return word.ljust(5_000)


def test_waiting_requests_share_a_batch_if_they_have_the_same_task():
    one, other = Echo(), Echo()
    assert together((one, "a", "b"), (other, "c"), (one,), (one, "d")) == ["a b", "c", "", "d"]
    assert (one.batches, other.batches) == ([["a", "b", "d"]], [["c"]])


def test_a_bad_input_fails_only_its_request_and_is_found():
    task = Echo()
    requests = [(task, "a"), (task, "b", "c", "bad", "bad"), (task, "d", "e"), (task, long("f"), long("g"), "bad")]
    assert together(*requests) == ["a", 2, "d e", 2]


def test_long_requests_take_turns():
    task = Echo()
    assert together((task, *map(long, "abc")), (task, long("x"))) == ["a b c", "x"]
    assert task.batches == [["a"], ["x"], ["b"], ["c"]]


def test_a_long_request_holds_up_no_short_one_and_the_queue_bounds_its_text():
    async def run():
        queue, task = Queue(Limits(max_body=600)), Echo()
        held = asyncio.create_task(ask(queue, task, long("hold")))
        await asyncio.sleep(0)
        with pytest.raises(QueueFullError, match="6,000 characters"):
            await ask(queue, task, long("a"))
        assert await ask(queue, task, "b") == "b" and not held.done()
        task.released.set()
        assert (await held, await ask(queue, task, long("a"))) == ("hold", "a")
        assert await ask(queue, task, long("a"), long("b")) == "a b"  # the queue is empty

    asyncio.run(run())


def test_concurrent_clients_each_get_their_own_answer(client):
    requests = [{"texts": [f"Ann{number} called Bo{number}."]} for number in range(24)]
    requests[5], requests[11] = {"texts": ["CRASH"]}, {"tokens": [[""]]}
    requests[12:18] = [{"tokens": [["Cy", "liked", f"{number}ing"]], "verbs_only": number < 3} for number in range(6)]

    def post(request):
        reply = client.post("/v1/label", json=request)
        return reply.status_code, reply.json()

    with ThreadPoolExecutor(len(requests)) as pool:
        replies = list(pool.map(post, requests))
    assert replies == list(map(post, requests))
    assert [status for status, _ in replies if status != 200] == [500, 422]


def test_requests_with_the_same_options_share_a_batch(client, monkeypatch):
    submitted, submit = [], _Lane.submit
    monkeypatch.setattr(_Lane, "submit", lambda lane, part: submitted.append(part) or submit(lane, part))
    with ThreadPoolExecutor(4) as pool:
        for count, (word, least) in enumerate([("HOLD", 0), ("Ann", 0.5), ("Bo", 0.9), ("Cy", 0.5)], 1):
            pool.submit(client.post, "/v1/label", json={"tokens": [[word]], "min_probability": least})
            wait_until(lambda count=count: len(submitted) == count and Path("held").exists())
        Path("released").touch()
    assert BATCHES == [["HOLD"], ["Ann", "Cy"], ["Bo"]]


def test_past_the_queues_limit_a_request_gets_503_while_the_others_wait(serve):
    client = serve(max_queue=1)
    with ThreadPoolExecutor(1) as pool:
        held = pool.submit(client.post, "/v1/label", json={"texts": ["HOLD"]})
        wait_until(Path("held").exists)
        refused, health = client.post("/predict", json={"sentence": "Hi"}), client.get("/healthz")
        Path("released").touch()
    assert (refused.status_code, refused.headers["Retry-After"], health.status_code) == (503, "1", 200)
    assert held.result().status_code == client.post("/predict", json={"sentence": "Hi"}).status_code == 200


def test_a_long_request_is_dropped_when_its_client_leaves(serve):
    client, body = serve(max_queue=1), json.dumps({"texts": [long("HOLD"), long("unwanted")]})
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        connection.sendall(f"POST /v1/label HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        wait_until(Path("held").exists)
        connection.shutdown(socket.SHUT_WR)
        assert not connection.recv(1)
    Path("released").touch()
    wait_until(lambda: client.post("/v1/label", json={"texts": ["Hi"]}).status_code == 200)
    assert BATCHES == [["HOLD"], ["Hi"]]
