"""Putting the workbench together: its pages, its socket and who may use it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from fastapi import Depends, FastAPI, HTTPException

from ..._util.errors import SrldbError
from ...api.store import Store
from ..access import chosen_token
from ..guard import Guard
from ..listening import is_local, listening
from ..running import Server
from . import assets, browser_access, corpora, drafts, editor, models, query_pool, queue_pages, revisions, runs, sql
from .browser_access import BrowserAccess
from .context import Context
from .failures import failure, handle_failures

ROUTERS = [
    assets.router,
    corpora.router,
    runs.router,
    editor.router,
    queue_pages.router,
    drafts.router,
    revisions.router,
    models.router,
    sql.router,
]
MAX_BODY = 4_000_000  # bytes
# Drawings are laid out by style attributes, which can neither run a script nor, under this policy, load anything.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def application(store: Store, access: BrowserAccess, *, read_only: bool = False) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.store, app.state.access, app.state.read_only = store, access, read_only
    app.add_middleware(Guard, access=access, max_body=MAX_BODY, policy=_POLICY, explain=failure)
    handle_failures(app)
    app.include_router(browser_access.router)
    for router in ROUTERS:
        app.include_router(router, dependencies=[Depends(_refuse_writes)])
    return app


@contextmanager
def workbench(
    store: Store, *, host: str, port: int, token: str | None, allowed_hosts: Iterable[str], read_only: bool
) -> Iterator[Server]:
    """Yield a server that is ready to run."""
    token = chosen_token(token)
    store.sql("SELECT 1")  # a store that is missing or too old is reported at once
    with listening(host, port) as listener:
        if not token and not is_local(listener):
            raise SrldbError(f"Other machines can reach {host}, so the workbench needs a token. Set SRLDB_TOKEN.")
        access = BrowserAccess(token, {each.lower() for each in (host, *allowed_hosts)}, ())
        try:
            yield Server(application(store, access, read_only=read_only), listener, f"the workbench for {store.path}")
        finally:
            query_pool.stop_idle()


async def _refuse_writes(context: Context) -> None:
    if context.read_only and context.request.method != "GET":
        raise HTTPException(403, "The workbench was started with --read-only, so it changes nothing.")
