"""Templates: named SQL expressions, evaluated for each token, each predicate or each predicate-token pair."""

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
# `children` is a set with one member per child of the predicate. A conjunction of two such sets pairs their members
# child by child instead of forming the cross product.
Kind = Literal["single", "set", "children"]

# The sense is an input to the later stages, and is never read from the corpus by SQL.
SENSE = "Sense"
ALIASES = {"PredLemmaSense": SENSE}

# For each scope: the table of words that it has rows for, and the query that wraps neighbours.sql.
_WORDS = {
    "token": ("nodes", "SELECT sentence, token /* templates */ FROM ({}) AS arg"),
    "predicate": ("marks", "SELECT sentence, token AS predicate /* templates */ FROM ({}) AS pred"),
}
_USER_DEFINED_PAIRS = {
    "token": "SELECT sentence, token, token FROM words",
    "predicate": "SELECT sentence, token, token FROM marks",
    "path": "SELECT sentence, marks.token, words.token FROM marks JOIN words USING (sentence)",
}
_USER_DEFINED_WORDS = """WITH words AS (SELECT word.* FROM "#words" WHERE sentence = "#sentence")"""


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
        """The key in `context()` of the query that this expression is inserted into."""
        return self.scope if self.built_in else f"own {self.scope}"

    def sql(self, relations: Mapping[str, str]) -> str:
        """Return the expression's SQL. In a user-defined template, `words` is limited to the current sentence."""
        if not self.built_in and re.search(r"\bwords\b", self.expression, re.IGNORECASE):
            return f"({relations['own words']} SELECT ({self.expression}\n))"
        return f"({self.expression}\n)"

    def as_dict(self) -> dict[str, Any]:
        return {"template": self.name} | {name: value for name, value in asdict(self).items() if name != "name"}

    def fits(self, stage: str) -> bool:
        """Whether the stage can use this template. The pi and pd stages have no argument and no sense yet."""
        return stage not in ("pi", "pd") or (self.scope == "predicate" and self.name != SENSE)

    @property
    def digest(self) -> str:
        """A hash of the template's kind and of all SQL behind its values, so that stored instances are never stale."""
        parts = [self.kind, self.sql(context()), context()["nodes"], context()[self.rows]]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()


@cache
def context() -> dict[str, str]:
    """Return the SQL that templates run in, by name.

    `nodes` is a query over `words`, and each scope has a query over `nodes` and `marks`. The keys that begin with "own"
    are for user-defined templates. Model files store these keys, so they must not change.

    Built-in token and predicate templates look up other words in lists such as `form_at`, which neighbours.sql builds.
    These lists are not in word order, so `token` and `head` are not valid indexes. Index them with `parent`, `before`,
    `leftmost` and the other neighbour columns, as in `form_at[pred.parent]`.

    The .sql files are part of `Template.digest`, so editing even a comment in them invalidates the stored instances.
    """
    folder = files(__package__) / "sql"
    texts = {name: (folder / f"{name}.sql").read_text("utf-8") for name in ("nodes", "path", "neighbours", "own")}
    neighbours, user_defined = texts.pop("neighbours"), texts.pop("own")
    return (
        texts
        | {scope: query.format(neighbours.replace("/* chosen */", chosen)) for scope, (chosen, query) in _WORDS.items()}
        | {"own words": _USER_DEFINED_WORDS}
        | {f"own {scope}": user_defined.replace("/* pairs */", _USER_DEFINED_PAIRS[scope]) for scope in SCOPES}
    )


def read_definitions(folder: str) -> dict[str, Any]:
    """Read the entries of all TOML files in one of this package's folders, starting with thesis.toml."""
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
    """Return a conjunction's name with its parts sorted, so that A+B and B+A compare equal."""
    return "+".join(sorted(parts_of(name)))


def resolve(name: str, catalogue: Mapping[str, Template]) -> list[Template]:
    """Look up the templates of a conjunction typed by a user, allowing aliases and spaces around the parts."""
    parts = [ALIASES.get(part.strip(), part.strip()) for part in parts_of(name)]
    for part in parts:
        if part not in catalogue:
            raise UnknownNameError.among("template", part, catalogue, "`srldb features list` shows them all.")
    return [catalogue[part] for part in parts]


def scope_query(relations: Mapping[str, str], templates: Sequence[Template]) -> str:
    """Build the query for templates of one scope, which returns the key columns and then one column per template."""
    columns = []
    for each in templates:
        kind, name = "VARCHAR" if each.kind == "single" else "VARCHAR[]", each.name if each.built_in else "#value"
        columns.append(f', CAST({each.sql(relations)} AS {kind}) AS "{name}"')
    return relations[templates[0].rows].replace("/* templates */", "\n".join(columns))
