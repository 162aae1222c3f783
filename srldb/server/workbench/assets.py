"""Serving stylesheets and scripts: the workbench's own, and those that it shares with the report."""

from functools import cache
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Response

router = APIRouter()

_TYPES = {".css": "text/css", ".js": "text/javascript"}


@cache
def _assets() -> dict[str, bytes]:
    folders = [files("srldb.display") / "html", files("srldb.server.workbench") / "static"]
    found = [each for folder in folders for each in folder.iterdir() if PurePath(each.name).suffix in _TYPES]
    return {each.name: each.read_bytes() for each in found}


@router.get("/static/{name}")
async def asset(name: str) -> Response:
    if name not in _assets():
        raise HTTPException(404)
    return Response(_assets()[name], media_type=_TYPES[PurePath(name).suffix])
