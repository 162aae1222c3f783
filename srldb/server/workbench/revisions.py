"""A corpus's history, and the differences between its revisions."""

from collections import Counter
from itertools import groupby

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from ...api.store import Store
from ...store.corpora import Corpus
from ...store.edits import Edit
from .context import Context
from .paging import Page, PageNumber
from .urls import url

router = APIRouter()

REVISIONS, SENTENCES = 50, 25  # on a page


@router.get("/corpora/{name:name}/revisions")
def history(context: Context, name: str, page: PageNumber = 1) -> Response:
    corpus, revisions = context.store.corpus(name), context.store.corpus_history(name)[::-1]
    shown = Page(page, REVISIONS, len(revisions))
    return context.render("revisions.html", corpus=corpus, revisions=revisions, page=shown)


@router.get("/corpora/{name:name}/diff")
async def chosen_pair(name: str, since: int, until: int) -> Response:
    return RedirectResponse(url("corpora", name, "revisions", until, since=since))


@router.get("/corpora/{name:name}/revisions/{number:int}")
def revision(context: Context, name: str, number: int, since: int | None = None, page: PageNumber = 1) -> Response:
    store = context.store
    corpus = store.corpus(name)
    after = store.corpus(f"{corpus.history}:{number}")
    edits = _edits_of(store, after) if since is None else _diff(store, f"{corpus.history}:{since}", after)
    groups = [list(group) for _, group in groupby(edits or (), lambda edit: (edit.uid, _is_removal(edit)))]
    shown = Page(page, SENTENCES, len(groups))
    groups = groups[shown.start : shown.stop]
    numbers = sorted({group[0].sentence for group in groups if not _is_removal(group[0])})
    sentences = dict(zip(numbers, store.sentences(after.reference, numbers), strict=True)) if numbers else {}
    return context.render(
        "revision.html",
        corpus=corpus,
        after=after,
        since=since,
        is_first=edits is None,
        counts=Counter(edit.kind for edit in edits or ()).most_common(),
        changed=[(None if _is_removal(group[0]) else sentences[group[0].sentence], group) for group in groups],
        page=shown,
    )


def _edits_of(store: Store, after: Corpus) -> list[Edit] | None:
    """Return what a revision changed, or None if it is the first. An upgraded store has not recorded its edits."""
    parameters = [after.history, after.revision]
    columns = ", ".join(Edit._fields)
    if recorded := store.sql(f"SELECT {columns} FROM edits WHERE corpus = ? AND revision = ?", parameters):
        return [Edit(*row) for row in recorded]
    ((earlier,),) = store.sql("SELECT max(revision) FROM revisions WHERE corpus = ? AND revision < ?", parameters)
    return None if earlier is None else _diff(store, f"{after.history}:{earlier}", after)


def _diff(store: Store, before: str, after: Corpus) -> list[Edit]:
    return store.diff_corpora(before, after.reference).edits


def _is_removal(edit: Edit) -> bool:
    return edit.kind == "sentence_removed"
