"""Templates: named SQL expressions, each at the scope of a token, a predicate or a pair of the two."""

import hashlib
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal, get_args

from ..exceptions import UnknownNameError

Scope = Literal["token", "predicate", "path"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
# `children` is a set with one member per child of the predicate: two of them pair up child by child.
Kind = Literal["single", "set", "children"]

# The sense is an input to the later stages, and is never read from the corpus by SQL.
SENSE = "Sense"
ALIASES = {"PredLemmaSense": SENSE}


@dataclass(frozen=True)
class Template:
    name: str
    scope: Scope
    expression: str
    description: str = ""
    kind: Kind = "single"

    def as_dict(self) -> dict[str, str]:
        return {"template": self.name} | {name: value for name, value in asdict(self).items() if name != "name"}

    def fits(self, stage: str) -> bool:
        """Whether the stage has what the template looks at."""
        return stage not in ("pi", "pd") or (self.scope == "predicate" and self.name != SENSE)

    @property
    def digest(self) -> str:
        """Changes whenever the values could, so that stored instances are never stale."""
        parts = [self.kind, self.expression, context()["nodes"], context()[self.scope]]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()


@cache
def context() -> dict[str, str]:
    """The SQL that templates stand in: `nodes` over `words`, and each scope's rows over `nodes` and `marks`."""
    folder = files(__package__) / "sql"
    return {name: (folder / f"{name}.sql").read_text("utf-8") for name in ("nodes", *SCOPES)}


def read_definitions(folder: str) -> dict[str, Any]:
    """The entries of all TOML files in one of this package's folders, the thesis's first."""
    paths = sorted((files(__package__) / folder).iterdir(), key=lambda path: (path.name != "thesis.toml", path.name))
    return {name: entry for path in paths for name, entry in tomllib.loads(path.read_text("utf-8")).items()}


@cache
def built_in_templates() -> dict[str, Template]:
    return {name: Template(name, **entry) for name, entry in read_definitions("catalogue").items()}


def parts_of(name: str) -> list[str]:
    """The templates that a conjunction such as ArgPOS+Sense is made of."""
    return name.split("+")


def resolve(name: str, catalogue: Mapping[str, Template]) -> list[Template]:
    """The templates of a conjunction as a user typed it."""
    parts = [ALIASES.get(part.strip(), part.strip()) for part in parts_of(name)]
    for part in parts:
        if part not in catalogue:
            raise UnknownNameError.among("template", part, catalogue, "`srldb features list` shows them all.")
    return [catalogue[part] for part in parts]


def scope_query(rows: str, templates: Iterable[Template]) -> str:
    """A scope's query with a column per template after its keys."""
    columns = [
        f', CAST(({each.expression}\n) AS VARCHAR{"" if each.kind == "single" else "[]"}) AS "{each.name}"'
        for each in templates
    ]
    return rows.replace("/* templates */", "\n".join(columns))
