"""Explains a model's prediction for one predicate or argument."""

from dataclasses import dataclass

from .._util.errors import SrldbError
from ..corpus.batch import Batch
from ..corpus.columns import Semantics, Syntax
from ..corpus.sentence import LayerName, Sentence
from ..models.model import Model
from ..systems.decisions import Decision
from ..systems.protocol import Decoding, Explains
from .errors import mark


@dataclass(frozen=True)
class Explanation:
    """The gold and predicted answer for a predicate or argument, and the decisions that led to the prediction."""

    marked: str
    gold: str | None  # the sense, or the label
    predicted: str | None
    decisions: list[Decision]


def explain(
    model: Model,
    sentence: Sentence,
    layer: LayerName,
    predicate: int,
    argument: int | None,
    decoding: Decoding,
    *,
    find: bool,
) -> Explanation:
    """Label the sentence again and return the model's decisions. If `find` is true, it also identifies predicates."""
    if not isinstance(model.system, Explains):
        raise SrldbError(f"{model.reference} ({model.description.system}) cannot explain its decisions.")
    for token in (predicate, predicate if argument is None else argument):
        if not 1 <= token <= len(sentence):
            raise SrldbError(f"There is no token {token}: the sentence has {len(sentence)}.")
    syntax = Syntax.of([sentence], layer)
    gold = Semantics.of([[each for each in sentence.predicates if each.token == predicate]], syntax)
    if not find and not len(gold.predicate):
        known = ", ".join(f"{each.token} ({sentence.forms[each.token - 1]})" for each in sentence.predicates)
        raise SrldbError(f"Token {predicate} is not a predicate. The sentence's predicates: {known or 'none'}.")

    def answer(semantics: Semantics) -> str | None:
        return next(iter(semantics.sense), None) if argument is None else semantics.label_of(argument - 1)

    batch = Batch(syntax, None if find else gold.predicate, gold)
    semantics, decisions = model.system.explain(batch, predicate - 1, argument and argument - 1, decoding)
    text = mark([*sentence.forms], predicate, argument)
    return Explanation(text, answer(gold), answer(semantics) if semantics else None, decisions)
