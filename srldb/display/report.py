"""Prepares the analysis of one run, or of two, for its templates, and renders it as a self-contained report."""

import json
from collections import Counter
from itertools import groupby

from ..analysis.comparison import SIGNIFICANCE_LEVEL
from ..analysis.errors import Record
from ..analysis.overview import Overview, RunFigures
from ..analysis.propositions import MAX_SEARCH, ErrorList
from .drawing import pages
from .error_cards import cards
from .run_names import conditions, distinct_names, las_of, spelt

PAGE_SIZE = 20  # propositions
_LABELS = 14  # labels in the heat map


def render(overview: Overview, listed: ErrorList) -> str:
    return pages().get_template("report.html").render(**for_analysis(overview), **for_cards(listed), kept={})


def for_analysis(overview: Overview) -> Record:
    """Return the values for analysis.html, which also needs those for cards.html and the query parameters `kept`."""
    names = distinct_names([run.record for run in overview.runs])
    kinds = {row["kind"] for run in overview.runs for row in run.kinds.rows}
    return {
        "runs": [_run(run, name) for run, name in zip(overview.runs, names, strict=True)],
        "comparison": overview.comparison,
        "unit": overview.unit,
        "kinds": [kind for kind in overview.unit.kinds if kind in kinds],
        "labels": sorted({row["value"] for run in overview.runs for row in run.breakdowns["label"].rows}),
        "spelt": spelt,
        "significance_level": SIGNIFICANCE_LEVEL,
        "max_search": MAX_SEARCH,
    }


def for_cards(listed: ErrorList) -> Record:
    """Return the values for cards.html."""
    return {"listed": listed, "cards": cards(listed), "page_size": PAGE_SIZE}


def _run(run: RunFigures, name: str) -> Record:
    return (
        run.record
        | vars(run)
        | {
            "name": name,
            "scores": json.loads(run.record["scores"]),
            "las": las_of(run.record),
            "conditions": conditions(run.record),
            "errors": sum(row["errors"] for row in run.kinds.rows),
            "heat": _heat_map(run.matrix.rows),
            "searches": [
                [*own] for _, own in groupby(run.curve.rows, lambda row: (row["stage"], row["predicate_pos"]))
            ],
        }
    )


def _heat_map(rows: list[Record]) -> Record:
    """Return the confusion counts of the labels involved in most errors, sorted by name. None means no argument."""
    counts = {(row["gold"], row["predicted"]): row["n"] for row in rows}
    confused: Counter[str] = Counter()
    for (gold, predicted), count in counts.items():
        confused.update({label: count for label in (gold, predicted) if label and gold != predicted})
    labels = [*sorted(label for label, _ in confused.most_common(_LABELS)), None]
    most = max((count for (gold, predicted), count in counts.items() if gold != predicted), default=1)
    return {"labels": labels, "counts": counts, "most": most}
