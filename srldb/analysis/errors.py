"""Summarises and breaks down a run's errors. Every figure comes from a query that users can run on the views."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._util.errors import UnknownNameError
from ..corpus.lexicon import role_label
from ..store import query, views
from ..store.query import Result
from ..store.session import Session
from .units import HEAD, Unit, require_offered

_SHORT_NAMES = {"pos": "predicate_pos", "length": "sentence_length", "frequency": "lemma_frequency"}
_COLUMN_NAMES = {"pred_pos": "predicate_pos", "pred_lemma": "lemma", "deprel_path": "path", "parser": "path_correct"}
_CONTEXT = 8  # tokens shown on each side of an example

# The HTML report shows these queries verbatim. `{errors}` is replaced by a table name with a WHERE clause.
BY_KIND = "SELECT kind, count(*) AS errors FROM {errors} GROUP BY kind ORDER BY errors DESC, kind"
CONFUSIONS = """SELECT kind, gold, predicted, count(*) AS errors FROM {errors}
GROUP BY ALL ORDER BY errors DESC, kind, gold, predicted"""
LOSSES = """SELECT lost_at, count(*) AS errors, 100 * count(*) / sum(count(*)) OVER () AS share
FROM {errors} AND argument IS NOT NULL AND lost_at IS NOT NULL
GROUP BY lost_at ORDER BY list_position(['pi', 'pruning', 'classifier', 'beam', 'reranker'], lost_at)"""
FIXES = "SELECT fix, errors, {unit.gains} FROM {unit.prefix}fixes WHERE run = {run} ORDER BY step"
BREAKDOWN = """SELECT value, gold, predicted, correct, precision, recall, f1 FROM {unit.prefix}breakdowns
WHERE run = {run} AND dimension = '{dimension}' ORDER BY rank"""

Record = dict[str, Any]


def run_record(session: Session, run: int) -> Record:
    """A row of the `runs` view, with the fingerprint of its corpus."""
    rows = query.run(session, "SELECT runs.*, fingerprint FROM runs JOIN corpora USING (corpus) ORDER BY run").dicts()
    for row in rows:
        if row["run"] == run:
            return row
    latest = ", ".join(str(row["run"]) for row in rows[-5:])
    advice = f"The latest are {latest}, and `srldb runs` lists them all." if rows else "Create one with `srldb eval`."
    raise UnknownNameError(f"There is no run {run}. {advice}")


def dimension_named(name: str, unit: Unit) -> str:
    spelt = name.replace("-", "_")
    spelt = (_SHORT_NAMES | _COLUMN_NAMES).get(spelt, spelt)
    require_offered(unit, "dimension", spelt, lambda each: each.dimensions)
    return spelt


@dataclass(frozen=True)
class Filter:
    kind: str | None = None
    label: str | None = None  # gold or predicted
    lemma: str | None = None
    where: str | None = None
    min_probability: float | None = None
    unit: Unit = HEAD

    def ask(self, session: Session, run: int, sql: str) -> Result:
        """Run `sql`, in which the table `chosen` holds the run's outcomes that match this filter."""
        if self.kind is not None:
            require_offered(self.unit, "kind of error", self.kind, lambda each: each.kinds)
        chosen = f"""FROM (FROM {self.unit.prefix}outcomes WHERE run = $1) AS {self.unit.prefix}errors
            WHERE ($2 IS NULL OR kind = $2) AND ($3 IS NULL OR $3 IN (gold, predicted))
                AND ($4 IS NULL OR pred_lemma = $4) AND ($5 IS NULL OR probability >= $5)
                AND ({self.where or "true"}\n)"""
        parameters = [run, self.kind, self.label, self.lemma, self.min_probability]
        return query.run(session, f"WITH chosen AS ({chosen}) FROM ({sql})", parameters)


@dataclass(frozen=True)
class ErrorSummary:
    """A summary of a run's errors. `fixes` covers the whole run; the rest covers the errors that match the filter."""

    run: int
    errors: int
    kinds: list[Record]
    confusions: list[Record]
    losses: list[Record]
    fixes: list[Record]
    examples: list[Record]
    explainable: bool  # whether `explain` works on this run with a stored model
    unit: str


