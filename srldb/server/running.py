"""Running an application in uvicorn until a signal stops it."""

import asyncio
import logging
import signal
import socket
import threading
from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from .listening import url_of
from .logs import log_failure, only_server_messages

log = logging.getLogger(__name__)

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Longer than the idle time of common proxies, so that a connection is not closed just as a proxy reuses it.
_KEEP_ALIVE_SECONDS = 75


class Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, listener: socket.socket, subject: str) -> None:
        """`subject` says what is served, in the message that gives the address."""
        config = uvicorn.Config(
            app,
            loop="asyncio",
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,  # a path or a query may hold users' text
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        )
        super().__init__(config)
        self._listener, self._subject, self.url = listener, subject, url_of(listener)

    def run_until_stopped(self) -> None:
        with only_server_messages():
            self.run([self._listener])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().set_exception_handler(_log_loop_failure)
        await super().startup(sockets)
        log.info("Serving %s at %s (Ctrl-C stops it).", self._subject, self.url)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("Stopping once the requests in progress are answered. Press Ctrl-C to stop at once.")
        await super().shutdown(sockets)

    @contextmanager
    def capture_signals(self) -> Generator[None, None, None]:
        """Stop gracefully at the first signal, and leave a second one to the program's own handlers."""
        with ExitStack() as restore:

            def stop(*_: object) -> None:
                self.should_exit = True
                restore.close()

            if threading.current_thread() is threading.main_thread():
                # The command line watches this descriptor, and would exit as soon as a signal is written to it.
                restore.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(-1))
                for each in _SIGNALS:
                    if signal.getsignal(each) != signal.SIG_IGN:
                        restore.callback(signal.signal, each, signal.signal(each, stop))
            yield


def _log_loop_failure(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Replace asyncio's handler, whose message may quote the bytes of a malformed request."""
    if error := context.get("exception"):
        log_failure(error)
