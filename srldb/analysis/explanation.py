"""Why a model said what it did of one predicate or argument."""

from dataclasses import dataclass

import numpy as np

from ..corpus.columns import Semantics, Syntax
from ..corpus.sentence import LayerName, Sentence
from ..exceptions import SrldbError
from ..systems.decisions import Decision
from ..systems.model import Model
from ..systems.options import Decoding
from .errors import mark


@dataclass(frozen=True)
class Explanation:
    marked: str
    gold: str | None  # the sense, or the label
    predicted: str | None
    decisions: list[Decision]


def explain(
    model: Model, sentence: Sentence, layer: LayerName, predicate: int, argument: int | None, decoding: Decoding
) -> Explanation:
    for token in (predicate, predicate if argument is None else argument):
        if not 1 <= token <= len(sentence):
            raise SrldbError(f"There is no token {token}: the sentence has {len(sentence)}.")
    syntax, word = Syntax.of([sentence], layer), np.array([predicate - 1])
    gold = Semantics.of([[each for each in sentence.predicates if each.token == predicate]], syntax)
    if not decoding.find_predicates and not len(gold.predicate):
        known = ", ".join(f"{each.token} ({sentence.forms[each.token - 1]})" for each in sentence.predicates)
        raise SrldbError(f"Token {predicate} is no predicate. The sentence has {known or 'none'}.")

    def answer(semantics: Semantics) -> str | None:
        return next(iter(semantics.sense), None) if argument is None else semantics.label_of(argument - 1)

    instances, text = model.instances(syntax, word, Decoding()), mark([*sentence.forms], predicate, argument)
    decisions = []
    if decoding.find_predicates:
        found = predicate - 1 in model.system.find_predicates(instances)
        if argument is None or not found:
            decisions.append(model.system.explain_predicate(instances, predicate - 1))
        if not found:
            return Explanation(text, answer(gold), None, decisions)
    semantics = model.system.label(instances, word, decoding, gold).semantics
    instances = instances.with_senses(word, semantics.sense)
    decisions += model.system.explain(instances, semantics, argument and argument - 1, decoding)
    return Explanation(text, answer(gold), answer(semantics), decisions)
