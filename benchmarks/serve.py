"""Load `srldb serve` with clients that send one sentence at a time, and compare it with the model in this process."""

import argparse
import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice, repeat
from typing import NamedTuple

import psutil
from common import say, show_table

import srldb
from srldb.sample import SAMPLE

INTERVALS = 10
BATCH = 1_000  # sentences in each call of the model in this process
_LENGTH = re.compile(rb"content-length: (\d+)")


class Reply(NamedTuple):
    status: int
    body: bytes
    seconds: float


class Client:
    """One keep-alive connection. An HTTP library would take much of the CPU that the server is measured on."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    async def send(self, request: bytes) -> Reply:
        start = time.perf_counter()
        self.writer.write(request)
        head = await self.reader.readuntil(b"\r\n\r\n")
        body = await self.reader.readexactly(int(_LENGTH.findall(head)[0]))
        return Reply(int(head[9:12]), body, time.perf_counter() - start)


class Outcome(NamedTuple):
    seconds: float
    failed: int
    wrong: int
    latencies: list[float]


def request_for(text: str) -> bytes:
    body = json.dumps({"texts": [text]})
    return f"POST /v1/label HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


@contextmanager
def server(options: argparse.Namespace) -> Iterator[tuple[psutil.Process, int]]:
    """Start the server, and yield its process and its port. Its queue holds exactly one request for each client."""
    command = [sys.executable, "-m", "srldb_cli", "serve", "--model", options.model, "--port", "0"]
    command += ["--max-queue", str(options.clients), *(["--db", options.db] if options.db else [])]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | {"SRLDB_TOKEN": ""}) as process:
        assert process.stderr
        try:
            while not (address := re.search(r"at http://127\.0\.0\.1:(\d+)", line := process.stderr.readline())):
                say(line.rstrip())
                if not line:
                    sys.exit("The server did not start.")
            yield psutil.Process(process.pid), int(address[1])
        finally:
            process.terminate()
            say(process.communicate()[1].rstrip())


def batch_rate(model: srldb.Model, texts: Sequence[str], count: int) -> float:
    """Return the sentences a second of one call on `count` of them."""
    batch, start = list(islice(cycle(texts), count)), time.perf_counter()
    model.label_texts(batch)
    return count / (time.perf_counter() - start)


async def connected(port: int, count: int) -> list[Client]:
    return [Client(*await asyncio.open_connection("127.0.0.1", port)) for _ in range(count)]


async def load(port: int, clients: int, expected: dict[bytes, object], count: int) -> Outcome:
    """Send `count` requests, each client sending its next as soon as it has a reply, and then check the replies."""
    requests, replies = islice(cycle(expected), count), list[tuple[bytes, Reply]]()

    async def run(client: Client) -> None:
        for request in requests:
            replies.append((request, await client.send(request)))
        client.writer.close()

    connections, start = await connected(port, clients), time.perf_counter()
    await asyncio.gather(*map(run, connections))
    seconds = time.perf_counter() - start
    answered = [(request, reply) for request, reply in replies if reply.status == 200]
    wrong = sum(json.loads(reply.body)["results"] != expected[request] for request, reply in answered)
    return Outcome(seconds, count - len(answered), wrong, [reply.seconds for _, reply in replies])


async def refusals(port: int, clients: int, texts: Sequence[str]) -> list[float]:
    """Send long requests from one more client than the queue holds, and return the times of a hundred 503s."""
    requests, times = repeat(request_for(" ".join(texts[:5])), 1_000), list[float]()

    async def run(client: Client) -> None:
        while len(times) < 100 and (request := next(requests, None)):
            if (reply := await client.send(request)).status == 503:
                times.append(reply.seconds)
        client.writer.close()

    await asyncio.gather(*map(run, await connected(port, clients + 1)))
    return times


def milliseconds(times: Sequence[float]) -> str:
    if len(times) < 2:
        return "too few to measure"
    median, high = statistics.median(times), statistics.quantiles(times, n=100, method="inclusive")[98]
    return f"{1000 * median:.1f} ms, {1000 * high:.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="A model file, or the name of a stored model.")
    parser.add_argument("--db", help="The store that holds the model.")
    parser.add_argument("--requests", type=int, default=50_000, help="Default: 50,000.")
    parser.add_argument("--clients", type=int, default=32, help="Default: 32.")
    options = parser.parse_args()
    model, texts = srldb.open(options.db).model(options.model), [each.text for each in srldb.read(SAMPLE)]
    # Each text is labelled alone, so a reply that its neighbours in a batch have changed counts as wrong.
    expected = {request_for(text): [{"sentences": [s.to_dict() for s in model.label_text(text)]}] for text in texts}
    count = max(options.requests // INTERVALS, 1)
    outcomes, rates, rows = list[Outcome](), list[float](), []
    with server(options) as (process, port):
        rows.append([0, "", "", f"{process.memory_info().rss / 1e6:.0f}"])
        # The model and the server take turns, so that a change in the machine's speed affects both.
        for done in range(count, count * INTERVALS + 1, count):
            rates.append(batch_rate(model, texts, min(count, BATCH)))
            outcomes.append(asyncio.run(load(port, options.clients, expected, count)))
            memory = process.memory_info().rss / 1e6
            rows.append([f"{done:,}", f"{rates[-1]:.0f}", f"{count / outcomes[-1].seconds:.0f}", f"{memory:.0f}"])
            say(f"{done:,} requests")
        refused = asyncio.run(refusals(port, options.clients, texts))
    own, served = statistics.harmonic_mean(rates), count * INTERVALS / sum(each.seconds for each in outcomes)
    print(f"{model.name} ({model.description.system}), {options.clients} clients, {os.cpu_count()} cores.\n")
    show_table(
        ["Measure", "Result"],
        [
            ["Model in batches, sentences a second", f"{own:.0f}"],
            ["Server, requests a second", f"{served:.0f} ({served / own:.0%})"],
            ["Failed requests", sum(each.failed for each in outcomes)],
            ["Replies that differ from the model's for that sentence alone", sum(each.wrong for each in outcomes)],
            ["Reply: median, 99th percentile", milliseconds([time for each in outcomes for time in each.latencies])],
            ["503 past the queue's limit: median, 99th percentile", milliseconds(refused)],
        ],
    )
    show_table(["Requests", "Model, a second", "Server, a second", "Server's memory, MB"], rows)


if __name__ == "__main__":
    try:
        main()
    except srldb.SrldbError as error:
        sys.exit(str(error))
