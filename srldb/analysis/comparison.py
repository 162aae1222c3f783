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

MAX_RESAMPLES = 1_000_000
_CONDITIONS = ("layer", "reranker", "oracle", "gold_senses", "predicates", "folds", "on_training_data")
_LINEAGE = ("system", "feature_set", "corpus_fingerprint", "lexicon_fingerprint")

# Training options that have the same name as a condition of a run.
_RENAMED = {"reranker": "kind_of_reranker", "folds": "training_folds"}
_LABELS = """SELECT label, coalesce(a.gold, b.gold) AS gold, coalesce(a.f1, 0) AS a, coalesce(b.f1, 0) AS b,
    coalesce(b.f1, 0) - coalesce(a.f1, 0) AS delta
FROM (FROM label_scores WHERE run = {a}) AS a FULL JOIN (FROM label_scores WHERE run = {b}) AS b USING (label)
ORDER BY gold DESC, label"""
# The errors of one run at places where the other is right.
_ONLY = """SELECT sentence, predicate, argument, kind, gold, predicted, pred_lemma, arg_form, probability
FROM errors AS this WHERE run = ? AND NOT EXISTS (
    FROM errors AS other
    WHERE other.run = ? AND other.sentence = this.sentence AND other.predicate = this.predicate
        AND other.argument IS NOT DISTINCT FROM this.argument AND other.gold IS NOT DISTINCT FROM this.gold
) ORDER BY sentence, predicate, argument"""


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

    def as_dict(self) -> dict[str, Any]:
        return {name: value._asdict() if isinstance(value, Difference) else value for name, value in vars(self).items()}


def comparable(session: Session, first: int, second: int) -> tuple[Record, Record]:
    a, b = run_record(session, first), run_record(session, second)
    if a["fingerprint"] != b["fingerprint"]:
        raise SrldbError(
            f"Run {first} is on '{a['corpus']}' and run {second} on '{b['corpus']}', which are different corpora. "
            "Score both models on the same corpus with `srldb eval`."
        )
    if a["protocol"] != b["protocol"]:
        raise SrldbError(
            f"Only one of runs {first} and {second} follows a protocol, so their scores are not comparable."
        )
    return a, b


def compare(
    session: Session, runs: tuple[Record, Record], models: list[Model], resamples: int, seed: int, limit: int
) -> Comparison:
    if not 1 <= resamples <= MAX_RESAMPLES or seed < 0:
        raise SrldbError(f"There must be from 1 to {MAX_RESAMPLES:,} resamples, and the seed must be 0 or more.")
    a, b = ({name: value for name, value in each.items() if name != "scores"} for each in runs)
    first, second = a["run"], b["run"]
    counts = _counts(session, first, second)
    observed, samples = counts.sum(axis=0), resampled(counts, resamples, seed)
    fixed, broken = (query.run(session, _ONLY, order).dicts() for order in ([first, second], [second, first]))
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
        query.run(session, _LABELS.format(a=first, b=second)).dicts(),
        len(fixed),
        len(broken),
        _examples(session, a["corpus"], fixed, limit),
        _examples(session, a["corpus"], broken, limit),
        options={name: both for name, both in values.items() if both[0] != both[1]},
        templates=templates,
    )


def _examples(session: Session, corpus: str, errors: list[Record], limit: int) -> list[Record]:
    """Return up to `limit` examples, spread evenly over the errors."""
    return marked(session, corpus, errors[:: max(len(errors) // max(limit, 1), 1)][:limit])


def _counts(session: Session, first: int, second: int) -> Ints:
    """Return a row per sentence: the gold, predicted and correct argument counts of A and B, then the sense counts."""
    columns = [
        f"count(*) FILTER (run_id = {run} AND argument IS {level} AND {counted})"
        for level in ("NOT NULL", "NULL")
        for run in ("$1", "$2")
        for counted in ("gold IS NOT NULL", "predicted IS NOT NULL", "kind = 'correct'")
    ]
    sql = f"""SELECT {", ".join(columns)} FROM stored_outcomes WHERE run_id IN ($1, $2)
        GROUP BY sentence ORDER BY sentence"""
    return np.array(session.duckdb.execute(sql, [first, second]).fetchall())


def _template_changes(a: Features, b: Features) -> dict[str, Any]:
    changes = a.feature_set.difference(b.feature_set)
    sql = {each.name: each.expression for each in a.templates}
    redefined = [each.name for each in b.templates if sql.get(each.name, each.expression) != each.expression]
    return {"added": changes["added"], "dropped": changes["dropped"], "redefined": redefined}
