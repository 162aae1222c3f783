"""Validation of user-defined templates, and inference of their scope and kind from their SQL."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import duckdb
import numpy as np

from .._util.containment import contain, require_query
from .._util.errors import SrldbError, UnknownNameError
from ..corpus.columns import WORD_SCHEMA, Syntax
from .extractor import BackwardExtractor, Extractor
from .sets import GLOBAL_FEATURES
from .templates import ALIASES, Scope, Template, built_in_templates, context

COLUMNS = ("token", *WORD_SCHEMA.names)
_AVAILABLE_COLUMNS = f"A template sees pred, arg and the sentence's words, each with {', '.join(COLUMNS)}."
_GOLD_NAMES = {"sense", "label", "role", "roleset", "apred", "fillpred", "deps", "misc", "predicates", "arguments"}
_ALLOWED_TABLE_FUNCTIONS = ("unnest", "range", "generate_series")
_SET_RETURNING = ("unnest", "unlist", "generate_subscripts", "regexp_split_to_table")
# DuckDB marks these functions as consistent, but their results differ between machines or versions.
_UNSTABLE = re.compile(
    r"hash|version|ago|age|getenv|getvariable|to_timestamp|localtime(stamp)?|(session_)?user|(current|pg)_\w+"
)
_CHECK_WORDS = 200  # The first sentence must get the same values alone as in a batch of about this many words.

Node = dict[str, Any]


def define(name: str, expression: str, description: str = "") -> Template:
    """Build a user-defined template.

    The SQL must be a single expression that depends only on the syntax of the current sentence.
    """
    _check_name(name)
    expression = expression.strip().rstrip(";").strip()
    with duckdb.connect() as connection:
        contain(connection)
        tree = _parse(connection, expression)
        _check_functions(connection, tree)
        _check_tables(tree, {"words"})
        _check_names(tree)
        template = Template(name, _scope(tree), expression, description, built_in=False)
        is_list = _result_type(connection, template).endswith("]")
    return replace(template, kind="set" if is_list else "single")


def check_repeatable(template: Template, syntax: Syntax) -> None:
    """Raise an error if the template's values depend on the order or batch in which DuckDB reads the words."""
    extractor = Extractor([template])
    alone = _values(extractor, syntax.first(1))
    # DuckDB mixes up the sentences in a recursive query that joins the table `words`.
    if alone != _values(extractor, syntax.first(_CHECK_WORDS))[: len(alone)]:
        raise SrldbError(
            "The template is not deterministic: a sentence's values change with the sentences around it. Order "
            "the words with ORDER BY. Inside WITH RECURSIVE, index the list, as in words[position].head, instead of "
            "using FROM words."
        )
    if _values(extractor, syntax) != _values(BackwardExtractor([template]), syntax):
        raise SrldbError(
            "The template is not deterministic: it takes words in no stated order. Add ORDER BY, as in "
            "string_agg(form, ' ' ORDER BY token) or ORDER BY token LIMIT 1."
        )


def _values(extractor: Extractor, syntax: Syntax) -> list[Any]:
    (column,) = extractor.batch(syntax, np.arange(len(syntax))).columns.values()
    strings: list[Any] = column.strings().to_pylist()
    return strings if column.offsets is None else [set(strings[a:b]) for a, b in pairwise(column.offsets.tolist())]


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[^\W\d][\w.-]*", name):
        raise SrldbError(f"'{name}' cannot name a template: use letters, digits, _ . and -, and begin with a letter.")
    if name in ("all", "thesis"):
        raise SrldbError(f"'{name}' names a pool of templates in `srldb features select`. Choose another name.")
    for taken in (*built_in_templates(), *ALIASES, *GLOBAL_FEATURES):
        if name.casefold() == taken.casefold():
            raise SrldbError(f"{taken} is a built-in template, and cannot be redefined. Choose another name.")


def _parse(connection: duckdb.DuckDBPyConnection, expression: str) -> Node:
    query = f"SELECT ({expression}\n)"
    ((text,),) = connection.execute("SELECT json_serialize_sql(?, skip_null := true)", [query]).fetchall()
    parsed = json.loads(text)
    if parsed["error"]:
        raise SrldbError(f"The SQL must be one expression, such as right(arg.form, 3): {parsed['error_message']}.")
    require_query(query)
    select = parsed["statements"][0]["node"]
    if len(select.get("select_list", ())) != 1 or select["from_table"]["type"] != "EMPTY" or "where_clause" in select:
        raise SrldbError("The SQL must be one expression, such as right(arg.form, 3).")
    tree: Node = select["select_list"][0]
    return tree


def _nodes(tree: Any, *, subqueries: bool = True) -> Iterator[Node]:
    if isinstance(tree, dict):
        yield tree
        tree = [member for key, member in tree.items() if subqueries or key != "subquery"]
    if isinstance(tree, list):
        for member in tree:
            yield from _nodes(member, subqueries=subqueries)


def _path(node: Node) -> list[str]:
    """Return the parts of a dotted name such as a.b.c.

    In pred.form.lower(), DuckDB parses `pred` and `form` as the function's catalog and schema.
    """
    names = node.get("column_names") or [node.get("catalog"), node.get("schema")]
    return [name.lower() for name in names if name] if node.get("class") in ("COLUMN_REF", "FUNCTION") else []


