"""Turning errors into pages for a browser, or into JSON with a `detail` for a script."""

from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ..._util.errors import ConflictError, NoStoreError, SrldbError, StoreError, StoreLockedError, UnknownNameError
from .context import context_of

RETRY_SECONDS = 2
_STATUSES = {UnknownNameError: 404, NoStoreError: 404, ConflictError: 409, StoreLockedError: 503, StoreError: 500}


def handle_failures(app: FastAPI) -> None:
    for kind in (SrldbError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, failure)


async def failure(request: Request, error: Exception) -> Response:
    status, message = _described(error)
    if "text/html" in request.headers.get("accept", ""):
        form = getattr(request.state, "form", None)
        values = {"status": status, "message": message, "form": form, "seconds": RETRY_SECONDS}
        template = "busy.html" if status == HTTPStatus.SERVICE_UNAVAILABLE else "error.html"
        response: Response = (await context_of(request)).render(template, status, **values)
    else:
        response = JSONResponse({"detail": message}, status)
    response.headers.update(getattr(error, "headers", None) or {})
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        response.headers["Retry-After"] = str(RETRY_SECONDS)
    return response


def _described(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, "There is no page at this address." if error.detail == "Not Found" else error.detail
    if isinstance(error, RequestValidationError):
        return 422, " ".join(f"The value of '{each['loc'][-1]}' is wrong. {each['msg']}." for each in error.errors())
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400), str(error)
