"""Draws a proposition that has errors, with a row for the gold roles and one for each run."""

from typing import NamedTuple

from markupsafe import Markup

from ..analysis.propositions import ErrorList, Proposition, ScoredSentence
from ..analysis.units import HEAD, Unit
from ..corpus.sentence import Layer
from ..store.query import Row
from .drawing import Lane, Role, draw


class Error(NamedTuple):
    """A wrong answer, which both runs may have given."""

    outcome: Row
    runs: list[str]
    words: list[str]  # the word or phrase that it is about or, for a boundary, the gold and the predicted phrase


class Card(NamedTuple):
    sentence: ScoredSentence
    predicate: int
    errors: list[Error]
    senses: list[str]
    drawing: Markup


def cards(listed: ErrorList) -> list[Card]:
    return [_card(each, [run["run"] for run in listed.runs], listed.unit) for each in listed.page]


def _card(proposition: Proposition, runs: list[int], unit: Unit) -> Card:
    sentence, predicate, outcomes = proposition
    errors: dict[str, Error] = {}
    for row in (each for each in outcomes if each.kind != "correct"):
        error = errors.setdefault(_answer(row, unit), Error(row, [], _words(sentence.forms, row, unit)))
        error.runs.append(str(row.run))
    layer = Layer.empty(len(sentence.forms))._replace(head=sentence.heads, deprel=sentence.deprels)
    drawing = draw(sentence.forms, layer, _lanes(outcomes, [each.outcome for each in errors.values()], runs, unit))
    senses = sorted({sense for row in outcomes for sense in (row.gold_sense, row.predicted_sense) if sense})
    return Card(sentence, predicate, [*errors.values()], senses, Markup(drawing))


def _answer(row: Row, unit: Unit) -> str:
    return repr((row.place, row.kind, row.gold, row.predicted, unit is not HEAD and row.predicted_span))


def _words(forms: list[str], error: Row, unit: Unit) -> list[str]:
    if unit is HEAD:
        return [forms[int(error.argument or error.predicate) - 1]]
    spans = [error.gold_span, error.predicted_span] if error.kind == "boundary" else [error.place]
    return [" … ".join(_shortened(forms[first - 1 : last]) for first, last in pieces) for pieces in spans]


def _shortened(words: list[str]) -> str:
    return " ".join(words if len(words) <= 6 else [*words[:3], "…", *words[-2:]])


def _lanes(outcomes: list[Row], errors: list[Row], runs: list[int], unit: Unit) -> list[Lane]:
    predicate = outcomes[0].predicate

    def lane(name: str, run: int, side: str) -> Lane:
        own = [row for row in outcomes if row.run == run]
        # A span outcome has no row for the sense, which is drawn only to mark the predicate.
        known = outcomes if side == "gold" else own
        sense = known[0][f"{side}_sense"] if known and unit is not HEAD else None
        roles = [Role(predicate, sense, "sense", last=predicate)] if sense else []
        for row in (each for each in own if each[side]):
            if side == "gold":
                shows = [at for at, error in enumerate(errors) if (error.place, error.gold) == (row.place, row.gold)]
                style, title = "missed" if shows else "", ""
            else:
                shows = [at for at, error in enumerate(errors) if _answer(error, unit) == _answer(row, unit)]
                style, title = "wrong" if shows else "", f"{row.probability:.2f}" if row.probability else ""
            if unit is HEAD:
                style = style if row.argument else f"sense {style}".strip()
                roles.append(Role(row.argument or predicate, row[side], style, title, errors=shows))
            else:
                for at, (first, last) in enumerate(row[f"{side}_span"]):
                    roles.append(Role(first, "C-" * (at > 0) + row[side], style, title, last, shows))
        return Lane(name, predicate, roles)

    return [lane("gold", runs[0], "gold"), *(lane(f"run {run}", run, "predicted") for run in runs)]
