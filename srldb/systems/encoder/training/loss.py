"""The loss of one batch: a weighted sum over all the things that the network predicts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ...._util.arrays import Ints
from ....corpus.columns import Semantics
from ..distances import distances_from
from ..path_features import PathFeatures, PathHashes
from ..system import PAIRS_AT_ONCE
from ..trees import SoftTree
from ..words import relation_inputs
from .examples import BATCH_SUBWORDS, IGNORED, Examples
from .network import IMPOSSIBLE, Network

_WEIGHTS = {"roles": 1.0, "predicates": 1.0, "spans": 0.4, "senses": 0.5, "heads": 0.25, "relations": 0.15, "tags": 0.1}
# The share of sentences whose roles are learnt with the gold tree, so that one model serves input with and without.
# A small corpus has no examples to spare, so each of its sentences is learnt both ways.
_WITH_TREE = 0.4
_SENSE_DROPOUT = 0.2  # the share of predicates whose sense is hidden from the roles, as it is for an unseen lemma


class BatchLoss:
    def __init__(
        self, network: Network, examples: Examples, features: PathFeatures, sentences: Ints, random: np.random.Generator
    ) -> None:
        self._network, self._examples, self._features, self._random = network, examples, features, random
        self._device = next(network.parameters()).device
        sentences = np.sort(sentences)
        self._syntax, self._words = examples.syntax.take(sentences), examples.syntax.words_of(sentences)
        self._mask = np.arange(self._syntax.lengths.max()) < self._syntax.lengths[:, None]
        # These index the corpus's predicates and arguments, and `_gold` has the same ones within the batch.
        gold = examples.gold
        self._predicates = np.flatnonzero(np.isin(gold.predicate, self._words))
        self._arguments = np.flatnonzero(np.isin(gold.owner, self._predicates))
        self._gold = Semantics(
            np.searchsorted(self._words, gold.predicate[self._predicates]),
            gold.sense[self._predicates],
            np.searchsorted(self._predicates, gold.owner[self._arguments]),
            np.searchsorted(self._words, gold.argument[self._arguments]),
            gold.label[self._arguments],
            span=None if gold.span is None else gold.span[self._arguments],
        )

    def total(self) -> Tensor:
        states, is_predicate, arcs, scripts, *tags = self._encoded()
        mask, examples = self._tensor(self._mask), self._examples
        marked = examples.is_predicate[self._words].astype(np.float32)
        targets = [examples.scripts, *examples.tags]
        losses = {
            "predicates": binary_cross_entropy_with_logits(is_predicate[mask], self._tensor(marked), reduction="sum"),
            "tags": sum(self._loss(a[mask], b[self._words]) for a, b in zip([scripts, *tags], targets, strict=True)),
        }
        if self._syntax.has_trees:
            losses |= self._tree_losses(states[mask], arcs[mask])
        if len(self._predicates):
            losses["senses"] = self._sense_loss(states[mask][self._tensor(self._gold.predicate)])
            for trees in self._trees(arcs.detach().cpu().numpy()):
                losses |= {name: losses.get(name, 0) + x for name, x in self._argument_losses(states, trees).items()}
        return (
            torch.stack([_WEIGHTS[name] * torch.as_tensor(each) for name, each in losses.items()]).sum()
            / BATCH_SUBWORDS
        )

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.tensor(array, device=self._device)

    def _padded(self, arrays: Sequence[NDArray[Any]]) -> Tensor:
        """Concatenate arrays, after padding their second dimension with zeros to the same length."""
        length = max(each.shape[1] for each in arrays)
        padded = np.zeros((sum(map(len, arrays)), length, *arrays[0].shape[2:]), arrays[0].dtype)
        for end, each in zip(np.cumsum([*map(len, arrays)]), arrays, strict=True):
            padded[end - len(each) : end, : each.shape[1]] = each
        return self._tensor(padded)

    def _loss(self, scores: Tensor, targets: Ints) -> Tensor:
        return cross_entropy(scores, self._tensor(targets).long(), ignore_index=IGNORED, reduction="sum")

    def _encoded(self) -> tuple[Tensor, ...]:
        windows = [self._examples.subwords.windows(forms) for forms in self._syntax.forms()]
        subwords, length = self._padded([each.subwords for each in windows]), self._mask.shape[1]
        rows = np.cumsum([0, *(len(each.subwords) for each in windows)])

        def places(name: str) -> Tensor:
            parts = (np.divmod(getattr(each, name)[None], each.subwords.shape[1]) for each in windows)
            return self._padded(
                [(top + row) * subwords.shape[1] + at for top, (row, at) in zip(rows, parts, strict=False)]
            )

        outputs: tuple[Tensor, ...] = self._network.words(
            subwords,
            self._padded([each.shapes for each in windows]),
            places("first"),
            places("last"),
            self._tensor(distances_from(np.arange(length), length)),
            self._padded([np.ones_like(each.subwords) for each in windows]),
            self._tensor(self._mask),
        )
        return outputs

    def _heads(self) -> list[Ints]:
        return np.split(self._syntax.words["head"].to_numpy().astype(np.int64), self._syntax.starts[1:-1])

    def _tree_losses(self, states: Tensor, arcs: Tensor) -> dict[str, Tensor]:
        heads, distances = map(np.concatenate, zip(*map(relation_inputs, self._heads()), strict=True))
        in_batch = heads + self._syntax.starts[self._syntax.sentence]
        (scores,) = self._network.relations(states, self._tensor(in_batch), self._tensor(distances))
        return {"heads": self._loss(arcs, heads), "relations": self._loss(scores, self._examples.deprels[self._words])}

    def _sense_loss(self, states: Tensor) -> Tensor:
        inventory = self._examples.vocabulary.senses
        candidates = [inventory.counts[lemma] for lemma in self._examples.predicate_lemmas[self._predicates]]
        ids, priors = inventory.table(candidates)
        (scores,) = self._network.senses(states, self._tensor(ids))
        targets = [[*each].index(sense) for each, sense in zip(candidates, self._gold.sense, strict=True)]
        return self._loss(scores + self._tensor(priors), np.array(targets))

    def _trees(self, arcs: NDArray[Any]) -> list[list[SoftTree]]:
        """Return a tree for each sentence, once for each time that the batch's roles are learnt."""
        lengths = self._syntax.lengths
        if not self._examples.vocabulary.deprels:
            return [[*map(SoftTree.absent, lengths)]]
        trees = [SoftTree.predicted(each[:length, :length]) for each, length in zip(arcs, lengths, strict=True)]
        if not self._syntax.has_trees:
            return [trees]
        given = [SoftTree.of(heads, is_given=True) for heads in self._heads()]
        if self._examples.is_small:
            return [given, trees]
        return [[gold if self._random.random() < _WITH_TREE else own for gold, own in zip(given, trees, strict=True)]]

    def _argument_losses(self, states: Tensor, trees: list[SoftTree]) -> dict[str, Tensor]:
        syntax, length = self._syntax, self._mask.shape[1]
        # In a very long sentence, a random part of the predicates keeps memory bounded.
        kept = self._random.permutation(len(self._predicates)) < max(PAIRS_AT_ONCE // length, 1)
        gold, labels = self._gold.of_predicates(kept), self._examples.labels[self._arguments][kept[self._gold.owner]]
        sentences, predicates = syntax.sentence[gold.predicate], syntax.token[gold.predicate] - 1
        heads, mask = syntax.token[gold.argument] - 1, self._mask[sentences]
        hashes = PathHashes(self._features, syntax, gold, np.array([each.is_given for each in trees]))
        groups = [(number, predicates[sentences == number]) for number in np.unique(sentences)]
        senses = self._examples.vocabulary.senses.ids(list(gold.sense))
        length = int(syntax.lengths[sentences].max())
        scores, pairs = self._network.roles(
            states[:, :length],
            self._tensor(sentences),
            self._tensor(predicates),
            self._tensor(senses * (self._random.random(len(senses)) >= _SENSE_DROPOUT)),
            self._tensor(distances_from(predicates, length)),
            self._padded([trees[number].pair_features(among) for number, among in groups]),
            self._padded([hashes.of(number, among) for number, among in groups]),
            self._tensor(mask[:, :length]),
        )
        targets = np.where(mask[:, :length], 0, IGNORED)
        targets[gold.owner, heads] = labels
        losses = {"roles": self._loss(scores.flatten(0, 1), targets.ravel())}
        if gold.span is not None:
            # A span is unknown if it is two zeros, and cannot be pointed at from a head outside it.
            spanned = gold.of_arguments((gold.span[:, 0] <= heads + 1) & (heads < gold.span[:, 1]))
            losses |= {"spans": self._span_loss(pairs, trees, spanned)} if len(spanned.argument) else {}
        return losses

    def _span_loss(self, pairs: Tensor, trees: list[SoftTree], gold: Semantics) -> Tensor:
        assert gold.span is not None
        syntax = self._syntax
        sentences, heads = syntax.sentence[gold.argument], syntax.token[gold.argument] - 1
        predicates, words = syntax.token[gold.predicate[gold.owner]] - 1, np.arange(syntax.lengths[sentences].max())
        groups = [(trees[number], sentences == number) for number in np.unique(sentences)]
        (scores,) = self._network.spans(
            pairs[:, : len(words)],
            self._tensor(gold.owner),
            self._tensor(heads),
            self._tensor(distances_from(heads, len(words))),
            self._padded([tree.span_features(predicates[among], heads[among]) for tree, among in groups]),
        )
        ends = (words >= heads[:, None]) & (words < syntax.lengths[sentences, None])
        possible = self._tensor(np.stack([words <= heads[:, None], ends], axis=1))
        return self._loss(scores.masked_fill(~possible, IMPOSSIBLE).flatten(0, 1), gold.span.ravel() - 1)
