"""Gathers the figures that the report and the workbench chart for one run, or for two."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from ..store import query, views
from ..store.session import Session
from . import errors
from .comparison import Comparison
from .errors import Record
from .units import HEAD, Unit

_MATRIX = """SELECT gold, predicted, count(*) AS n FROM {unit.prefix}outcomes
WHERE run = {run} AND {unit.in_matrix} GROUP BY ALL ORDER BY n DESC, gold, predicted"""
_CURVE = """SELECT stage, predicate_pos, template, score FROM selection_steps
WHERE chosen AND phase <> 'removal'
    AND feature_set = (SELECT feature_set FROM models JOIN runs USING (model, version) WHERE run = {run})
ORDER BY list_position(['pi', 'pd', 'ai', 'ac', 'reranker'], stage), step"""


class Figure(NamedTuple):
    """Rows, with the query that a reader can run to get them."""

    sql: str
    rows: list[Record]


@dataclass(frozen=True)
class RunFigures:
    record: Record  # its row of the `runs` view
    lineage: Record
    kinds: Figure
    fixes: Figure
    losses: Figure | None  # None for spans
    matrix: Figure
    curve: Figure
    breakdowns: dict[str, Figure]  # by dimension


@dataclass(frozen=True)
class Overview:
    runs: list[RunFigures]
    comparison: Comparison | None
    unit: Unit


def figures(session: Session, record: Record, unit: Unit) -> RunFigures:
    run = record["run"]
    run_errors = f"{unit.prefix}errors WHERE run = {run}"
    queries = {
        "kinds": errors.BY_KIND.format(errors=run_errors),
        "fixes": errors.FIXES.format(run=run, unit=unit),
        "matrix": _MATRIX.format(run=run, unit=unit),
        "curve": _CURVE.format(run=run),
        "groups": f"FROM {unit.prefix}breakdowns ORDER BY rank",
    }
    if unit is HEAD:
        queries["losses"] = errors.LOSSES.format(errors=run_errors)
    found = _together(session, run, unit, queries)
    groups = found.pop("groups").rows
    breakdowns = {
        by: Figure(
            errors.BREAKDOWN.format(run=run, unit=unit, dimension=by), [row for row in groups if row["dimension"] == by]
        )
        for by in unit.dimensions
    }
    losses = found.pop("losses", None)
    return RunFigures(record, _lineage(session, record), losses=losses, breakdowns=breakdowns, **found)


def _together(session: Session, run: int, unit: Unit, queries: dict[str, str]) -> dict[str, Figure]:
    """Run the queries as one, so that the joins of the outcomes view are made once."""
    outcomes = f"{unit.prefix}outcomes"
    derived = [f"{unit.prefix}errors", f"{unit.prefix}breakdowns"]
    tables = [f"{name} AS ({views.definitions()[name].query}\n)" for name in derived]
    columns = [f"ARRAY(SELECT found FROM ({sql}) AS found)" for sql in queries.values()]
    sql = f"""WITH {outcomes} AS MATERIALIZED (FROM {outcomes} WHERE run = {run}), {", ".join(tables)}
        SELECT {", ".join(columns)}"""
    (results,) = query.run(session, sql)
    return {name: Figure(queries[name], rows) for name, rows in zip(queries, results, strict=True)}


def _lineage(session: Session, run: Record) -> Record:
    sql = """SELECT system, corpus AS "trained on", feature_set AS "feature set", parameters
        FROM models WHERE model = ? AND version = ?"""
    lineage = next(iter(query.run(session, sql, [run["model"], run["version"]]).dicts()), {})
    options = json.loads(lineage.pop("parameters", "{}"))
    options.pop("system", None)
    lineage["options"] = ", ".join(f"{name}={value}" for name, value in options.items() if value not in (None, []))
    return {name: value for name, value in (lineage | {"sha256": run["sha256"]}).items() if value}
