"""Lists the propositions in which one run, or either of two, has an error."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from .._util.errors import SrldbError, UnknownNameError
from ..store import query
from ..store.query import Row
from ..store.session import Session, literal
from . import word_search
from .errors import Record
from .units import HEAD, Unit, require_offered

CHANGES = ("fixed", "broken", "kept")  # an error of the first run alone, of the second alone, or of both
MAX_SEARCH = 200  # characters

# The stored tables are read directly, since the views join every outcome to its tokens before a page is chosen.
_OUTCOMES = """SELECT run_id AS run, sentence, predicate, {unit.place} AS place, {columns}, kind, gold, predicted,
    probability
FROM stored_{unit.prefix}outcomes WHERE run_id IN ($first, $second)"""
_PAGE = """WITH outcomes AS NOT MATERIALIZED ({outcomes}),
senses AS NOT MATERIALIZED (FROM stored_outcomes WHERE run_id IN ($first, $second) AND argument IS NULL),
wrong AS MATERIALIZED (
    SELECT *, CASE WHEN min(run) OVER alike <> max(run) OVER alike THEN 'kept' WHEN run = $first THEN 'fixed'
        ELSE 'broken' END AS change
    FROM outcomes WHERE kind <> 'correct' WINDOW alike AS (PARTITION BY sentence, predicate, place, gold)
),
matching AS MATERIALIZED (
    SELECT sentence, predicate, count(*) AS errors FROM wrong
    WHERE ($of = '' OR $of IN (run::VARCHAR, change)) AND ($kind = '' OR kind = $kind)
        AND ($gold = '' OR gold = $gold) AND ($predicted = '' OR predicted = $predicted) AND ({found})
    GROUP BY ALL
),
page AS MATERIALIZED (FROM matching ORDER BY sentence, predicate LIMIT $limit OFFSET $offset),
shown AS (
    FROM (FROM wrong UNION ALL SELECT *, NULL FROM outcomes WHERE kind = 'correct')
    SEMI JOIN page USING (sentence, predicate)
)
SELECT totals.*, shown.*, senses.gold AS gold_sense, senses.predicted AS predicted_sense
FROM (SELECT count(*) AS propositions, coalesce(sum(errors), 0) AS errors FROM matching) AS totals
LEFT JOIN (shown LEFT JOIN senses
    ON senses.run_id = shown.run AND senses.sentence = shown.sentence AND senses.predicate = shown.predicate) ON true
ORDER BY shown.sentence, shown.predicate, place NULLS FIRST, shown.gold, shown.predicted, run <> $first"""
_FOUND = """sentence IN (
    SELECT sentence FROM sentences JOIN (
        SELECT sentence, nfc_normalize(' ' || string_agg(form, ' ' ORDER BY token) || ' ') AS words
        FROM tokens WHERE corpus = $corpus GROUP BY sentence
    ) USING (sentence)
    WHERE corpus = $corpus AND (regexp_matches(words, $tokens)
        OR regexp_matches(words, $split_tokens) AND regexp_matches(nfc_normalize(text), $text))
) OR (sentence, predicate) IN (
    SELECT (sentence, predicate) FROM senses
    WHERE regexp_matches(nfc_normalize(gold), $sense) OR regexp_matches(nfc_normalize(predicted), $sense)
)"""


class Selection(NamedTuple):
    """Which errors to list. An empty string selects all."""

    search: str = ""
    of: str = ""  # the number of a run, or one of CHANGES
    kind: str = ""
    gold: str = ""
    predicted: str = ""


class ScoredSentence(NamedTuple):
    """A sentence with the tree that a run read."""

    number: int
    uid: str
    text: str
    forms: list[str]
    heads: list[int | None]
    deprels: list[str | None]


class Proposition(NamedTuple):
    sentence: ScoredSentence
    predicate: int
    outcomes: list[Row]  # of all the runs, right or wrong


@dataclass(frozen=True)
class ErrorList:
    """One page of the propositions that have a selected error."""

    runs: list[Record]
    unit: Unit
    errors: int  # selected, on all pages
    propositions: int  # on all pages
    page: list[Proposition]


def with_errors(
    session: Session, runs: list[Record], unit: Unit, selection: Selection, limit: int, offset: int
) -> ErrorList:
    _check(selection, runs, unit)
    parameters = selection._asdict() | {"first": runs[0]["run"], "second": runs[-1]["run"]}
    if search := parameters.pop("search").strip():
        parameters |= word_search.patterns(search)._asdict() | {"corpus": runs[-1]["corpus"]}
    outcomes = _OUTCOMES.format(unit=unit, columns="argument" if unit is HEAD else "gold_span, predicted_span")
    sql = _PAGE.format(outcomes=outcomes, found=_FOUND if search else "true")
    rows = query.run(session, sql, parameters | {"limit": limit, "offset": offset})
    places = groupby((row for row in rows if row.run), lambda row: (row.sentence, row.predicate))
    grouped = {place: [*own] for place, own in places}
    sentences = _sentences(session, runs[-1], [sentence for sentence, _ in grouped]) if grouped else {}
    page = [Proposition(sentences[sentence], predicate, own) for (sentence, predicate), own in grouped.items()]
    return ErrorList(runs, unit, rows[0].errors, rows[0].propositions, page)


def _sentences(session: Session, run: Record, numbers: list[int]) -> dict[int, ScoredSentence]:
    # With literals instead of parameters, DuckDB answers these in half the time.
    chosen = f"corpus = {literal(run['corpus'])} AND sentence IN {numbers}"
    tree = "phead, pdeprel" if run["layer"] == "predicted" else "head, deprel"
    found = query.run(session, f"SELECT sentence, uid, text FROM sentences WHERE {chosen}")
    sentences = {number: ScoredSentence(number, uid, text, [], [], []) for number, uid, text in found}
    sql = f"SELECT sentence, form, {tree} FROM tokens WHERE {chosen} ORDER BY sentence, token"
    for number, form, head, deprel in query.run(session, sql):
        sentences[number].forms.append(form)
        sentences[number].heads.append(head)
        sentences[number].deprels.append(deprel)
    return sentences


def _check(selection: Selection, runs: list[Record], unit: Unit) -> None:
    if len(selection.search) > MAX_SEARCH:
        raise SrldbError(f"A search can have at most {MAX_SEARCH} characters.")
    if selection.kind:
        require_offered(unit, "kind of error", selection.kind, lambda each: each.kinds)
    choices = [*(str(run["run"]) for run in runs), *(CHANGES if len(runs) > 1 else ())]
    if selection.of and selection.of not in choices:
        raise UnknownNameError.among("run or change", selection.of, choices)
