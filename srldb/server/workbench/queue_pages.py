"""The page on which a queue is chosen, and the page that lists one."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from ...corpus.provenance import CHECKED
from .context import Context
from .editor import editor_url
from .paging import Page, PageNumber
from .queues import MOST_SUGGESTED, Chosen, members_of, queue_of, runs_on
from .stored_models import references, stored_models
from .urls import url

router = APIRouter()

SENTENCES = 50  # on a page
_CHANGED = "SELECT DISTINCT uid FROM edits WHERE corpus = ? AND revision > ?"
_WAIT = 2  # seconds, before the page says that the queue is being prepared


@router.get("/corpora/{corpus:name}/queues")
def queues(context: Context, corpus: str) -> Response:
    store = context.store
    record = store.corpus(store.corpus(corpus).history)
    return context.render(
        "queues.html",
        corpus=record,
        models=references(stored_models(store))[::-1],
        runs=runs_on(store, record),
        others=[each.name for each in store.corpora() if each.history != record.history and not each.superseded],
        most_suggested=MOST_SUGGESTED,
    )


@router.get("/corpora/{corpus:name}/queue")
def queue(context: Context, corpus: str, settings: Chosen, page: PageNumber = 1, start: bool = False) -> Response:
    """List a queue or, with `start`, open its first sentence that has not been dealt with."""
    store = context.store
    named = store.corpus(corpus)
    record = store.corpus(named.history) if named.superseded else named
    if not settings.kind:
        return RedirectResponse(url("corpora", record.name, "queues"), 303)
    if not settings.revision:
        query = settings.fixed(store, named).as_query()
        return RedirectResponse(url("corpora", record.name, "queue", **query, start=start or None), 303)
    found = queue_of(store, record, settings, _WAIT)
    members, drafts = members_of(store, record), {each.uid: each for each in store.drafts(record.history)}
    rows = [(item, members[item.uid]) for item in (found.items if found else ()) if item.uid in members]
    changed = {row.uid for row in store.sql(_CHANGED, [record.history, settings.revision])}
    corrected = {item.uid for item, member in rows if item.uid in changed and member.provenance == CHECKED}
    done = corrected | {uid for uid, draft in drafts.items() if draft.checked}
    waiting = [member.number for item, member in rows if item.uid not in done]
    first = editor_url(record, waiting[0], settings) if waiting else None
    if start and first:
        return RedirectResponse(first, 303)
    return context.render(
        "queue.html",
        corpus=record,
        settings=settings,
        ready=found is not None,
        rows=rows,
        page=Page(page, SENTENCES, len(rows)) if rows else None,
        drafts=drafts,
        corrected=corrected,
        done=len(rows) - len(waiting),
        first=first,
        editor_url=editor_url,
    )
