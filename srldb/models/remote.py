"""Downloading an exported model from a web server or the Hugging Face Hub."""

import io
import logging
import os
import re
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

import requests

from .._util.download import DownloadError, copy_body, explaining_failures, get, new_session, without_secrets
from .._util.errors import ModelFileError, SrldbError
from .._util.progress import Progress
from . import archive
from .model import Model, check_sha256

log = logging.getLogger(__name__)

HUB = "https://huggingface.co"
_HUB_ADDRESS = re.compile(r"hf://([\w.-]+/[\w.-]+)(?:@([^/]+))?/(.*[^/])", re.IGNORECASE)


def name_in(address: str) -> str:
    """Return the name of the file at an address, without its extension."""
    return PurePosixPath(unquote(without_secrets(address))).stem


def download_model(address: str, expect_sha256: str | None, progress: Progress) -> Model:
    check_sha256(expect_sha256)
    is_hub, shown = address.lower().startswith("hf:"), without_secrets(address)
    url = _hub_url(address) if is_hub else address
    if not url.lower().startswith(("https://", "http://")):
        raise SrldbError(
            f"{without_secrets(url)} cannot be fetched: an address starts with https://, http:// or hf://."
        )
    _require_safe(url, expect_sha256)
    with new_session() as session:
        if is_hub:
            session.headers.update(_hub_headers())  # requests drops them in a redirect to another host or port
        try:
            blob = _download(session, url, expect_sha256, progress)
        except DownloadError as error:
            if not (is_hub and error.status in (401, 403, 404)):
                raise
            raise SrldbError(
                f"{error} Check the repository, the revision and the path. For a private or gated repository, HF_TOKEN "
                "must hold a token that can read it."
            ) from error
    model = Model.from_blob(blob, shown, name_in(address)).expect(expect_sha256)
    if expect_sha256 is None:
        log.warning(
            "The download was not compared with a checksum. To be sure of getting the same model again, add "
            "--expect-sha256 %s",
            model.sha256,
        )
    return model


def _hub_url(address: str) -> str:
    if not (match := _HUB_ADDRESS.fullmatch(address)):
        raise SrldbError(f"{address} does not name a file on the Hub. Write hf://OWNER/REPO[@REVISION]/PATH.")
    repository, revision, path = match.groups()
    endpoint = (os.environ.get("HF_ENDPOINT") or HUB).rstrip("/")
    return f"{endpoint}/{repository}/resolve/{quote(unquote(revision or 'main'), safe='')}/{quote(path)}"


def _hub_headers() -> dict[str, str]:
    token = os.environ.get("HF_TOKEN", "").strip()
    if not re.fullmatch("[!-~]*", token):
        raise SrldbError("HF_TOKEN holds spaces or other characters that no token has. Correct it, or unset it.")
    return {"Authorization": f"Bearer {token}"} if token else {}


def _require_safe(url: str, expect_sha256: str | None) -> None:
    """Refuse plain HTTP without a whole checksum. A file with the same first few digits is easy to make."""
    if not url.lower().startswith("https:") and len(expect_sha256 or "") < 64:
        raise SrldbError(
            f"{without_secrets(url)} is plain HTTP, so the model could be changed on its way. Use an https:// "
            "address, or give all 64 digits of the checksum with --expect-sha256."
        )


def _download(session: requests.Session, url: str, expect_sha256: str | None, progress: Progress) -> bytes:
    blob, shown = io.BytesIO(), without_secrets(url)
    with explaining_failures(url), get(session, url) as response:
        for each in [*response.history, response]:
            _require_safe(each.url, expect_sha256)
        if not copy_body(response, blob, archive.MAX_UNPACKED, "Downloading the model", progress):
            raise ModelFileError(f"{shown} is larger than 2 GB, which is the limit for a model.")
    if "text/html" in response.headers.get("Content-Type", "") and not blob.getvalue().startswith(b"PK"):
        raise ModelFileError(f"{shown} is a web page, not a srldb model. Give the address of its download link.")
    return blob.getvalue()
