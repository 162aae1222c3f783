"""Draws a sentence as HTML, with syntax arcs above the words and rows of semantic roles below.

The layout is a CSS grid with two columns per word, so the browser measures the text in any script and font.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import jinja2

from .._util.plurals import count_of
from ..corpus.sentence import Layer, Sentence

_SHORT = 5  # letters that fit under the shortest arc


class Arc(NamedTuple):
    head: int
    dependent: int
    deprel: str
    height: int


class Role(NamedTuple):
    token: int
    text: str
    style: str = ""  # missed (gold but not predicted) or wrong
    title: str = ""
    last: int | None = None  # for a role drawn over a phrase, its last token
    errors: Sequence[int] = ()  # the places, in its card's list, of the errors that it shows


class Lane(NamedTuple):
    """One row of the drawing: the gold or predicted roles of one predicate."""

    name: str
    predicate: int
    roles: list[Role]


@cache
def pages() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("srldb.display", "html"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.globals["count_of"] = count_of
    return templates


def direction(forms: Iterable[str]) -> str:
    """Return "rtl" if most of the letters are of a script that is written from right to left, and otherwise "ltr"."""
    kinds = Counter(map(unicodedata.bidirectional, "".join(forms)))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def arcs(layer: Layer) -> list[Arc]:
    """Return the dependency arcs, each one level above the highest arc that it spans."""
    links = [(head, token) for token, head in enumerate(layer.head, 1) if head]
    heights, drawn = [0] * len(layer.head), []  # the height above the gap after each token
    for head, token in sorted(links, key=lambda link: abs(link[0] - link[1])):
        gaps = slice(min(head, token), max(head, token))
        height = max(heights[gaps]) + 1
        heights[gaps] = [height] * abs(head - token)
        drawn.append(Arc(head, token, layer.deprel[token - 1] or "", height))
    return drawn


def room(drawn: Iterable[Arc]) -> dict[int, int]:
    """Return the minimum width, in letters, of each word whose arc to a neighbouring word has a long label."""
    letters: dict[int, int] = {}
    for arc in drawn:
        if abs(arc.head - arc.dependent) == 1 and len(arc.deprel) > _SHORT:
            letters |= {token: max(letters.get(token, 0), len(arc.deprel)) for token in arc[:2]}
    return letters


def by_token(roles: Iterable[Role]) -> list[list[Role]]:
    grouped: dict[tuple[int, int | None], list[Role]] = {}
    for role in roles:
        grouped.setdefault((role.token, role.last), []).append(role)
    return list(grouped.values())


def draw(forms: Sequence[str], layer: Layer, lanes: Sequence[Lane]) -> str:
    """Return the drawing as HTML. The page must include sentence.css."""
    drawn, template = arcs(layer), pages().get_template("sentence.html")
    return template.render(
        forms=forms, direction=direction(forms), arcs=drawn, room=room(drawn), lanes=lanes, by_token=by_token
    )


def in_notebook(sentence: Sentence) -> str:
    lanes = [
        Lane(
            "",
            each.token,
            [Role(each.token, each.sense or "predicate", "sense"), *(Role(a.head, a.label) for a in each.arguments)],
        )
        for each in sentence.predicates
    ]
    style = pages().get_template("sentence.css").render()
    return f"<style>{style}</style>{draw(sentence.forms, sentence.layer(sentence.default_layer), lanes)}"
