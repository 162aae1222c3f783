"""A web server on this machine, for the tests of downloads."""

import ssl
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Answer(NamedTuple):
    body: bytes = b""
    status: int = 200
    headers: dict | None = None  # by default, the body's length


class Server(ThreadingHTTPServer):
    """Answers a path with its `faults`, each once, and then from `files`. It records the requests."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.asked, self.authorisations = {}, defaultdict(list), [], []

    def answer(self, path):
        if self.faults[path]:
            return self.faults[path].pop(0)
        return Answer(self.files[path]) if path in self.files else Answer(status=404)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.authorisations.append(self.headers["Authorization"])
        body, status, headers = self.server.answer(self.path)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} if headers is None else headers).items():
            self.send_header(name, value)
        with suppress(OSError):  # the client may have seen enough
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def redirect(url):
    return Answer(status=302, headers={"Location": url, "Content-Length": 0})


@contextmanager
def serving(certificate=None):
    """Run a server, with HTTPS if it is given a file that has a certificate and its key."""
    with Server() as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
            server.url = server.url.replace("http:", "https:")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
