"""A real scheduler and two workers, each in a process of its own on the loopback address."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest
from processes import PATIENCE, wait_until

import srldb
from srldb.parallel.workers import executor_for
from srldb.sample import SAMPLE

distributed = pytest.importorskip("distributed", reason="Dask is missing: pip install 'srldb[dask]'")

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Running(NamedTuple):
    address: str
    client: object
    workers: list

    def plugins(self):
        held = self.client.run(lambda dask_worker: list(dask_worker.plugins))
        return [name for names in held.values() for name in names if name.startswith("srldb")]


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")  # which holds no store
    with ExitStack() as stack:

        def dask(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOCAL]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder))
            stack.callback(process.kill)
            return process

        def worker():
            options = "--no-nanny", "--nthreads", "2", "--local-directory", folder
            return dask("worker", "--scheduler-file", "scheduler.json", *options)

        dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        workers, file = [worker(), worker()], folder / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        yield Running(address, stack.enter_context(distributed.Client(address, set_as_default=False)), workers), worker


@pytest.fixture
def cluster(started):
    running, worker = started
    running.workers[:] = [each if each.poll() is None else worker() for each in running.workers]
    running.client.wait_for_workers(2, timeout=PATIENCE)
    return running


@pytest.mark.slow
def test_selection_equals_the_local_one(trained, cluster):
    options = {"stages": "ac", "pool": "ArgDeprel,Position,PredPOS"}
    with distributed.get_task_stream(cluster.client) as stream:
        there = trained.select_features("sample-train", "there", scheduler=cluster.address, **options)
    assert there.steps == trained.select_features("sample-train", "here", jobs=1, **options).steps
    assert len({task["worker"] for task in stream.data}) == 2


def test_only_the_plugins_of_killed_clients_are_removed(cluster):
    cluster.client.register_plugin(distributed.WorkerPlugin(), "srldb Client-gone 1")
    with executor_for(None, cluster.address) as first, first.sharing("abc") as one:
        with executor_for(None, cluster.address) as second, second.sharing("de") as other:
            assert list(second.map([partial(len, other)])) == [2]
        assert list(first.map([partial(len, one)])) == [3]
    assert cluster.plugins() == []


def test_labels_equal_the_local_ones_though_a_worker_is_killed_midway(cli, trained, cluster, small_parts):
    wanted = cli("parse", SAMPLE, "--model", "m", "--format", "jsonl", "--jobs", 1).out
    assert cli("parse", SAMPLE, "--model", "m", "--format", "jsonl", "--scheduler", cluster.address).out == wanted
    killed_at = []

    def kill(task, done, total):
        if not killed_at:
            killed_at.append(done)
            cluster.workers[0].kill()
            cluster.workers[0].wait()

    parsed = srldb.open(progress=kill).parse([SAMPLE] * 3, "m", "out.jsonl", scheduler=cluster.address)
    assert (killed_at, parsed.files) == ([0], 3)
    assert Path("out.jsonl").read_text("utf-8") == wanted * 3


@pytest.mark.slow
def test_an_encoder_labels_text_as_it_does_locally(cli, encoded, cluster):
    command = "parse", "-", "--text", "--model", "e", "--format", "jsonl"
    there = cli(*command, "--scheduler", cluster.address, stdin=b"The baker gave the children warm bread.").out
    assert "give.01" in there
    assert there == cli(*command, stdin=b"The baker gave the children warm bread.").out


def test_a_job_gives_up_when_all_workers_have_gone(trained, cluster, small_parts, monkeypatch):
    monkeypatch.setattr("srldb.parallel.cluster.WORKER_SECONDS", 1)

    def kill(task, done, total):
        for worker in cluster.workers:
            worker.kill()
            worker.wait()

    with pytest.raises(srldb.SrldbError, match=r"All workers .* none came back within 1 seconds.*dask worker"):
        srldb.open(progress=kill).parse([SAMPLE] * 3, "m", "out.jsonl", scheduler=cluster.address)
    assert [path.name for path in Path().iterdir()] == ["srl.duckdb"]


def test_an_unreachable_scheduler_is_explained(cli, trained, monkeypatch):
    monkeypatch.setattr("srldb.parallel.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{own.getsockname()[1]}"
    for command in (["parse", "sample", "--model", "m"], ["features", "select", "sample", "--name", "s"]):
        assert f"No Dask scheduler answers at {address}" in cli(*command, "--scheduler", address, status=1).err


def test_a_missing_extra_is_reported_with_its_install_command(cli, trained, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "'srldb[dask]'" in cli("parse", "sample", "--model", "m", "--scheduler", "", status=1).err
