"""Compares two runs on the same corpus: whether the difference is significant, and where it comes from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._util.arrays import Ints
from .._util.errors import SrldbError
from ..features.resolved import Features
from ..models.model import Model
from ..scoring.significance import Difference, difference, resampled
from ..store import query
from ..store.session import Session
from .errors import Record, marked, run_record
from .units import SPAN, Unit

MAX_RESAMPLES = 1_000_000
SIGNIFICANCE_LEVEL = 0.05  # a difference is significant if its p-value is lower
_CONDITIONS = ("layer", "reranker", "oracle", "gold_senses", "predicates", "folds", "on_training_data")
_LINEAGE = ("system", "feature_set", "corpus_fingerprint", "lexicon_fingerprint")

# Training options that have the same name as a condition of a run.
_RENAMED = {"reranker": "kind_of_reranker", "folds": "training_folds"}
_LABELS = """SELECT label, coalesce(a.gold, b.gold) AS gold, coalesce(a.f1, 0) AS a, coalesce(b.f1, 0) AS b,
    coalesce(b.f1, 0) - coalesce(a.f1, 0) AS delta
FROM (FROM {scores} WHERE run = {a}) AS a FULL JOIN (FROM {scores} WHERE run = {b}) AS b USING (label)
ORDER BY gold DESC, label"""
_SPAN_LABEL_SCORES = "(SELECT *, value AS label FROM span_breakdowns WHERE dimension = 'label')"
# The errors of either run at places where the other is right.
_ONLY = """WITH placed AS (SELECT *, {unit.place} AS place FROM {unit.prefix}errors WHERE run IN ($1, $2))
SELECT run, sentence, predicate, {unit.columns}, kind, gold, predicted, pred_lemma, probability
FROM placed WINDOW alike AS (PARTITION BY sentence, predicate, place, gold)
QUALIFY $1 <> $2 AND min(run) OVER alike = max(run) OVER alike ORDER BY sentence, predicate, place"""


@dataclass(frozen=True)
class Comparison:
    """The differences between runs A and B in scores, errors, options and templates."""

    a: Record  # rows of the `runs` view
    b: Record
    arg_f1: Difference
    pred_f1: Difference
    sem_f1: Difference
    labels: list[Record]
    fixed: int  # errors of A that B does not make
    broken: int  # errors of B that A does not make
    fixed_examples: list[Record]  # with the answer of A
    broken_examples: list[Record]  # with the answer of B
    options: dict[str, list[Any]]  # those that differ, with the values of A and B
    templates: dict[str, Any] | None  # added, dropped and redefined; None unless both models are stored
    span_f1: Difference | None  # None unless both runs have span scores
    unit: str  # what `labels`, `fixed` and `broken` count: head or span

    def measures(self) -> dict[str, Difference]:
        """Return the difference in each F1 that both runs have, by its printed name."""
        spans = {"SpanF1": self.span_f1} if self.span_f1 else {}
        return {"ArgF1": self.arg_f1, "PredF1": self.pred_f1, "SemF1": self.sem_f1} | spans

    def as_dict(self) -> dict[str, Any]:
        return {name: value._asdict() if isinstance(value, Difference) else value for name, value in vars(self).items()}


def comparable(session: Session, first: int, second: int) -> tuple[Record, Record]:
    a, b = run_record(session, first), run_record(session, second)
    if a["fingerprint"] != b["fingerprint"]:
        kind = "revisions" if a["corpus"].partition(":")[0] == b["corpus"].partition(":")[0] else "corpora"
        raise SrldbError(
            f"Run {first} is on '{a['corpus']}' and run {second} on '{b['corpus']}', which are different {kind}. "
            "Score both models on the same corpus with `srldb eval`."
        )
    if a["protocol"] != b["protocol"]:
        raise SrldbError(
            f"Only one of runs {first} and {second} follows a protocol, so their scores are not comparable."
        )
    return a, b


def compare(
    session: Session,
    runs: tuple[Record, Record],
    models: list[Model],
    unit: Unit,
    resamples: int,
    seed: int,
    limit: int,
) -> Comparison:
    if not 1 <= resamples <= MAX_RESAMPLES or seed < 0:
        raise SrldbError(f"There must be from 1 to {MAX_RESAMPLES:,} resamples, and the seed must be 0 or more.")
    a, b = ({name: value for name, value in each.items() if name != "scores"} for each in runs)
    first, second = a["run"], b["run"]
    counts = _counts(session, "stored_outcomes", ["argument IS NOT NULL", "argument IS NULL"], first, second)
    observed, samples = counts.sum(axis=0), resampled(counts, resamples, seed)
    span_f1 = None
    if a["span_f1"] is not None and b["span_f1"] is not None:
        spans = _counts(session, "stored_span_outcomes", ["true"], first, second)
        span_f1 = difference(spans.sum(axis=0), resampled(spans, resamples, seed))
    label_scores = _SPAN_LABEL_SCORES if unit is SPAN else "label_scores"
    fixed: list[Record] = []
    broken: list[Record] = []
    for error in query.run(session, _ONLY.format(unit=unit), [first, second]).dicts():
        (fixed if error.pop("run") == first else broken).append(error)
    settings = [{name: each[name] for name in _CONDITIONS} for each in (a, b)]
    templates = None
    if len(models) == 2:
        for setting, model in zip(settings, models, strict=True):
            options = {_RENAMED.get(name, name): value for name, value in model.parameters.items()}
            setting |= {name: model.as_dict()[name] for name in _LINEAGE} | options
        if models[0].features and models[1].features:
            templates = _template_changes(models[0].features, models[1].features)
    values = {name: [each.get(name) for each in settings] for name in settings[0] | settings[1]}
    return Comparison(
        a,
        b,
        difference(observed[:6], samples[:, :6]),
        difference(observed[6:], samples[:, 6:]),
        difference(observed[:6] + observed[6:], samples[:, :6] + samples[:, 6:]),
        query.run(session, _LABELS.format(scores=label_scores, a=first, b=second)).dicts(),
        len(fixed),
        len(broken),
        _examples(session, a["corpus"], fixed, limit),
        _examples(session, a["corpus"], broken, limit),
        options={name: both for name, both in values.items() if both[0] != both[1]},
        templates=templates,
        span_f1=span_f1,
        unit=unit.name,
    )


def _examples(session: Session, corpus: str, errors: list[Record], limit: int) -> list[Record]:
    """Return up to `limit` examples, spread evenly over the errors."""
    return marked(session, corpus, errors[:: max(len(errors) // limit, 1)][:limit]) if limit else []


def _counts(session: Session, table: str, levels: list[str], first: int, second: int) -> Ints:
    """Return a row per sentence: for each condition in `levels`, the gold, predicted and correct counts of A and B."""
    columns = [
        f"count(*) FILTER (run_id = {run} AND {level} AND {counted})"
        for level in levels
        for run in ("$1", "$2")
        for counted in ("gold IS NOT NULL", "predicted IS NOT NULL", "kind = 'correct'")
    ]
    sql = f"""SELECT {", ".join(columns)} FROM {table} WHERE run_id IN ($1, $2)
        GROUP BY sentence ORDER BY sentence"""
    # Brackets whose predicates have no senses give no rows for heads, and the bootstrap needs one to draw from.
    return np.array(session.duckdb.execute(sql, [first, second]).fetchall() or [(0,) * len(columns)])


def _template_changes(a: Features, b: Features) -> dict[str, Any]:
    changes = a.feature_set.difference(b.feature_set)
    sql = {each.name: each.expression for each in a.templates}
    redefined = [each.name for each in b.templates if sql.get(each.name, each.expression) != each.expression]
    return {"added": changes["added"], "dropped": changes["dropped"], "redefined": redefined}
