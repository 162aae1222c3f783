"""Downloading over HTTP, with a size limit, progress, and error messages that show no credentials."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from .errors import SrldbError
from .progress import Progress

TIMEOUT = 30  # seconds without an answer
_CHUNK = 2**16
# A busy server is asked five more times in half a minute. Its Retry-After is ignored, as that may be hours.
_WHEN_BUSY = Retry(
    total=5,
    connect=0,
    read=False,
    other=0,
    status_forcelist=[429, 500, 502, 503, 504],
    backoff_factor=1,
    raise_on_status=False,
    respect_retry_after_header=False,
)
# The first that fits is used. The exceptions' own messages are long, and may quote a header.
_CAUSES: dict[type[Exception], str] = {
    requests.exceptions.SSLError: "the secure connection failed. For a private certificate, set REQUESTS_CA_BUNDLE",
    requests.exceptions.ProxyError: "the proxy cannot be reached, or refused the request",
    requests.Timeout: "the server did not answer in time",
    requests.ConnectionError: "the server cannot be reached, or stopped answering",
    requests.exceptions.ChunkedEncodingError: "the connection was lost before the end of the file",
    requests.exceptions.ContentDecodingError: "the server's answer is damaged",
    requests.TooManyRedirects: "the server redirects without end",
}


class DownloadError(SrldbError):
    """A file could not be fetched. `status` is the HTTP status, if that is the cause."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def without_secrets(url: str) -> str:
    """Return an address without its user name, password and query, for use in messages."""
    return re.sub(r"(?<=://)[^/]*@|[?#].*", "", url)


def new_session() -> requests.Session:
    session = requests.Session()
    for prefix in ("http://", "https://"):
        session.mount(prefix, HTTPAdapter(max_retries=_WHEN_BUSY))
    return session


def get(session: requests.Session, url: str) -> requests.Response:
    """Return the successful response to a request, with its body still unread."""
    response = session.get(url, stream=True, timeout=TIMEOUT)
    if response.status_code != 200:
        response.close()
        raise _failed(url, f"the server answered {response.status_code} {response.reason}", response.status_code)
    return response


def copy_body(response: requests.Response, file: BinaryIO, limit: int, task: str, progress: Progress) -> bool:
    """Write a response's body to a file. Stop and return False as soon as it is known to exceed `limit` bytes."""
    length = response.headers.get("Content-Length", "")
    total = int(length) if length.isdecimal() and "Content-Encoding" not in response.headers else None
    if total and total > limit:
        return False
    done = 0
    for chunk in response.iter_content(_CHUNK):
        progress(task, done, total)
        done += len(chunk)
        if done > limit:
            return False
        file.write(chunk)
    progress(task, done, done)
    return True


@contextmanager
def explaining_failures(url: str) -> Iterator[None]:
    """Turn the exceptions of requests into a `DownloadError` about `url`."""
    try:
        yield
    except (requests.RequestException, ValueError) as error:
        causes = (cause for kind, cause in _CAUSES.items() if isinstance(error, kind))
        raise _failed(url, next(causes, "it is not a valid address, or redirects to one that is not")) from error


def _failed(url: str, cause: str, status: int | None = None) -> DownloadError:
    return DownloadError(f"{without_secrets(url)} cannot be fetched: {cause.strip()}.", status)
