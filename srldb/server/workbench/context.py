"""What a page's function is given: the store, the request, and a way to render a template."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import parse_qsl, urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from starlette.datastructures import FormData

from ...api.store import Store
from .templating import environment


@dataclass(frozen=True)
class PageContext:
    store: Store
    read_only: bool
    request: Request

    def render(self, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
        """Render a template, in which this object is `context`."""
        return HTMLResponse(environment().get_template(template).render(context=self, **values), status)

    def here(self, **changes: object) -> str:
        """Return this page's URL with some query parameters changed. None or "" removes one."""
        kept = [(name, value) for name, value in self.request.query_params.multi_items() if name not in changes]
        query = urlencode([each for each in [*kept, *changes.items()] if each[1] not in (None, "")])
        path = self.request.scope["raw_path"].decode("latin-1")
        return f"{path}?{query}" if query else str(path)


def context_of(request: Request) -> PageContext:
    return PageContext(request.app.state.store, request.app.state.read_only, request)


async def form_of(request: Request) -> FormData:
    """Return the fields of a posted form. They are kept with the request, so that a busy store loses none of them."""
    fields = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
    request.state.form = form = FormData([*fields])
    return form


Context = Annotated[PageContext, Depends(context_of)]
Form = Annotated[FormData, Depends(form_of)]
