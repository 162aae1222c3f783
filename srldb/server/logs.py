"""Keeping users' text out of the log."""

import logging
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from .._util.log_levels import at_level

log = logging.getLogger(__name__)


def log_failure(error: BaseException) -> None:
    """Log the type and traceback of an exception's first cause, but not its message, which may quote a request."""
    while error.__cause__:
        error = error.__cause__
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    log.error("A request failed with %s, whose message is left out of the log.\n%s", type(error).__name__, frames)


@contextmanager
def only_server_messages() -> Iterator[None]:
    """Silence Python's warnings and the rest of srldb, whose messages are about the input and may quote it."""
    library, server = logging.getLogger("srldb"), logging.getLogger("srldb.server")
    with (
        at_level(server, server.getEffectiveLevel()),
        at_level(library, logging.CRITICAL),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
