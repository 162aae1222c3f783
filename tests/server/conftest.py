import threading
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import pytest

if not all(map(find_spec, ["fastapi", "uvicorn", "httpx"])):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def serve(monkeypatch):
    """Starts a server on a free port of this machine, in a thread, and returns a client of it."""
    import httpx
    from server.toy import BATCHES, toy_model

    from srldb.server.service import service

    def start(models=None, *, host="127.0.0.1", token=None, allowed_hosts=(), **limits):
        options = {"host": host, "port": 0, "token": token, "allowed_hosts": allowed_hosts, "spacy": None}
        server = stack.enter_context(service(models or {"toy": toy_model()}, **options, limits=limits))
        BATCHES.clear()
        thread = threading.Thread(target=server.run_until_stopped)
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return stack.enter_context(httpx.Client(base_url=server.url, trust_env=False, verify=False, timeout=60))

    monkeypatch.delenv("SRLDB_TOKEN", raising=False)
    with ExitStack() as stack:
        yield start
        Path("released").touch()


@pytest.fixture
def client(serve):
    return serve()
