"""Turning errors into pages for a browser, or into JSON with a `detail` for a script."""

from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ..._util.errors import ConflictError, NoStoreError, SrldbError, StoreError, StoreLockedError, UnknownNameError
from .browser_access import OtherSiteError, local_path
from .context import PageContext, context_of

RETRY_SECONDS = 2
_STATUSES = {UnknownNameError: 404, NoStoreError: 404, ConflictError: 409, StoreLockedError: 503, StoreError: 500}


def handle_failures(app: FastAPI) -> None:
    for kind in (SrldbError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, failure)


def failure(request: Request, error: Exception) -> Response:
    status, message = _described(error)
    if "text/html" in request.headers.get("accept", ""):
        response = _page(context_of(request), status, message, is_from_another_site=isinstance(error, OtherSiteError))
    else:
        response = JSONResponse({"detail": message}, status)
    response.headers.update(getattr(error, "headers", None) or {})
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        response.headers["Retry-After"] = str(RETRY_SECONDS)
    return response


def _page(context: PageContext, status: int, message: str, *, is_from_another_site: bool) -> Response:
    form, is_get = getattr(context.request.state, "form", None), context.request.method == "GET"
    values = {"status": status, "message": message}
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        target = local_path(context.here() if is_get else form.get("next", "") if form else "")
        return context.render("refused.html", status, **values, target=target, is_link=is_from_another_site and is_get)
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        return context.render("busy.html", status, **values, form=form, seconds=RETRY_SECONDS)
    return context.render("error.html", status, **values)


def _described(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, "There is no page at this address." if error.detail == "Not Found" else error.detail
    if isinstance(error, RequestValidationError):
        return 422, " ".join(f"The value of '{each['loc'][-1]}' is wrong. {each['msg']}." for each in error.errors())
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400), str(error)
