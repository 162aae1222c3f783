"""The pool: the candidate propositions of each predicate, from which one is chosen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy.special import log_expit

from ...._util.arrays import Floats, Ints, Mask, Strings, best_of_each, offsets_of, owners_of, ranges
from ...._util.index import Index
from ....corpus.columns import Rows, Semantics
from ....formats.labels import spelt
from .beam import BeamLimits, best_argument_sets, best_labellings


@dataclass(frozen=True)
class Pool:
    """The candidate propositions of some predicates, as flat arrays.

    Propositions are grouped by predicate, and each group starts with the one that the pipeline would choose without a
    reranker. An entry is one labelled argument of one proposition.
    """

    labels: list[str]
    predicates: Ints
    owner: Ints  # for each proposition, an index into `predicates`
    log_ai: Floats
    log_ac: Floats
    sizes: Ints
    argument: Ints  # for each entry, the index of its word
    label: Ints
    log_entry: Floats  # for each entry, the log-probability that the word is an argument with this label

    @classmethod
    def generate(
        cls,
        labels: list[str],
        predicates: Ints,
        candidates: Rows,
        log_odds: Floats,
        classify: Callable[[Rows], Floats],
        limits: BeamLimits,
    ) -> "Pool":
        owners = np.searchsorted(predicates, candidates.predicate)
        sets = best_argument_sets(owners, log_odds, len(predicates), limits.ai)
        sets = sets.only(limits.kept(sets.owner, sets.log_probability))
        needed, row = np.unique(sets.members, return_inverse=True)
        log_labels = classify(candidates[needed])
        labellings = best_labellings(sets.sizes, row, log_labels, limits.ac)
        joint = sets.log_probability[labellings.owner] + labellings.log_probability
        labellings = labellings.only(limits.kept(sets.owner[labellings.owner], joint))
        entry = ranges(offsets_of(sets.sizes)[labellings.owner], labellings.sizes)
        return cls(
            labels,
            predicates,
            sets.owner[labellings.owner],
            sets.log_probability[labellings.owner],
            labellings.log_probability,
            labellings.sizes,
            candidates.argument[sets.members[entry]],
            labellings.members,
            log_expit(log_odds[sets.members[entry]]) + log_labels[row[entry], labellings.members],
        )

    @classmethod
    def merge(cls, pools: Sequence["Pool"]) -> "Pool":
        """Merge pools in text order. If several pools have the same predicate, its propositions are concatenated."""
        words = np.concatenate([pool.predicates[pool.owner] for pool in pools])
        predicates, owner = np.unique(words, return_inverse=True)
        names = ("log_ai", "log_ac", "sizes", "argument", "label", "log_entry")
        joined = cls(
            pools[0].labels, predicates, owner, *(np.concatenate([getattr(p, n) for p in pools]) for n in names)
        )
        return joined.take(np.argsort(owner, kind="stable"))

    @classmethod
    def of_gold(cls, labels: list[str], gold: Semantics) -> "Pool":
        """Build a pool of the gold propositions, which have no local probabilities.

        `labels` must be sorted and include every gold label.
        """
        count = len(gold.predicate)
        sizes = np.bincount(gold.owner, minlength=count)
        label = np.searchsorted(np.array(labels, dtype=object), gold.label)
        zeros = np.zeros(count)
        return cls(
            labels, gold.predicate, np.arange(count), zeros, zeros, sizes, gold.argument, label, np.zeros(len(label))
        )

    def __len__(self) -> int:
        return len(self.owner)

    @cached_property
    def proposition(self) -> Ints:
        """The proposition of each entry."""
        return owners_of(self.sizes)

    @cached_property
    def rows(self) -> Rows:
        """The predicate and argument of each entry."""
        return Rows(self.predicates[self.owner[self.proposition]], self.argument)

    @cached_property
    def distinct_entries(self) -> tuple[Ints, Ints]:
        """The first entry of each distinct (predicate, argument, label), and each entry's index among those."""
        keys = self.rows.keys() * len(self.labels) + self.label
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        return first, inverse

    def entries_of(self, propositions: Ints) -> Ints:
        return ranges(offsets_of(self.sizes)[propositions], self.sizes[propositions])

    def take(self, propositions: Ints) -> "Pool":
        kept, owner = np.unique(self.owner[propositions], return_inverse=True)
        at = self.entries_of(propositions)
        return Pool(
            self.labels,
            self.predicates[kept],
            owner,
            self.log_ai[propositions],
            self.log_ac[propositions],
            self.sizes[propositions],
            self.argument[at],
            self.label[at],
            self.log_entry[at],
        )

    def of_words(self, words: Mask) -> "Pool":
        return self.take(np.flatnonzero(words[self.predicates[self.owner]]))

    def marginals(self, log_probabilities: Floats) -> Floats:
        """Return, for each entry, the total probability of the propositions that have the same labelled argument."""
        inverse = self.distinct_entries[1]
        return np.asarray(np.bincount(inverse, np.exp(log_probabilities)[self.proposition])[inverse], dtype=np.float64)

    def distinct_arguments(self, senses: Strings) -> Semantics:
        """Return each labelled argument of the pool once.

        Its probability is the fraction of its predicate's propositions that contain it.
        """
        first, inverse = self.distinct_entries
        owner, labels = self.owner[self.proposition[first]], np.array(self.labels, dtype=object)[self.label[first]]
        shares = np.bincount(inverse) / np.bincount(self.owner)[owner]
        return Semantics(self.predicates, senses, owner, self.argument[first], labels, None, shares)

    def matches(self, gold: Semantics) -> tuple[Ints, Ints]:
        """Return how many labels each entry has, and how many of them are correct. ACT|PAT counts as two labels."""
        gold_names, gold_label = np.unique(gold.label, return_inverse=True)
        # The oracle may be given a corpus that spells the roles differently from the model.
        parts, wanted = ([set(spelt(each, "long").split("|")) for each in side] for side in (self.labels, gold_names))
        shared = np.array([[*(len(part & other) for other in wanted), 0] for part in parts], dtype=np.int64)
        at = Index(Rows(gold.predicate[gold.owner], gold.argument).keys()).find(self.rows.keys())
        counts = np.array([len(part) for part in parts], dtype=np.int64)
        return counts[self.label], shared.reshape(len(parts), len(gold_names) + 1)[
            self.label, np.append(gold_label, -1)[at]
        ]

    def f1_terms(self, gold: Semantics) -> tuple[Floats, Floats]:
        """Return the numerator and the denominator of each proposition's F1.

        The numerator is twice the number of correct labels, and the denominator is the number of predicted plus gold
        labels.
        """
        predicted, correct = (np.bincount(self.proposition, each, minlength=len(self)) for each in self.matches(gold))
        gold_names, gold_label = np.unique(gold.label, return_inverse=True)
        counts = np.array([label.count("|") + 1 for label in gold_names], dtype=np.int64)[gold_label]
        wanted = np.bincount(gold.owner, counts, minlength=len(gold.predicate) + 1)
        return 2.0 * correct, predicted + wanted[Index(gold.predicate).find(self.predicates)][self.owner] + 0.0

    def target_probabilities(self, gold: Semantics) -> Floats:
        """Return 1/k for each of a predicate's k propositions with the fewest errors, and 0 for the rest."""
        hits, total = self.f1_terms(gold)
        errors = total - hits
        best = errors == errors[best_of_each(self.owner, -errors)][self.owner]
        return np.asarray(best / np.bincount(self.owner, best)[self.owner])

    def f1(self, gold: Semantics) -> Floats:
        """Return each proposition's argument F1, from 0 to 1. It is 1 if there are no predicted or gold arguments."""
        hits, total = self.f1_terms(gold)
        return np.where(total > 0, hits / np.maximum(total, 1), 1.0)

    def table(self, token: Ints, log_local: Floats, log_final: Floats, chosen: Ints) -> pa.Table:
        """Return the pool as the table that a run stores. `token` gives each word's position in its sentence."""
        offsets = offsets_of(self.sizes).astype(np.int32)
        return pa.table(
            {
                "word": self.predicates[self.owner],
                "arguments": pa.ListArray.from_arrays(offsets, pa.array(token[self.argument], pa.int32())),
                "labels": pa.ListArray.from_arrays(offsets, pa.array(self.labels, pa.string()).take(self.label)),
                "p_ai": np.exp(self.log_ai),
                "p_ac": np.exp(self.log_ac),
                "p_local": np.exp(log_local),
                "p_final": np.exp(log_final),
                "chosen": np.isin(np.arange(len(self)), chosen),
            }
        )
