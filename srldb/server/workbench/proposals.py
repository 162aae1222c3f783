"""Proposals: other labels for the sentence in the editor, from a model, a run or another corpus."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ..._util.errors import SrldbError
from ...api.store import Store
from ...corpus.drafts import Proposition, propositions_of
from ...corpus.heads import headed
from ...corpus.sentence import Argument, Predicate, Sentence
from ...formats.labels import AnySpelling, spelt
from ...models.model import Model
from ...models.request import Request

_PREDICTIONS = """SELECT predicate, sense, sense_probability, argument, label, probability FROM predictions
    WHERE run = ? AND sentence = ? ORDER BY predicate, argument, label"""
_PREDICTED_SPANS = """SELECT predicate, predicted, unnest(predicted_span) FROM span_outcomes
    WHERE run = ? AND sentence = ? AND predicted IS NOT NULL"""


@dataclass(frozen=True)
class Proposal:
    source: str
    propositions: list[Proposition]
    spans: bool  # whether a difference in a span alone counts
    complete: bool  # whether it proposes to remove the predicates that it lacks


@dataclass(frozen=True)
class Proposer:
    """Fits other labels to a stored sentence: to its corpus's spelling, its tree, and whether it has spans."""

    sentence: Sentence
    spelling: AnySpelling | None

    def by_model(self, model: Model, marked: Collection[int]) -> Proposal:
        """Label the `marked` predicates, and any others that the model finds."""
        found = self._labelled(model, None) if "predicates" in model.system.gives else None
        predicates = list(found.predicates) if found else []
        lacking = sorted(set(marked) - {each.token for each in predicates})
        given = self._labelled(model, lacking) if lacking else None
        has_spans = any(each and each.learnt_spans for each in (found, given))
        return self._fitted(model.reference, [*predicates, *(given.predicates if given else ())], has_spans)

    def by_run(self, store: Store, run: int, number: int) -> Proposal:
        pieces, predicates = store.sql(_PREDICTED_SPANS, [run, number]), []

        def span(token: int, head: int, label: str) -> tuple[int, int] | None:
            fitting = (each for at, name, each in pieces if at == token and label in (name, f"C-{name}"))
            return next(((first, last) for first, last in fitting if first <= head <= last), None)

        for (token, sense, probability), rows in groupby(store.sql(_PREDICTIONS, [run, number]), lambda row: row[:3]):
            arguments = [Argument(head, label, p, span(token, head, label)) for *_, head, label, p in rows if label]
            predicates.append(Predicate(token, sense, arguments, probability))
        return self._fitted(f"run {run}", predicates, has_spans=False)

    def by_corpus(self, name: str, other: Sentence) -> Proposal:
        predicates = other.predicates if other.written_layer.has_tree else self._headed(other.predicates)
        proposal = self._fitted(name, predicates, other.has_gold_spans or other.learnt_spans)
        if other.has_gold_spans and self.sentence.has_gold_spans:
            extended = [
                replace(each, extent=other.extents.get(each.token, (each.token,) * 2)) for each in proposal.propositions
            ]
            proposal = replace(proposal, propositions=extended)
        return replace(proposal, complete=True)

    def require_same_words(self, other: Sentence) -> None:
        if list(other.forms) != list(self.sentence.forms):
            raise SrldbError("The words of this sentence have changed since the queue was made.")

    def _labelled(self, model: Model, marked: Sequence[int] | None) -> Sentence:
        sentence = self.sentence
        if model.labeller.needs_trees and not sentence.written_layer.has_tree:
            return model.label_tokens([sentence.forms], predicates=[marked])[0]
        given = replace(sentence.with_predicates([Predicate(token, None) for token in marked or ()]), extents={})
        request = Request("find" if marked is None else "given", sentence.default_layer)
        return model.labeller.label_sentences([given], request)[0][0]

    def _headed(self, predicates: Sequence[Predicate]) -> list[Predicate]:
        return headed(predicates, self.sentence.written_layer)

    def _fitted(self, source: str, predicates: Sequence[Predicate], has_spans: bool) -> Proposal:
        sentence, spelling = self.sentence, self.spelling
        has_tree = sentence.written_layer.has_tree
        keeps_spans = not has_tree or sentence.learnt_spans or sentence.has_gold_spans

        def fitted(each: Argument) -> Argument:
            label = spelt(each.label, spelling) if spelling else each.label
            return Argument(each.head, label, each.probability, each.span if keeps_spans else None)

        ordered = sorted(predicates if has_tree else self._headed(predicates), key=lambda each: each.token)
        labelled = sentence.with_predicates([p._replace(arguments=list(map(fitted, p.arguments))) for p in ordered])
        return Proposal(source, propositions_of(labelled), keeps_spans and (has_spans or not has_tree), complete=False)
