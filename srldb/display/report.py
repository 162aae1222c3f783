"""Renders a self-contained HTML report on one run, or comparing two."""

import json
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from .._util.plurals import count_of
from ..analysis import errors
from ..analysis.comparison import Comparison
from ..analysis.errors import Record
from ..analysis.units import HEAD, Unit
from ..corpus.sentence import Layer
from ..store import query
from ..store.query import Result, Row
from ..store.session import Session
from .drawing import Lane, Role, draw, pages
from .run_names import conditions, las_of, model_name, spelt

_BARS = 12  # groups in a chart
_LABELS = 14  # labels in the heat map
_TITLES = {
    "label": "Label",
    "path": "Dependency path",
    "predicate_pos": "Predicate POS",
    "lemma": "Lemma",
    "distance": "Distance in tokens",
    "sentence_length": "Sentence length",
    "lemma_frequency": "Lemma frequency in training",
    "path_correct": "Did the parser get the path right?",
}
_MATRIX = """SELECT gold, predicted, count(*) AS n FROM {unit.prefix}outcomes
WHERE run = {run} AND {unit.in_matrix} GROUP BY ALL ORDER BY n DESC, gold, predicted"""
_CURVE = """SELECT stage, predicate_pos, template, score FROM selection_steps
WHERE chosen AND feature_set = (SELECT feature_set FROM models JOIN runs USING (model, version) WHERE run = {run})
ORDER BY list_position(['pi', 'pd', 'ai', 'ac', 'reranker'], stage), step"""


class Shown(NamedTuple):
    """Rows, with the query that a reader can run to get them."""

    sql: str
    rows: Result


class Card(NamedTuple):
    """A proposition with an error."""

    sentence: int
    predicate: int
    errors: list[list[object]]  # the run, kind, gold, predicted and change of each, for the filters
    drawing: Markup


def render(session: Session, records: list[Record], comparison: Comparison | None, limit: int, unit: Unit) -> str:
    def shown(sql: str) -> Shown:
        return Shown(sql, query.run(session, sql))

    runs: list[Record] = []
    titles = {by: title for by, title in _TITLES.items() if by in unit.dimensions}
    for record in records:
        number = record["run"]
        run_errors = f"{unit.prefix}errors WHERE run = {number}"
        matrix, curve = shown(_MATRIX.format(run=number, unit=unit)), shown(_CURVE.format(run=number))
        runs.append(
            record
            | {
                "scores": json.loads(record["scores"]),
                "las": las_of(record),
                "name": model_name(record),
                "conditions": conditions(record),
                "lineage": _lineage(session, record),
                "kinds": shown(errors.BY_KIND.format(errors=run_errors)),
                "losses": shown(errors.LOSSES.format(errors=run_errors)) if unit is HEAD else None,
                "fixes": shown(errors.FIXES.format(run=number, unit=unit)),
                "matrix": matrix,
                "heat": _heat_map(matrix.rows),
                "curve": curve,
                "searches": [[*steps] for _, steps in groupby(curve.rows, lambda step: step[:2])],
                "breakdowns": {
                    by: shown(errors.BREAKDOWN.format(run=number, unit=unit, dimension=by)) for by in titles
                },
            }
        )
    cards, total = _cards(session, runs, limit, unit)
    return (
        pages()
        .get_template("report.html")
        .render(
            runs=runs,
            comparison=comparison,
            unit=unit,
            titles=titles,
            bars=_BARS,
            counted=count_of,
            spelt=spelt,
            cards=cards,
            total=total,
            kinds=[kind for kind in unit.kinds if any(kind == error[1] for card in cards for error in card.errors)],
            labels=sorted({row.value for run in runs for row in run["breakdowns"]["label"].rows}),
        )
    )


def _lineage(session: Session, run: Record) -> Record:
    sql = """SELECT system, corpus AS "trained on", feature_set AS "feature set", parameters
        FROM models WHERE model = ? AND version = ?"""
    lineage = next(iter(query.run(session, sql, [run["model"], run["version"]]).dicts()), {})
    options = json.loads(lineage.pop("parameters", "{}"))
    options.pop("system", None)
    lineage["options"] = ", ".join(f"{name}={value}" for name, value in options.items() if value not in (None, []))
    return {name: value for name, value in (lineage | {"sha256": run["sha256"]}).items() if value}


