"""The pages of runs: their list, the analysis of one, and two compared. The analysis is that of the report."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import RedirectResponse

from ...analysis.errors import Record
from ...analysis.overview import Overview
from ...analysis.propositions import ErrorList
from ...api.store import Store
from ...display import report
from ...display.error_cards import Card
from ...display.run_names import conditions, las_of, model_name
from .context import Context
from .urls import url

router = APIRouter()

_RUNS = """SELECT runs.* EXCLUDE (scores), fingerprint FROM runs JOIN corpora USING (corpus) ORDER BY run DESC"""
_SCORES = ("arg_f1", "pred_f1", "sem_f1", "span_f1", "las")


@dataclass(frozen=True)
class Filters:
    search: str = ""
    of: str = ""
    kind: str = ""
    gold: str = ""
    predicted: str = ""
    unit: str | None = None
    page: Annotated[int, Query(ge=1, le=1_000_000)] = 1


Chosen = Annotated[Filters, Depends()]


@router.get("/runs")
def runs(context: Context, model: str = "", corpus: str = "", sort: str = "") -> Response:
    every = _all_runs(context.store)
    shown = [
        run
        for run in every
        if model in ("", run["model"], run["name"]) and corpus in ("", run["corpus"], run["history"])
    ]
    choices = {
        "model": sorted({model, *(run[key] for run in every for key in ("model", "name"))} - {""}),
        "corpus": sorted({corpus, *map(_history, every)} - {""}),
    }
    chosen = {"model": model, "corpus": corpus}
    return context.render("runs.html", **_table(shown, sort), has_runs=bool(every), choices=choices, chosen=chosen)


@router.get("/runs/{run:int}")
def run_page(context: Context, run: int, filters: Chosen) -> Response:
    return _analysis(context, run, None, filters)


@router.get("/compare")
def compare(context: Context, filters: Chosen, a: int | None = None, b: int | None = None, sort: str = "") -> Response:
    """Compare runs A and B or, without B, list the runs that A can be compared with."""
    if a is None:
        return RedirectResponse("/runs")
    if b not in (None, a):
        return _analysis(context, a, b, filters)
    (first,) = context.store.list_errors(a, limit=0).runs
    others = [
        run
        for run in _all_runs(context.store)
        if run["run"] != a and all(run[key] == first[key] for key in ("fingerprint", "protocol"))
    ]
    return context.render("compare.html", **_table(others, sort), first=_described(first))


@router.get("/runs/{run:int}/errors")
def errors(context: Context, run: int, filters: Chosen, b: int | None = None) -> Response:
    """Answer with the cards alone, for the script that changes the filters."""
    return context.render("cards.html", **_cards(context, _listed(context.store, run, b, filters)))


def score_columns(runs: list[Record]) -> list[str]:
    """Return the scores that any of these runs has."""
    return [name for name in _SCORES if any(run[name] is not None for run in runs)]


def _all_runs(store: Store) -> list[Record]:
    return [_described(run) for run in store.sql(_RUNS).dicts()]


def _described(run: Record) -> Record:
    return run | {"name": model_name(run), "conditions": conditions(run), "las": las_of(run), "history": _history(run)}


def _history(run: Record) -> str:
    """Return the name of the run's corpus, without the :N of an earlier revision."""
    return str(run["corpus"]).removesuffix(f":{run['revision']}")


def _table(rows: list[Record], sort: str) -> Record:
    if sort in _SCORES:
        rows = sorted(rows, key=lambda run: -1 if run[sort] is None else run[sort], reverse=True)
    return {"rows": rows, "columns": score_columns(rows), "sort": sort}


def _analysis(context: Context, run: int, other: int | None, filters: Filters) -> Response:
    listed = _listed(context.store, run, other, filters)
    overview = _overview(context.store, run, other, listed.unit.name, repr(listed.runs))
    return context.render(
        "run.html",
        **report.for_analysis(overview),
        **_cards(context, listed),
        kept={"a": run if other else None, "b": other, "unit": filters.unit},
        source=url("runs", run, "errors"),
        history=_history(listed.runs[-1]),
    )


@lru_cache(maxsize=16)
def _overview(store: Store, run: int, other: int | None, unit: str, records: str) -> Overview:
    """A run's outcomes never change, so its figures are kept for as long as its `records` stay the same."""
    return store.overview(run, other, unit=unit)


def _listed(store: Store, run: int, other: int | None, filters: Filters) -> ErrorList:
    options = asdict(filters)
    offset = (options.pop("page") - 1) * report.PAGE_SIZE
    return store.list_errors(run, other, **options, limit=report.PAGE_SIZE, offset=offset)


def _cards(context: Context, listed: ErrorList) -> Record:
    verb = "Open" if context.read_only else "Edit"
    return report.for_cards(listed) | {"edit_url": _editor_urls(context.store, listed), "edit_verb": verb}


def _editor_urls(store: Store, listed: ErrorList) -> Callable[[Card], str | None]:
    """The editor shows the newest revision, in which a run's sentence may have another number, or be gone."""
    run, numbers = listed.runs[-1], {each.sentence.uid: each.sentence.number for each in listed.page}
    corpus = _history(run)
    if corpus != run["corpus"]:
        sql = "SELECT uid, sentence FROM sentences WHERE corpus = ? AND uid IN (SELECT unnest(?::VARCHAR[]))"
        numbers = {row.uid: row.sentence for row in store.sql(sql, [corpus, [*numbers]])}

    def link(card: Card) -> str | None:
        number = numbers.get(card.sentence.uid)
        return url("corpora", corpus, "edit", number, predicate=card.predicate) if number else None

    return link
