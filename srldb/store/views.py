"""Builds the views that users query from the files in views/.

The comment at the top of a file describes the view, and the comment after a column's alias describes that column.
"""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ..features.templates import SCOPES, SENSE, Scope, built_in_templates, context, scope_query
from . import instance_keys, members
from .session import Session, literal

# Columns that mean the same in every view.
_COMMON = {
    "corpus": "The name of the corpus.",
    "sentence": "The number of the sentence in its corpus, from 1.",
    "token": "The position of the token in its sentence, from 1.",
    "predicate": "The position of the predicate in its sentence, from 1.",
    "argument": "The position of the head of the argument in its sentence, from 1.",
    "layer": "The syntax layer that was read: gold or predicted, or none for a run from words alone.",
    "feature_set": "The name of the feature set.",
    "stage": "The stage: pi (predicate identification), pd (predicate disambiguation), "
    "ai (argument identification), ac (argument classification), reranker, boundaries or crf.",
    "template": "A template, or a conjunction such as ArgPOS+Sense.",
    "value": "The value of the template; NULL if its token does not exist. A conjunction joins its parts with &, "
    "writes \\N for a missing token, and escapes any & or \\ inside a part with \\.",
    "model": "The name of the model.",
    "version": "The version of the model, from 1.",
    "lexicon": "The name of the lexicon.",
    "roleset": "A sense as written in the lexicon, such as give.01.",
    "revision": "The revision of the corpus, from 1.",
    "uid": "The lasting id of the sentence, which stays the same through corrections, subsets and splits.",
    "run": "The number of the run.",
    "created_at": "When it was stored, in UTC.",
}
# The content of the revisions that users see, by corpus_id and sentence. The other views are built on these.
INTERNAL = {
    f"stored_{part}": members.joined(part, members.IS_LISTED)
    for part in ("sentences", "tokens", "predicates", "arguments")
} | instance_keys.VIEWS
_ALIAS = re.compile(r'^    \S.* AS "?(\w+)"?,?(?: +-- (.*))?$', re.MULTILINE)
_SELECT_ALL = re.compile(r"^SELECT \* FROM (\w+)", re.MULTILINE)
_KEYS: dict[Scope, list[str]] = {"token": ["token"], "predicate": ["predicate"], "path": ["predicate", "argument"]}


class View(NamedTuple):
    query: str
    comment: str
    columns: dict[str, str]  # with their comments


@cache
def definitions() -> dict[str, View]:
    folder = files(__package__) / "views"
    texts = {path.name.removesuffix(".sql"): path.read_text("utf-8") for path in folder.iterdir()}
    frame = texts.pop("scope_features")
    texts["corpora"] = texts["corpora"].format(is_listed=members.IS_LISTED)
    texts["span_breakdowns"] = texts["span_breakdowns"].format(breakdowns=texts["breakdowns"])
    # These are created first, because other views read them.
    views = {name: _parse(texts.pop(name)) for name in ("outcomes", "span_outcomes")}
    for name, text in sorted(texts.items()):
        view, source = _parse(text), _SELECT_ALL.search(text)
        views[name] = view._replace(columns=views[source[1]].columns) if source else view
    return views | {f"{scope}_features": _scope_view(scope, frame) for scope in SCOPES}


def sentences_of(corpus_id: int) -> str:
    """Return the query of the view `sentences` for one revision, also if the view does not list it."""
    view = definitions()["sentences"].query
    return f"WITH stored_sentences AS {members.rows('sentences', corpus_id)} FROM ({view}\n)"


def _parse(text: str) -> View:
    comment = " ".join(line[3:] for line in text[: text.index("\n\n")].splitlines())
    outermost = text[text.rindex("\nSELECT") :].partition("\nFROM")[0]
    return View(text, comment, {name: description or _COMMON[name] for name, description in _ALIAS.findall(outermost)})


def _scope_view(scope: Scope, frame: str) -> View:
    """Build a view that runs the built-in templates of one scope on the stored corpora instead of a batch."""
    templates = [each for each in built_in_templates().values() if each.scope == scope]
    rows = scope_query(context(), [each for each in templates if each.name != SENSE])
    columns = {name: _COMMON[name] for name in ["corpus", "layer", "sentence", *_KEYS[scope]]}
    columns |= {each.name: each.description for each in templates}
    tables = {"corpus": "s", "layer": "s", "sentence": "s", SENSE: "p"}
    query = frame.format(
        columns=", ".join(f'{tables.get(name, "f")}."{name}" AS "{name}"' for name in columns),
        nodes=context()["nodes"],
        rows=rows,
        position=_KEYS[scope][0],
    )
    return View(
        query,
        f"The built-in {scope} templates, evaluated on each layer of each corpus, with one column per template.",
        columns,
    )


def create(session: Session) -> None:
    statements = [f"CREATE OR REPLACE VIEW {name} AS {query}" for name, query in INTERNAL.items()]
    for name, view in definitions().items():
        statements += [
            f"CREATE OR REPLACE VIEW {name} AS {view.query}\n",
            f"COMMENT ON VIEW {name} IS {literal(view.comment)}",
        ]
        statements += [
            f'COMMENT ON COLUMN {name}."{column}" IS {literal(text)}' for column, text in view.columns.items()
        ]
    session.duckdb.execute(";\n".join(statements))
