"""The Jinja environment. It also finds the templates of `srldb.display`, which the report shares."""

import re
from functools import cache

import jinja2
from markupsafe import Markup, escape

from ..._util.plurals import count_of
from ...display.drawing import direction, pages
from ...formats.labels import spelt
from .urls import url


@cache
def environment() -> jinja2.Environment:
    shared = pages()
    loaders = [jinja2.PackageLoader("srldb.server.workbench"), jinja2.PackageLoader("srldb.display", "html")]
    templates = shared.overlay(loader=jinja2.ChoiceLoader(loaders), auto_reload=False)
    templates.globals = {**shared.globals, "url": url, "count_of": count_of}
    templates.filters = {
        **shared.filters,
        "number": _number,
        "score": _score,
        "direction": direction,
        "role_kind": _role_kind,
        "with_code": _with_code,
    }
    return templates


def _number(value: int | None) -> str:
    return "–" if value is None else f"{value:,}"


def _score(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:.{digits}f}"


def _role_kind(label: str) -> str:
    """Return the CSS class that gives a role its colour."""
    short = spelt(label, "short").removeprefix("R-").removeprefix("C-")
    return "modifier" if short.startswith("AM") else {"A0": "first", "A1": "second"}.get(short[:2], "later")


def _with_code(message: str) -> Markup:
    """Set the commands that a message has in backticks as code."""
    return Markup(re.sub("`(srldb [^`]*)`", r"<code>\1</code>", str(escape(message))))
