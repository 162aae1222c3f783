"""Saving the editor's drafts, and the pages on which they are reviewed and committed."""

from dataclasses import dataclass

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from ..._util.errors import SrldbError, StoreError
from ...corpus.drafts import Draft, propositions_of
from ...store.notes import default_author
from .context import Context, Form
from .editor import as_json, versions_of
from .urls import url

router = APIRouter()

_COUNTS = """SELECT corpus, count(DISTINCT uid) AS sentences, max(saved_at) AS saved_at FROM drafts
    GROUP BY corpus ORDER BY saved_at DESC"""


@dataclass(frozen=True)
class Saving:
    draft: Draft
    replaces: list[str]


@router.get("/drafts")
def all_drafts(context: Context) -> Response:
    return context.render("all_drafts.html", rows=context.store.sql(_COUNTS))


@router.get("/corpora/{corpus:name}/drafts")
def review(context: Context, corpus: str, committed: int | None = None) -> Response:
    return _review(context, corpus, committed=committed)


@router.post("/corpora/{corpus:name}/drafts")
def commit(context: Context, corpus: str, form: Form) -> Response:
    ids, message = [str(each) for each in form.getlist("draft")], str(form.get("message", "")).strip()
    author, back = str(form.get("author", "")).strip(), context.request.query_params.get("back")
    try:
        if "discard" in form:
            context.store.discard_drafts(corpus, str(form["discard"]).split())
            return RedirectResponse(url("corpora", corpus, "drafts", back=back), 303)
        updated = context.store.commit_drafts(corpus, ids, message=message or None, author=author or None)
    except StoreError:
        raise
    except SrldbError as error:
        refusal = str(error) if ids else "No sentence is ticked, so there is nothing to commit."
        return _review(context, corpus, refusal=refusal, message=message, author=author)
    return RedirectResponse(url("corpora", corpus, "drafts", committed=updated.revision, back=back), 303)


@router.post("/corpora/{corpus:name}/drafts/save")
async def save(context: Context, corpus: str, request: Request) -> Response:
    try:
        saving = msgspec.json.decode(await request.body(), type=Saving)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise HTTPException(422, f"This is not a draft: {error}.") from None
    saved = await run_in_threadpool(context.store.save_draft, corpus, saving.draft, saving.replaces)
    versions = versions_of(saved.stored, saved.drafts) if saved.stored else {}
    return as_json(versions | {"conflict": saved.has_conflict, "problem": saved.problem})


def _review(context: Context, corpus: str, **given: object) -> Response:
    record, back = context.store.corpus(corpus), context.request.query_params.get("back", "")
    values = {"committed": None, "refusal": None, "message": "", "author": default_author() or ""} | given
    return context.render(
        "drafts.html",
        409 if values["refusal"] else 200,
        corpus=record,
        sentences=context.store.review_drafts(corpus),
        back=back if back.startswith("/corpora/") else None,
        propositions_of=propositions_of,
        **values,
    )