def _heat_map(rows: Result) -> Record:
    """Return the confusion counts of the labels involved in most errors, sorted by name. None means no argument."""
    confused: Counter[str] = Counter()
    for gold, predicted, count in rows:
        confused.update({label: count for label in (gold, predicted) if label and gold != predicted})
    labels = [*sorted(label for label, _ in confused.most_common(_LABELS)), None]
    counts = {(gold, predicted): count for gold, predicted, count in rows}
    most = max((count for (gold, predicted), count in counts.items() if gold != predicted), default=1)
    return {"labels": labels, "counts": counts, "most": most}


def _cards(session: Session, runs: list[Record], limit: int, unit: Unit) -> tuple[list[Card], int]:
    """The first propositions with an error in any of the runs, and how many there are."""
    numbers, prefix = [run["run"] for run in runs], "p" if runs[-1]["layer"] == "predicted" else ""
    outcomes = query.run(
        session,
        f"""SELECT sentence, predicate, run, {unit.place} AS place, {unit.columns}, kind, gold, predicted, probability
        FROM {unit.prefix}outcomes
        WHERE run IN (SELECT unnest(?)) QUALIFY bool_or(kind <> 'correct') OVER (PARTITION BY sentence, predicate)
        ORDER BY sentence, predicate, place NULLS FIRST, gold, predicted""",
        [numbers],
    )
    propositions = [[*rows] for _, rows in groupby(outcomes, lambda row: row[:2])]
    columns = ", ".join(f"list({name} ORDER BY token)" for name in ("form", f"{prefix}head", f"{prefix}deprel"))
    sql = f"""SELECT sentence, {columns} FROM tokens
        WHERE corpus = ? AND sentence IN (SELECT unnest(?::INTEGER[])) GROUP BY ALL"""
    wanted = [rows[0].sentence for rows in propositions[:limit]]
    trees = {row[0]: row[1:] for row in query.run(session, sql, [runs[-1]["corpus"], wanted])}
    cards = []
    for rows in propositions[:limit]:
        sentence, predicate = rows[0][:2]
        forms, heads, deprels = trees[sentence]
        drawing = draw(forms, Layer.empty(len(forms))._replace(head=heads, deprel=deprels), _lanes(rows, numbers, unit))
        cards.append(Card(sentence, predicate, _filtered_on(rows, numbers[0]), Markup(drawing)))
    return cards, len(propositions)


def _filtered_on(rows: list[Row], first: int) -> list[list[object]]:
    wrong = [row for row in rows if row.kind != "correct"]

    def change(error: Row) -> str:
        if any(row.run != error.run and (row.place, row.gold) == (error.place, error.gold) for row in wrong):
            return "kept"
        return "fixed" if error.run == first else "broken"

    return [[row.run, row.kind, row.gold, row.predicted, change(row)] for row in wrong]


def _lanes(rows: list[Row], runs: list[int], unit: Unit) -> list[Lane]:
    predicate = rows[0].predicate
    missed = [(row.place, row.gold) for row in rows if row.kind != "correct"]

    def lane(name: str, run: int, side: str) -> Lane:
        own = [row for row in rows if row.run == run]
        # A span outcome has no row for the sense, which is drawn only to mark the predicate.
        known = rows if side == "gold" else own
        sense = known[0][f"{side}_sense"] if known and unit is not HEAD else None
        roles = [Role(predicate, sense, "sense", last=predicate)] if sense else []
        for row in (each for each in own if each[side]):
            if side == "gold":
                style, title = "missed" if (row.place, row.gold) in missed else "", ""
            else:
                style = "" if row.kind == "correct" else "wrong"
                title = f"{row.probability:.2f}" if row.probability else ""
            if unit is HEAD:
                style = style if row.argument else f"sense {style}".strip()
                roles.append(Role(row.argument or predicate, row[side], style, title))
            else:
                for at, (first, last) in enumerate(row[f"{side}_span"]):
                    roles.append(Role(first, "C-" * (at > 0) + row[side], style, title, last))
        return Lane(name, predicate, roles)

    return [lane("gold", runs[0], "gold"), *(lane(f"run {run}", run, "predicted") for run in runs)]