def _check_functions(connection: duckdb.DuckDBPyConnection, tree: Node) -> None:
    query = "SELECT function_name FROM duckdb_functions() WHERE stability <> 'CONSISTENT'"
    volatile = {name for (name,) in connection.execute(query).fetchall()}
    for node in _nodes(tree):
        # Functions such as current_date are called without parentheses, so they are parsed as columns.
        name = node.get("function_name", "").lower() or ".".join(_path(node))
        if "sample" in node or name in volatile or _UNSTABLE.fullmatch(name):
            raise SrldbError(
                f"{name or 'SAMPLE'} is not deterministic, or differs between machines. "
                "A template must give the same value whenever it sees the same sentence."
            )
    for node in _nodes(tree, subqueries=False):
        if node.get("class") == "WINDOW":
            raise SrldbError(
                f"{node['function_name']}() OVER would read outside the sentence. Use a subquery, such as "
                "(SELECT form FROM words WHERE token = arg.token - 1)."
            )
        if node.get("function_name", "").lower() in _SET_RETURNING:
            raise SrldbError(
                f"{node['function_name']} would make several rows. Return the list itself, which is read as a set."
            )


def _check_tables(tree: Any, visible: set[str]) -> None:
    """Raise an error if the SQL reads a table that is not in `visible` or defined by a WITH clause.

    A name from WITH is visible only after its definition and within its query. Elsewhere it could refer to a real
    table.
    """
    if isinstance(tree, dict):
        for entry in tree.get("cte_map", {}).get("map", ()):
            _check_tables(entry["value"], visible)
            visible = visible | {entry["key"].lower()}
        if tree.get("type") == "BASE_TABLE":
            name = ".".join(filter(None, (tree[key] for key in ("catalog_name", "schema_name", "table_name"))))
            _check_source(name, allowed=name.lower() in visible)
        for key, member in tree.items():
            recurs = key == "right" and tree.get("type") == "RECURSIVE_CTE_NODE"
            if key != "cte_map":
                _check_tables(member, visible | {tree["cte_name"].lower()} if recurs else visible)
    elif isinstance(tree, list):
        for member in tree:
            _check_tables(member, visible)


def _check_names(tree: Node) -> None:
    for node in _nodes(tree):
        path = _path(node)
        if node.get("type") == "TABLE_FUNCTION":
            name = node["function"]["function_name"]
            _check_source(f"{name}()", allowed=name.lower() in _ALLOWED_TABLE_FUNCTIONS)
        elif node.get("type") == "SHOW_REF" or node.get("class") == "POSITIONAL_REFERENCE":
            _check_source("This", allowed=False)
        if path and path[0].startswith("#"):
            _check_source(path[0], allowed=False)
        if path[:1] in (["pred"], ["arg"]) and node["class"] == "FUNCTION":
            column, function = ".".join(path), node["function_name"]
            raise SrldbError(f"Write {function}({column}) in place of {column}.{function}().")
        if path[:1] in (["pred"], ["arg"]) and len(path) > 1 and path[1] not in COLUMNS:
            if path[1] in _GOLD_NAMES:
                raise _gold_semantics(".".join(path))
            raise UnknownNameError.among(
                "column", ".".join(path), (f"{path[0]}.{name}" for name in COLUMNS), _AVAILABLE_COLUMNS
            )


def _check_source(name: str, *, allowed: bool) -> None:
    if not allowed and name.lower() in _GOLD_NAMES:
        raise _gold_semantics(name)
    if not allowed:
        raise SrldbError(f"{name} reads outside the sentence. {_AVAILABLE_COLUMNS}")


def _gold_semantics(name: str) -> SrldbError:
    return SrldbError(
        f"{name} holds gold semantics or could reveal it, so templates may not read it. {_AVAILABLE_COLUMNS} "
        "For the predicted sense, use the conjunction NAME+Sense."
    )


def _scope(tree: Node) -> Scope:
    """Return the narrowest scope in which the expression can be evaluated.

    A narrower scope has fewer rows, so it is faster, and the pi and pd stages accept only predicate templates.
    """
    names = {name for node in _nodes(tree) for name in _path(node)}
    if any(node.get("class") == "STAR" for node in _nodes(tree, subqueries=False)):
        raise SrldbError(f"Name a column in place of *. {_AVAILABLE_COLUMNS}")
    return "predicate" if "arg" not in names else "path" if "pred" in names else "token"


def _result_type(connection: duckdb.DuckDBPyConnection, template: Template) -> str:
    connection.execute("CREATE TABLE marks (sentence INTEGER, token INTEGER)")
    connection.from_arrow(WORD_SCHEMA.empty_table()).project("0 AS sentence, 0 AS token, *").create("words")
    try:
        return str(
            connection.sql(context()[template.rows].replace("/* templates */", f", {template.sql(context())}")).types[
                -1
            ]
        )
    except duckdb.Error as error:
        cause = re.split(r"\n|Candidate bindings", str(error))[0].strip()
        missing = re.search(r'(?:column|key|column named) "(\w+)"', cause)
        if missing and missing[1].lower() in _GOLD_NAMES:
            raise _gold_semantics(missing[1]) from error
        if "GROUP BY" in cause or "aggregate" in cause:
            cause = "An aggregate needs a subquery, such as (SELECT count(*) FROM words WHERE head = arg.token)"
        raise SrldbError(f"The SQL is faulty. {cause.rstrip('.!')}. {_AVAILABLE_COLUMNS}") from error
