"""The Jinja environment. It also finds the templates of `srldb.display`, which the report shares."""

from functools import cache

import jinja2

from ..._util.plurals import count_of
from ...display.drawing import pages
from .urls import url


@cache
def environment() -> jinja2.Environment:
    shared = pages()
    loaders = [jinja2.PackageLoader("srldb.server.workbench"), jinja2.PackageLoader("srldb.display", "html")]
    templates = shared.overlay(loader=jinja2.ChoiceLoader(loaders), auto_reload=False)
    templates.globals = {**shared.globals, "url": url, "count_of": count_of}
    templates.filters = {**shared.filters, "number": _number, "score": _score}
    return templates


def _number(value: int | None) -> str:
    return "–" if value is None else f"{value:,}"


def _score(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:.{digits}f}"
