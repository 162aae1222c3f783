import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from processes import started, wait_until
from server.toy import prepare_process, register, toy_model

from srldb._util import extras
from srldb.systems import registry

PIPELINE = Path(__file__).parents[1] / "fixtures/0.1/pipeline.srlmodel"


@pytest.fixture(autouse=True)
def toy_file(monkeypatch):
    monkeypatch.delenv("SRLDB_TOKEN", raising=False)
    monkeypatch.setattr(registry, "KINDS", dict(registry.KINDS))
    register()
    toy_model().save("toy.srlmodel")


@contextmanager
def serving(*arguments):
    with started("serve", "--port", 0, *arguments, prepare=prepare_process) as command:
        wait_until(lambda: not command.process.is_alive() or (command.log.exists() and "stops it" in command.err))
        url = re.search(r"http://127\.0\.0\.1:\d+", command.err)
        assert url, command.err
        with httpx.Client(base_url=url[0], trust_env=False, verify=False, timeout=60) as client:
            yield command, client


@contextmanager
def stopping_with_a_request_in_progress(first_signal):
    with ThreadPoolExecutor(1) as pool, serving("--model", "toy.srlmodel") as (command, client):
        reply = pool.submit(client.post, "/v1/label", json={"texts": ["HOLD called"]})
        wait_until(Path("held").exists)
        os.kill(command.pid, first_signal)
        wait_until(lambda: "Stopping" in command.err)
        yield command, reply


@pytest.mark.parametrize("each", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_lets_the_requests_in_progress_finish(each):
    with stopping_with_a_request_in_progress(each) as (command, reply):
        Path("released").touch()
        assert reply.result().json()["results"][0]["sentences"][0]["tokens"] == ["HOLD", "called"]
        assert command.status() == 0
    assert len(command.err.splitlines()) == 2 and not Path("srl.duckdb").exists()


def test_a_second_signal_stops_it_at_once():
    with stopping_with_a_request_in_progress(signal.SIGTERM) as (command, _):
        os.kill(command.pid, signal.SIGINT)
        assert command.status() == 130


def test_the_store_stays_free_and_the_models_stay_as_loaded(store):
    store.import_model("toy.srlmodel", "en")
    with serving("--model", "en", "toy.srlmodel") as (_, client):
        store.remove_model("en:1")
        assert [each["model"] for each in client.get("/v1/models").json()["models"]] == ["en:1", "toy"]
        assert client.post("/v1/label", json={"texts": ["Ann called"]}).json()["model"] == "en:1"


def test_a_port_in_use_is_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        error = cli("serve", "--model", "toy.srlmodel", "--port", port, status=1).err
    assert error == f"Error: Port {port} of 127.0.0.1 is already in use. Choose another with --port.\n"


def test_a_model_that_cannot_label_text_is_refused_with_the_cause(cli):
    error = cli("serve", "--model", "toy.srlmodel", "--model", PIPELINE, "--port", 0, status=1).err
    assert "pipeline cannot label text" in error and "spaCy" in error


def test_a_missing_extra_gets_the_command_that_installs_it(cli, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    assert "srldb[serve]" in cli("serve", "--model", "toy.srlmodel", status=1).err


def test_the_commands_and_the_store_import_no_web_server():
    code = (
        "import sys, srldb_cli.commands, srldb.api.store; print({'fastapi', 'starlette', 'uvicorn'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
