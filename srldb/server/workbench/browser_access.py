"""Who may use the workbench. A browser proves the token with a cookie, and no other site may read or write."""

import hmac
from dataclasses import dataclass
from hashlib import sha256

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from ..access import Access
from .context import form_of

router = APIRouter()

SIGN_IN = "/sign-in"


class OtherSiteError(HTTPException):
    """A page of another site made the request, or has a link that was followed."""


@dataclass(frozen=True)
class BrowserAccess(Access):
    def check(self, request: Request) -> None:
        self.check_host(request)
        if _is_from_another_site(request):
            raise OtherSiteError(403, "Pages of other sites may not use the workbench.")
        path = request.scope["path"]
        if not (path == SIGN_IN or path.startswith("/static/") or self._has_token(request)):
            message = "This workbench needs its token: the value of SRLDB_TOKEN where it was started."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    @property
    def cookie(self) -> tuple[str, str]:
        """The cookie's name and value. A browser sends it to every port of the host, so it is not the token itself."""
        digest = hmac.new((self.token or "").encode(), b"srldb workbench", sha256).hexdigest()
        return f"srldb-{digest[:8]}", digest[8:]

    def _has_token(self, request: Request) -> bool:
        name, value = self.cookie
        has_cookie = hmac.compare_digest(request.cookies.get(name, "").encode(), value.encode())
        return has_cookie or self.allows_bearer(request.headers.get("authorization", ""))


def _is_from_another_site(request: Request) -> bool:
    """Browsers send Sec-Fetch-Site only to localhost and over HTTPS. Unlike Origin, it stays true behind a proxy."""
    site, origin = request.headers.get("sec-fetch-site", "none"), request.headers.get("origin")
    if site != "none":
        return site != "same-origin"
    return origin is not None and origin.lower().partition("://")[2] != request.headers.get("host", "").lower()


def local_path(target: str) -> str:
    """Return `target` if it is a path on this server, and otherwise the first page."""
    return target if target.startswith("/") and target[1:2] not in "/\\" and target.isprintable() else "/"


@router.post(SIGN_IN)
async def sign_in(request: Request) -> Response:
    access: BrowserAccess = request.app.state.access
    form = await form_of(request)
    if not access.allows_bearer(f"Bearer {form.get('token', '')}"):
        raise HTTPException(401, "That token is wrong.", {"WWW-Authenticate": "Bearer"})
    response = RedirectResponse(local_path(str(form.get("next", ""))), 303)
    is_secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(*access.cookie, httponly=True, samesite="strict", secure=is_secure)
    return response
