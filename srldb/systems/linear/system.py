"""What the pipeline and the CRF share: extracting features, finding predicates and choosing their senses."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..._util.arrays import Ints, Mask
from ...corpus.batch import Batch
from ...corpus.columns import PAIRS_AT_ONCE, Rows, Semantics
from ...features.instances import Instances
from ...features.resolved import Features
from ..decisions import Decision
from ..protocol import Decoding, Labelling, Need, Product, Weights
from .disambiguation import Disambiguator
from .options import Options
from .pruning import Pruner
from .stage import YES_OR_NO, Stage

_FEW_WORDS = 1_000  # Up to this batch size, extracting all pairs is faster than pruning them first.


@dataclass(frozen=True)
class LinearSystem(ABC):
    needs: ClassVar[frozenset[Need]] = frozenset(["words", "tags", "trees"])
    gives: ClassVar[frozenset[Product]] = frozenset(["predicates", "senses", "heads"])

    options: Options
    features: Features
    pi: Stage  # predicate identification
    pd: Disambiguator  # predicate disambiguation
    pruner: Pruner | None

    @abstractmethod
    def label_arguments(
        self, instances: Instances, senses: Semantics, decoding: Decoding, gold: Semantics | None
    ) -> Labelling:
        """Find and label the arguments of the predicates in `senses`. `instances` already includes those senses."""

    @abstractmethod
    def explain_arguments(
        self, instances: Instances, semantics: Semantics, argument: int | None, decoding: Decoding
    ) -> list[Decision]:
        """Return the decisions about one unpruned candidate, or about the whole proposition if `argument` is None."""

    def label(self, batch: Batch, decoding: Decoding) -> Labelling:
        syntax, predicates = batch.syntax, batch.predicates
        dropped = self.pruner.dropped if self.pruner and len(syntax) > _FEW_WORDS else None
        with self.features.extractor.holding(syntax) as extraction:
            instances = extraction.of_words(predicates)
            if predicates is None:
                predicates = np.flatnonzero(self._is_predicate(instances, np.arange(len(syntax))))
            instances = extraction.with_pairs(instances, predicates, dropped)
        return self.label_instances(instances, decoding, batch.gold)

    def _is_predicate(self, instances: Instances, words: Ints) -> Mask:
        return self.pi.margins(instances, Rows.of_predicates(words)) > 0

    def label_instances(self, instances: Instances, decoding: Decoding, gold: Semantics | None = None) -> Labelling:
        """Label a few predicates at a time, so that memory does not grow with the square of the sentence length."""
        groups = instances.syntax.predicate_groups(instances.predicates, PAIRS_AT_ONCE)
        return Labelling.concatenate([self._label_group(instances, each, decoding, gold) for each in groups])

    def _label_group(
        self, instances: Instances, predicates: Ints, decoding: Decoding, gold: Semantics | None
    ) -> Labelling:
        senses, probabilities = self.pd.senses_of(instances, predicates, gold if decoding.gold_senses else None)
        chosen = Semantics.without_arguments(predicates, senses, probabilities)
        return self.label_arguments(instances.with_senses(predicates, senses), chosen, decoding, gold)

    def explain(
        self, batch: Batch, predicate: int, argument: int | None, decoding: Decoding
    ) -> tuple[Semantics | None, list[Decision]]:
        word, decisions = np.array([predicate]), []
        instances = self.features.extractor.batch(batch.syntax, word)
        if batch.predicates is None:
            found = bool(self._is_predicate(instances, word)[0])
            answers = self.pi.answers(instances, Rows.of_predicates(word), YES_OR_NO[found])
            if argument is None or not found:
                decisions.append(Decision.among("pi", "Is it a predicate?", answers))
            if not found:
                return None, decisions
        semantics = self.label_instances(instances, decoding, batch.gold).semantics
        instances = instances.with_senses(word, semantics.sense)
        if argument is None:
            decisions.append(self.pd.explain(instances, word, semantics.sense[0]))
        elif self.pruner and not self.pruner.keeps(instances, Rows(word, np.array([argument])))[0]:
            reason = "Paths of this kind hardly ever held an argument, so no classifier was asked."
            return semantics, [*decisions, Decision("pruning", reason, [])]
        return semantics, decisions + self.explain_arguments(instances, semantics, argument, decoding)

    def lemma_counts(self) -> dict[str, int]:
        return self.pd.lemma_counts()

    def weights(self) -> Iterator[Weights]:
        yield from self.pi.weights("pi")
        yield from self.pd.weights()