def summary(
    session: Session, run: int, chosen: Filter, limit: int, roles: dict[str, dict[str, str]], *, surest: bool
) -> ErrorSummary:
    """Summarise the errors that match the filter.

    Examples are taken from each of the most common confusions in turn or, with `surest`, in order of probability.
    `surest` leaves out boundary errors, because a probability is for the label and says nothing of the boundaries.
    """
    record, unit = run_record(session, run), chosen.unit
    errors = "chosen WHERE kind NOT IN ('correct', 'boundary')" if surest else "chosen WHERE kind <> 'correct'"
    kinds, confusions = (chosen.ask(session, run, sql.format(errors=errors)).dicts() for sql in (BY_KIND, CONFUSIONS))
    losses = chosen.ask(session, run, LOSSES.format(errors=errors)).dicts() if unit is HEAD else []
    in_order = f"sentence, predicate, {unit.place}"
    turns = f"row_number() OVER (alike ORDER BY {in_order}), count(*) OVER alike DESC"
    examples = chosen.ask(
        session,
        run,
        f"""SELECT * EXCLUDE (run, model, version, corpus) FROM {errors} WINDOW alike AS (PARTITION BY gold, predicted)
        ORDER BY {"probability DESC" if surest else turns}, {in_order} LIMIT {int(limit)}""",
    ).dicts()
    for example in examples:
        for side in ("gold", "predicted"):
            descriptions = roles.get(example[f"{side}_sense"], {}) if _pieces(example) else {}
            example[f"{side}_role"] = descriptions.get(role_label(example[side] or ""))
    fixes = query.run(session, FIXES.format(run=run, unit=unit)).dicts()
    total = sum(each["errors"] for each in kinds)
    explainable = unit is HEAD and bool(record["version"]) and not (record["folds"] or record["oracle"])
    examples = marked(session, record["corpus"], examples)
    return ErrorSummary(run, total, kinds, confusions[:limit], losses, fixes, examples, explainable, unit.name)


def breakdown(session: Session, run: int, dimension: str, chosen: Filter) -> Result:
    # When filtering by label, the other label of a confusion must not count towards the scores.
    sides = ", ".join(f"if({side} = coalesce($3, {side}), {side}, NULL) AS {side}" for side in ("gold", "predicted"))
    unit = chosen.unit
    view = views.definitions()[f"{unit.prefix}breakdowns"].query
    groups = f"WITH {unit.prefix}outcomes AS (SELECT * REPLACE ({sides}) FROM chosen) FROM ({view})"
    sql = BREAKDOWN.format(run=run, unit=unit, dimension=dimension_named(dimension, unit))
    return chosen.ask(session, run, f"WITH {unit.prefix}breakdowns AS ({groups}) {sql}")


def marked(session: Session, corpus: str, examples: list[Record]) -> list[Record]:
    """Add a `marked` excerpt of the sentence to each example, showing *the predicate* and [the argument]."""
    sql = """SELECT sentence, list(form ORDER BY token) FROM tokens
        WHERE corpus = ? AND sentence IN (SELECT unnest(?::INTEGER[])) GROUP BY sentence"""
    sentences = {row[0]: row[1] for row in query.run(session, sql, [corpus, [each["sentence"] for each in examples]])}
    return [
        each | {"marked": _excerpt(sentences[each["sentence"]], each["predicate"], _pieces(each))} for each in examples
    ]


def _pieces(outcome: Record) -> Sequence[Sequence[int]]:
    """Return the first and last token of each piece of an outcome's argument. Of two phrases, this is the gold one."""
    if "argument" in outcome:
        return [(outcome["argument"],) * 2] if outcome["argument"] else []
    return list(outcome["gold_span"] or outcome["predicted_span"])


def mark(forms: list[str], predicate: int, argument: int | None) -> str:
    return _excerpt(forms, predicate, [(argument, argument)] if argument else [])


def _excerpt(forms: list[str], predicate: int, pieces: Sequence[Sequence[int]]) -> str:
    words, ends = [*forms], [predicate, *(end for piece in pieces for end in piece)]
    words[predicate - 1] = f"*{words[predicate - 1]}*"
    for start, end in pieces:
        words[start - 1] = f"[{words[start - 1]}"
        words[end - 1] += "]"
    first, last = max(min(ends) - 1 - _CONTEXT, 0), max(ends) + _CONTEXT
    return " ".join(["..."] * (first > 0) + words[first:last] + ["..."] * (last < len(words)))
