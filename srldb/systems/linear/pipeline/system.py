"""The trained pipeline, which chooses senses, generates a pool of propositions and selects one per predicate."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from ...._util.arrays import Floats, Ints, best_of_each, offsets_of
from ....corpus.columns import Rows, Semantics
from ....features.instances import Instances
from ...calibration import calibrated, log_odds
from ...decisions import Answer, Decision
from ...protocol import Decoding, Labelling, Product, Weights
from ..options import Options
from ..pruning import candidates
from ..stage import Stage
from ..system import LinearSystem
from .beam import BeamLimits
from .boundaries import Boundaries
from .pool import Pool
from .reranker import Reranker, choose, log_final, log_local


def limits_of(options: Options) -> BeamLimits:
    return BeamLimits(options.ai_beam, options.ac_beam, options.beam_threshold)


def local_evidence(pool: Pool) -> list[Floats]:
    return [log_odds(np.exp(pool.log_entry))]


def reranked_evidence(pool: Pool, log_probabilities: Floats) -> list[Floats]:
    return [log_odds(pool.marginals(log_probabilities)), *local_evidence(pool)]


@dataclass(frozen=True)
class Pipeline(LinearSystem):
    gives: ClassVar[frozenset[Product]] = LinearSystem.gives | {"spans", "pool"}

    ai: Stage
    ac: Stage
    reranker: Reranker | None
    local_calibration: list[float]
    reranked_calibration: list[float]
    boundaries: Boundaries | None = None  # trained only on a corpus with gold spans

    def label_arguments(
        self, instances: Instances, senses: Semantics, decoding: Decoding, gold: Semantics | None
    ) -> Labelling:
        predicates = senses.predicate
        reranker = self.reranker if decoding.reranker else None
        wide = reranker or decoding.oracle or decoding.keep_pool
        rows = candidates(self.pruner, instances, predicates)
        pool = self._pool(instances, predicates, rows, wide=bool(wide))
        local = log_local(pool, reranker.kind if reranker else "softmax")
        if reranker:
            final = log_final(pool, reranker.kind, reranker.scores(pool, instances), self.options.alpha)
            chosen = choose(pool, reranker.kind, final)
            probabilities = calibrated(self.reranked_calibration, reranked_evidence(pool, final))
        else:
            final, chosen = local, offsets_of(np.bincount(pool.owner))[:-1]
            probabilities = calibrated(self.local_calibration, local_evidence(pool))
        if gold and decoding.oracle:
            chosen = best_of_each(pool.owner, pool.f1(gold))

        entries = pool.entries_of(chosen)
        semantics = Semantics(
            predicates,
            senses.sense,
            pool.owner[pool.proposition[entries]],
            pool.argument[entries],
            np.array(pool.labels, dtype=object)[pool.label[entries]],
            senses.sense_probability,
            probabilities[entries],
        )
        if self.boundaries:
            semantics = self.boundaries.with_spans(instances.syntax, semantics)
        table = pool.table(instances.syntax.token, local, final, chosen) if decoding.keep_pool else None
        return Labelling(
            semantics,
            rows,
            table,
            pool.distinct_arguments(senses.sense) if gold and (reranker or decoding.oracle) else None,
        )

    def _pool(self, instances: Instances, predicates: Ints, rows: Rows, *, wide: bool) -> Pool:
        return Pool.generate(
            self.ac.labels,
            predicates,
            rows,
            self.ai.scale * self.ai.margins(instances, rows),
            partial(self.ac.log_probabilities, instances),
            limits_of(self.options) if wide else BeamLimits(),
        )

    def explain_arguments(
        self, instances: Instances, semantics: Semantics, argument: int | None, decoding: Decoding
    ) -> list[Decision]:
        predicate, decisions = semantics.predicate, []
        if argument is not None:
            row, label = Rows(predicate, np.array([argument])), semantics.label_of(argument)
            decisions = [
                Decision.among("ai", "Is it an argument?", self.ai.answers(instances, row, "yes" if label else "no")),
                Decision.among("ac", "If it is one, with which label?", self.ac.answers(instances, row, label)),
            ]
        if not (self.reranker and decoding.reranker):
            return decisions
        pool = self._pool(instances, predicate, candidates(self.pruner, instances, predicate), wide=True)
        scores, syntax = self.reranker.scores(pool, instances), instances.syntax
        final = np.exp(log_final(pool, self.reranker.kind, scores, self.options.alpha))
        forms, answers = syntax.words["form"].to_pylist(), []
        for number, terms in enumerate(self.reranker.contributions(pool, instances)):
            arguments = [(pool.argument[at], pool.labels[pool.label[at]]) for at in pool.entries_of(np.array([number]))]
            name = (
                ", ".join(f"{label} {forms[word]} ({syntax.token[word]})" for word, label in arguments) or "no argument"
            )
            chosen = arguments == list(zip(semantics.argument, semantics.label, strict=True))
            answers.append(Answer(name, float(final[number]), float(scores[number]), chosen, terms))
        return [*decisions, Decision.among("reranker", "Which proposition of the pool?", answers)]

    def weights(self) -> Iterator[Weights]:
        yield from super().weights()
        yield from self.ai.weights("ai")
        yield from self.ac.weights("ac")
        if self.reranker:
            yield from self.reranker.weights(self.ac.labels)
        if self.boundaries:
            yield self.boundaries.weights()
