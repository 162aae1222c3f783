"""Error summaries, breakdowns, comparisons, explanations and reports for stored runs."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

from .._util.errors import SrldbError
from .._util.files import PathLike, writing_text
from ..analysis import comparison, errors, explanation
from ..analysis.comparison import Comparison
from ..analysis.errors import ErrorSummary, Filter, Record
from ..analysis.explanation import Explanation
from ..analysis.overview import Overview, figures
from ..analysis.propositions import ErrorList, Selection, with_errors
from ..analysis.units import unit_for
from ..models.model import Model
from ..store import corpora, lexicons
from ..store.query import Result
from ..store.session import Session
from ..systems.protocol import Decoding
from .workspace import Reference, Workspace

log = logging.getLogger(__name__)

SUSPECT_PROBABILITY = 0.9  # the minimum probability of an error in the suspects view
_MAX_ROWS = 2**31  # more than any run has, and within the range of LIMIT in SQL


def _as_int(number: float) -> int:
    """Convert a number to a plain int.

    Data frames give NumPy integers, or floats in a column with missing values. DuckDB and JSON accept neither.
    """
    if not isinstance(number, Real) or number % 1:
        raise SrldbError(f"Runs, sentences and tokens are identified by whole numbers, not {number!r}.")
    return int(number)


def summarise_errors(
    workspace: Workspace, run: int, chosen: Filter, lexicon: str | None, limit: int, unit: str | None, *, suspects: bool
) -> ErrorSummary:
    if suspects and chosen.min_probability is None:
        chosen = replace(chosen, min_probability=SUSPECT_PROBABILITY)
    with workspace.database.reading() as session:
        record = errors.run_record(session, run := _as_int(run))
        chosen = replace(chosen, unit=unit_for(session, [record], unit))
        if suspects and record["sha256"] is None:
            raise SrldbError(f"Run {run} is another system's output, which has no probabilities.")
        if suspects and record["on_training_data"]:
            log.warning(
                "The model was trained on this corpus, so it has learnt its mistakes too. A run of `train --cv 5` "
                "finds more of them."
            )
        lexicon = lexicons.of_model(session, record["sha256"]) if lexicon is None else lexicon
        roles = {} if lexicon is None else lexicons.get(session, lexicon).roles
        return errors.summary(session, run, chosen, max(_as_int(limit), 0), roles, surest=suspects)


def breakdown(workspace: Workspace, run: int, by: str, chosen: Filter, unit: str | None) -> Result:
    with workspace.database.reading() as session:
        record = errors.run_record(session, _as_int(run))
        return errors.breakdown(session, record["run"], by, replace(chosen, unit=unit_for(session, [record], unit)))


def compare(
    workspace: Workspace, a: int, b: int, resamples: int, seed: int, limit: int, unit: str | None
) -> Comparison:
    with workspace.database.reading() as session:
        runs = comparison.comparable(session, _as_int(a), _as_int(b))
        chosen = unit_for(session, runs, unit)
    references = [f"{each['model']}:{each['version']}" for each in runs if each["version"]]
    loaded = {each: workspace.model(each) for each in set(references)}
    models = [loaded[each] for each in references]
    with workspace.database.reading() as session:
        return comparison.compare(session, runs, models, chosen, resamples, seed, max(limit, 0))


def explain(
    workspace: Workspace, run: int, sentence: int, predicate: int, argument: int | None, model: "Reference | None"
) -> Explanation:
    with workspace.database.reading() as session:
        record = errors.run_record(session, _as_int(run))
        stored = corpora.sentence(session, corpora.get(session, record["corpus"]), _as_int(sentence))
    if record["oracle"]:
        raise SrldbError(
            f"Run {run} is an oracle run: its predictions were chosen using the gold answers. Explain a run without "
            "--oracle."
        )
    return explanation.explain(
        _model_of(workspace, record, model),
        stored,
        record["layer"],
        _as_int(predicate),
        None if argument is None else _as_int(argument),
        Decoding(reranker=bool(record["reranker"]), gold_senses=record["gold_senses"]),
        find=record["predicates"] == "find",
    )


def _model_of(workspace: Workspace, run: Record, given: "Reference | None") -> Model:
    if run["sha256"] is None:
        raise SrldbError(f"Run {run['run']} is another system's output, so there is no model to explain.")
    if run["folds"]:
        raise SrldbError(f"Run {run['run']} is a cross-validation, whose models are not kept. Use `srldb eval`.")
    if given is None and not run["version"]:
        raise SrldbError(f"The model of run {run['run']} is not in the store. Name its file with --model.")
    return workspace.model(given or f"{run['model']}:{run['version']}", run["sha256"])


def overview(workspace: Workspace, runs: Sequence[int], compared: Comparison | None, unit: str | None) -> Overview:
    with workspace.database.reading() as session:
        records = _records(session, runs)
        chosen = unit_for(session, records, unit)
        return Overview([figures(session, record, chosen) for record in records], compared, chosen)


def list_errors(
    workspace: Workspace, runs: Sequence[int], selection: Selection, limit: int, offset: int, unit: str | None
) -> ErrorList:
    with workspace.database.reading() as session:
        records = _records(session, runs)
        chosen = unit_for(session, records, unit)
        limit, offset = (min(max(_as_int(each), 0), _MAX_ROWS) for each in (limit, offset))
        return with_errors(session, records, chosen, selection, limit, offset)


def _records(session: Session, runs: Sequence[int]) -> list[Record]:
    numbers = [*dict.fromkeys(map(_as_int, runs))]
    return [*comparison.comparable(session, *numbers)] if numbers[1:] else [errors.run_record(session, numbers[0])]


def write_report(output: PathLike, charted: Overview, listed: ErrorList) -> None:
    from ..display.report import render  # Jinja takes a while to import, and only the report needs it

    page = render(charted, listed)
    with writing_text(output) as stream:
        stream.write(page)
