"""The middleware around every route. It checks access, bounds the body, adds security headers and contains failures."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .access import Access
from .logs import log_failure

UPLOAD_SECONDS = 30  # without a limit, a stalled upload would keep the server from stopping
_LINGER_SECONDS = 2
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
]


def _as_json(_: Request, refusal: HTTPException) -> Response:
    return JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    access: Access
    max_body: int
    policy: str = _POLICY  # the content security policy
    explain: Callable[[Request, HTTPException], Response] = _as_json

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [
                    *message["headers"],
                    *_HEADERS,
                    (b"content-security-policy", self.policy.encode()),
                ]
            await send(message)

        try:
            await self._handle(Request(scope, receive), send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:  # uvicorn would log it with its message
            log_failure(error)
            failure = HTTPException(500, "The server failed on this request. Its log says where.")
            await self.explain(Request(scope), failure)(scope, receive, send_with_headers)

    async def _handle(self, request: Request, send: Send) -> None:
        try:
            self.access.check(request)
            unread: list[Message] = [{"type": "http.request", "body": await self._body(request)}]
        except HTTPException as refusal:
            await _refuse_early(self.explain(request, refusal), request.receive, send)
            return

        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        await self.app(request.scope, receive, send)

    async def _body(self, request: Request) -> bytes:
        self._check_size(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    self._check_size(len(body))
        except TimeoutError:
            raise HTTPException(408, f"The body did not arrive within {UPLOAD_SECONDS} seconds.") from None
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if size > self.max_body:
            raise HTTPException(413, f"The body is larger than {self.max_body:,} bytes, which is the limit.")


async def _refuse_early(response: Response, receive: Receive, send: Send) -> None:
    """Answer at once, discard what the client sends for a moment longer, and close the connection.

    Closing it straight away would reset it, and a client that writes all before it reads would never see the answer.
    """
    response.headers["Connection"] = "close"
    await send({"type": "http.response.start", "status": response.status_code, "headers": response.raw_headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
