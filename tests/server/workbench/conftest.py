import threading
from contextlib import ExitStack, contextmanager

import pytest


@pytest.fixture
def open_client():
    """Returns a client that calls a store's workbench in this process, and asks for HTML as a browser does."""
    from fastapi.testclient import TestClient

    from srldb.server.workbench.app import application
    from srldb.server.workbench.browser_access import BrowserAccess

    def start(store, *, read_only=False, token=None):
        app = application(store, BrowserAccess(token, (), ()), read_only=read_only)
        return TestClient(app, base_url="http://localhost", headers={"Accept": "text/html"})

    return start


@pytest.fixture
def client(open_client, trained):
    return open_client(trained)


@pytest.fixture
def running(monkeypatch):
    """`with running(store) as url` serves a workbench on this machine, in a thread. Give `port` to restart one."""
    from srldb.server.workbench.app import workbench

    @contextmanager
    def start(store, *, port=0, token=None, allowed_hosts=(), read_only=False):
        options = {"token": token, "allowed_hosts": allowed_hosts, "read_only": read_only}
        with workbench(store, host="127.0.0.1", port=port, **options) as server:
            thread = threading.Thread(target=server.run_until_stopped)
            thread.start()
            try:
                yield server.url
            finally:
                server.should_exit = True
                thread.join()

    monkeypatch.delenv("SRLDB_TOKEN", raising=False)
    return start


@pytest.fixture
def live(running):
    """`live(store)` serves a workbench until the test ends, and returns its URL."""
    with ExitStack() as stack:
        yield lambda store, **options: stack.enter_context(running(store, **options))


@pytest.fixture
def page(browser):
    """A laptop's browser tab. The test fails if a script fails, the policy is broken, or another host is asked."""
    context, noise = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(15_000)
    context.on("console", lambda message: "Failed to load resource" in message.text or noise.append(message.text))
    context.on("weberror", lambda failure: noise.append(failure.error))
    context.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or noise.append(request.url))
    yield context.new_page()
    context.close()
    assert not noise


@pytest.fixture(scope="session")
def check_accessibility():
    """`check_accessibility(page)` fails if axe finds a serious or critical fault in the page as it is now."""
    from axe_playwright_python.sync_playwright import Axe

    def check(page):
        options = {"resultTypes": ["violations"], "preload": False}  # preloading fetches stylesheets again
        found = axe.run(page, options=options).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert not [(page.url, each["id"], each["nodes"][0]["html"]) for each in serious]

    axe = Axe()
    return check
