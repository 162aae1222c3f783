"""The pages of corpora."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from .context import Context

router = APIRouter()


@router.get("/")
async def home() -> Response:
    return RedirectResponse("/corpora")


@router.get("/corpora")
def corpora(context: Context) -> Response:
    return context.render("corpora.html", corpora=context.store.sql("FROM corpora ORDER BY corpus"))
