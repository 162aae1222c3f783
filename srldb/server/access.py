"""Who may use a server: the bearer token, and the checks that keep other web sites out."""

import hmac
import ipaddress
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from fastapi import HTTPException, Request

from .._util.errors import SrldbError

_HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[^]]*)\]|(?P<name>[^:]*))(?::\d*)?")


def chosen_token(given: str | None) -> str | None:
    """Return `given`, or else $SRLDB_TOKEN. An empty token counts as none."""
    token = (os.environ.get("SRLDB_TOKEN", "") if given is None else given).strip()
    if not re.fullmatch("[!-~]*", token):
        raise SrldbError("The token (SRLDB_TOKEN) may hold only ASCII letters, digits and punctuation, without spaces.")
    return token or None


@dataclass(frozen=True)
class Access:
    token: str | None = field(repr=False)
    hosts: Collection[str] | None  # the names that Host may have besides localhost, or None for any name
    open_paths: Collection[str]  # these need no token

    def check(self, request: Request) -> None:
        headers = request.headers
        self.check_host(request)
        # Browsers set this header, and a page cannot change it. Unlike Origin, it stays true behind a proxy.
        if request.method == "POST" and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise HTTPException(403, "Pages of other sites may not send requests to this server.")
        if request.scope["path"] not in self.open_paths and not self.allows_bearer(headers.get("authorization", "")):
            message = "The token is missing or wrong. Send the header 'Authorization: Bearer TOKEN'."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    def check_host(self, request: Request) -> None:
        if not self._allows_host(request.headers.get("host", "localhost")):
            raise HTTPException(403, "This server does not answer to that Host. Start it with --allow-host NAME.")

    def _allows_host(self, header: str) -> bool:
        """In DNS rebinding, a site points its own name at this machine. It cannot do that with an IP address."""
        if self.hosts is None:
            return True
        match = _HOST_HEADER.fullmatch(header.lower())
        name = (match["ipv6"] or match["name"] or "") if match else ""
        return name == "localhost" or name in self.hosts or _is_address(name)

    def allows_bearer(self, header: str) -> bool:
        if self.token is None:
            return True
        scheme, _, given = header.partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self.token.encode())


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
