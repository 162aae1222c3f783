"""Templates: named SQL expressions, each at the scope of a token, a predicate or a pair of the two."""

import hashlib
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal, get_args

from .._util.errors import UnknownNameError

Scope = Literal["token", "predicate", "path"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
# `children` is a set with one member per child of the predicate: two of them pair up child by child.
Kind = Literal["single", "set", "children"]

# The sense is an input to the later stages, and is never read from the corpus by SQL.
SENSE = "Sense"
ALIASES = {"PredLemmaSense": SENSE}

# The words that a scope has rows for, and its query over their neighbours.
_WORDS = {
    "token": ("nodes", "SELECT sentence, token /* templates */ FROM ({}) AS arg"),
    "predicate": ("marks", "SELECT sentence, token AS predicate /* templates */ FROM ({}) AS pred"),
}
_OWN_PAIRS = {
    "token": "SELECT sentence, token, token FROM words",
    "predicate": "SELECT sentence, token, token FROM marks",
    "path": "SELECT sentence, marks.token, words.token FROM marks JOIN words USING (sentence)",
}
_OWN_WORDS = """WITH words AS (SELECT word.* FROM "#words" WHERE sentence = "#sentence")"""


@dataclass(frozen=True)
class Template:
    name: str
    scope: Scope
    expression: str
    description: str = ""
    kind: Kind = "single"
    built_in: bool = True

    @property
    def rows(self) -> str:
        """The relation of `context` that the expression stands in."""
        return self.scope if self.built_in else f"own {self.scope}"

    def sql(self, relations: Mapping[str, str]) -> str:
        """A user's subquery over `words` gets those of the row's own sentence."""
        if not self.built_in and re.search(r"\bwords\b", self.expression, re.IGNORECASE):
            return f"({relations['own words']} SELECT ({self.expression}\n))"
        return f"({self.expression}\n)"

    def as_dict(self) -> dict[str, Any]:
        return {"template": self.name} | {name: value for name, value in asdict(self).items() if name != "name"}

    def fits(self, stage: str) -> bool:
        """Whether the stage has what the template looks at."""
        return stage not in ("pi", "pd") or (self.scope == "predicate" and self.name != SENSE)

    @property
    def digest(self) -> str:
        """Changes whenever the values could, so that stored instances are never stale."""
        parts = [self.kind, self.sql(context()), context()["nodes"], context()[self.rows]]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()


@cache
def context() -> dict[str, str]:
    """The SQL that templates stand in: `nodes` over `words`, and each scope's rows over `nodes` and `marks`."""
    folder = files(__package__) / "sql"
    texts = {name: (folder / f"{name}.sql").read_text("utf-8") for name in ("nodes", "path", "neighbours", "own")}
    neighbours, own = texts.pop("neighbours"), texts.pop("own")
    return (
        texts
        | {scope: query.format(neighbours.replace("/* chosen */", chosen)) for scope, (chosen, query) in _WORDS.items()}
        | {"own words": _OWN_WORDS}
        | {f"own {scope}": own.replace("/* pairs */", _OWN_PAIRS[scope]) for scope in SCOPES}
    )


def read_definitions(folder: str) -> dict[str, Any]:
    """The entries of all TOML files in one of this package's folders, the thesis's first."""
    paths = sorted((files(__package__) / folder).iterdir(), key=lambda path: (path.name != "thesis.toml", path.name))
    return {name: entry for path in paths for name, entry in tomllib.loads(path.read_text("utf-8")).items()}


@cache
def built_in_templates() -> dict[str, Template]:
    return {name: Template(name, **entry) for name, entry in read_definitions("catalogue").items()}


def thesis_templates() -> list[str]:
    return list(tomllib.loads((files(__package__) / "catalogue/thesis.toml").read_text("utf-8")))


def parts_of(name: str) -> list[str]:
    """The templates that a conjunction such as ArgPOS+Sense is made of."""
    return name.split("+")


def canonical(name: str) -> str:
    """A+B and B+A are one conjunction."""
    return "+".join(sorted(parts_of(name)))


def resolve(name: str, catalogue: Mapping[str, Template]) -> list[Template]:
    """The templates of a conjunction as a user typed it."""
    parts = [ALIASES.get(part.strip(), part.strip()) for part in parts_of(name)]
    for part in parts:
        if part not in catalogue:
            raise UnknownNameError.among("template", part, catalogue, "`srldb features list` shows them all.")
    return [catalogue[part] for part in parts]


def scope_query(relations: Mapping[str, str], templates: Sequence[Template]) -> str:
    """A scope's query with a column per template after its keys."""
    columns = []
    for each in templates:
        kind, name = "VARCHAR" if each.kind == "single" else "VARCHAR[]", each.name if each.built_in else "#value"
        columns.append(f', CAST({each.sql(relations)} AS {kind}) AS "{name}"')
    return relations[templates[0].rows].replace("/* templates */", "\n".join(columns))
