"""What counts as an argument when errors are analysed: a label on a head word, or a label on a whole phrase."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .._util.errors import SrldbError, UnknownNameError
from ..corpus.rules import is_bracketed
from ..store import corpora
from ..store.corpora import Corpus
from ..store.session import Session


class Unit(NamedTuple):
    name: str
    title: str  # of its F1
    prefix: str  # of the names of its views: outcomes, errors, breakdowns and fixes
    kinds: tuple[str, ...]
    dimensions: tuple[str, ...]
    # SQL over its outcomes view:
    place: str  # where in the sentence an outcome is
    in_matrix: str  # whether it belongs in the confusion matrix of labels
    columns: str  # the columns that describe the argument
    gains: str  # the score columns of its fixes view


HEAD = Unit(
    name="head",
    title="ArgF1",
    prefix="",
    kinds=("label", "missed", "spurious", "sense", "missed_predicate", "spurious_predicate"),
    dimensions=(
        "label", "predicate_pos", "lemma", "path", "distance", "sentence_length", "lemma_frequency", "path_correct"
    ),
    place="argument",
    in_matrix="argument IS NOT NULL",
    columns="argument, arg_form",
    gains="arg_f1, arg_gain, sem_f1, sem_gain",
)  # fmt: skip
SPAN = Unit(
    name="span",
    title="SpanF1",
    prefix="span_",
    kinds=("label", "boundary", "missed", "spurious"),
    dimensions=("label", "predicate_pos", "lemma", "sentence_length", "lemma_frequency"),
    place="coalesce(gold_span, predicted_span)",
    in_matrix="kind <> 'boundary'",
    columns="gold_span, predicted_span, gold_text, predicted_text, gold_sense, predicted_sense",
    gains="span_f1, span_gain",
)
UNITS = {each.name: each for each in (HEAD, SPAN)}


def lacks_heads(corpus: Corpus) -> bool:
    """Return whether the corpus has only spans, so that each argument's first token stands in for its head."""
    return (is_bracketed(corpus.layout) or corpus.layout == "brat") and not corpus.has_trees


def unit_for(session: Session, runs: Sequence[Mapping[str, Any]], name: str | None) -> Unit:
    """Return the named unit, or the default one, for runs on one corpus."""
    unscored = next((run for run in runs if run["span_f1"] is None), None)
    if name is None:
        return SPAN if not unscored and lacks_heads(corpora.get(session, runs[0]["corpus"])) else HEAD
    if name not in UNITS:
        raise UnknownNameError.among("unit", name, UNITS)
    if UNITS[name] is SPAN and unscored:
        if corpora.with_gold_spans(session, corpora.get(session, unscored["corpus"])).any():
            reason = "Run `srldb eval` or `srldb score --save` again to get them."
        else:
            reason = f"Its corpus '{unscored['corpus']}' has no gold spans, which `srldb import --spans` can add."
        raise SrldbError(f"Run {unscored['run']} has no span scores, so it cannot be used with --unit span. {reason}")
    return UNITS[name]


def require_offered(unit: Unit, noun: str, value: str, choices_of: Callable[[Unit], Sequence[str]]) -> None:
    """Raise an error unless `value` is among the unit's choices. The message names the unit that has it, if any."""
    choices = choices_of(unit)
    if value in choices:
        return
    if other := next((each for each in UNITS.values() if value in choices_of(each)), None):
        raise SrldbError(
            f"The {noun} '{value}' needs --unit {other.name}. "
            f"With --unit {unit.name}, choose from {', '.join(choices)}."
        )
    raise UnknownNameError.among(noun, value, choices)
