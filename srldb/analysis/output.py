"""Collects a system's predictions for a corpus, by batch or by fold, and aligns them with the gold annotation."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._util.arrays import Ints, Mask
from .._util.index import Index
from ..corpus.columns import Rows, Semantics, Syntax
from ..corpus.heads import headed
from ..corpus.sentence import Layer, Predicate
from ..corpus.spans import Tree
from ..features.extractor import Extractor
from ..features.templates import built_in_templates
from ..scoring.alignment import Outcome, align
from ..scoring.spans import SpanOutcome, align_spans, with_rule_spans
from ..systems.protocol import Labelling

_INT, _TEXT = pa.int32(), pa.string()
_OUTCOME = pa.struct(dict(zip(Outcome._fields, [_INT, _INT, _INT, _TEXT, _TEXT, _TEXT], strict=True)))

# A sentence, a predicate and an argument.
Place = tuple[int, int, int | None]


class Output:
    def __init__(self, syntax: Syntax, gold: Semantics) -> None:
        self.syntax, self.gold = syntax, gold
        self.predicates: list[list[Predicate]] = [[] for _ in syntax.lengths]
        self.has_heads = True  # False if the system gives spans alone
        self._is_model = False  # the causes of errors are unknown for another system's output
        self._pruned: set[Place] | None = None  # None if the system does not prune
        # The labels that a reranker could choose from, each with the share of the pool that has it.
        self._weighed: dict[Place, dict[str, float]] | None = None
        self._frequency = np.full(len(syntax), -1)
        self._pools: list[pa.Table] = []
        self._completed: list[tuple[Ints, pa.Table]] = []  # words, and their syntax as a system completed it

    def add(self, labelling: Labelling, part: Syntax, words: Ints) -> None:
        """Add the labelling of `part`, whose words have these indices in the corpus."""
        syntax, semantics = self.syntax, labelling.semantics
        for number, predicates in zip(np.unique(syntax.sentence[words]), semantics.by_sentence(part), strict=True):
            self.predicates[number] += predicates
        wanted = Rows(self.gold.predicate[self.gold.owner], self.gold.argument)
        wanted = wanted[np.isin(wanted.predicate, words[semantics.predicate])]
        self._is_model = True
        if labelling.syntax:
            self._completed.append((words, labelling.syntax.words))
        if (candidates := labelling.candidates) is not None:
            kept = Rows(words[candidates.predicate], words[candidates.argument])
            lost = wanted[Index(kept.keys()).find(wanted.keys()) < 0]
            self._pruned = (self._pruned or set()).union(self._places(lost))
        if (pool := labelling.pool_arguments) and pool.probability is not None:
            self._weighed = self._weighed or defaultdict(dict)
            places = self._places(Rows(words[pool.predicate[pool.owner]], words[pool.argument]))
            for place, label, share in zip(places, pool.label, pool.probability.tolist(), strict=True):
                for each in label.split("|"):
                    self._weighed[place][each] = self._weighed[place].get(each, 0) + share
        if labelling.pool is not None:
            marked = words[labelling.pool["word"].to_numpy()]
            table = labelling.pool.drop_columns("word").append_column("sentence", [syntax.sentence[marked] + 1])
            self._pools.append(table.append_column("predicate", [syntax.token[marked]]))

    def _places(self, rows: Rows) -> list[Place]:
        sentence, token = self.syntax.sentence, self.syntax.token
        columns = sentence[rows.predicate] + 1, token[rows.predicate], token[rows.argument]
        return list(zip(*(each.tolist() for each in columns), strict=True))

    @cached_property
    def parsed(self) -> Syntax:
        """The trees that the system read or made. Use this only after the last call of `add`."""
        if not self._completed:
            return self.syntax
        words, tables = zip(*self._completed, strict=True)
        rows, labelled = np.arange(len(self.syntax)), np.concatenate(words)
        rows[labelled] = len(rows) + np.arange(len(labelled))
        return Syntax(pa.concat_tables([self.syntax.words, *tables]).take(rows), self.syntax.lengths)

    def attachment_errors(self, gold: Syntax) -> Ints | None:
        """Count the tokens of each sentence whose head or relation is not the gold one. None if there are no trees."""
        if not self.parsed.has_trees:
            return None
        heads, deprels = ((self.parsed.words[name], gold.words[name]) for name in ("head", "deprel"))
        same = pc.and_(pc.equal(*heads), pc.equal(*(each.fill_null("") for each in deprels)))
        return np.bincount(gold.sentence[~same.to_numpy()], minlength=len(gold.lengths))

    def count_lemmas(self, counts: dict[str, int], words: Mask | None = None) -> None:
        """Record, for these words, how often the model that labelled them saw their lemma in training."""
        lemmas = pc.coalesce(self.syntax.words["lemma"], self.syntax.words["form"])
        at = pc.index_in(lemmas, pa.array(list(counts), _TEXT)).fill_null(-1).to_numpy()
        np.copyto(self._frequency, np.array([*counts.values(), 0])[at], where=True if words is None else words)

    def outcomes(self) -> list[Outcome]:
        return align(self.gold.by_sentence(self.syntax), self.predicates)

    def span_outcomes(self, sentences: Mask) -> list[SpanOutcome]:
        """Align the phrases of the selected sentences, which must have gold spans."""
        if not sentences.any():
            return []
        gold, given = self.gold.by_sentence(self.syntax), self._spanned()
        return align_spans((at + 1, gold[at], given[at]) for at in np.flatnonzero(sentences).tolist())

    def take_heads_from_spans(self) -> None:
        """Put each argument on the head of its span in the corpus's tree, or on its first token if there is no tree."""
        trees = _by_sentence(self.syntax, "head", "deprel")
        self.predicates = [
            headed(predicates, Layer.empty(len(heads))._replace(head=heads, deprel=deprels))
            for predicates, (heads, deprels) in zip(self._spanned(), trees, strict=True)
        ]

    def _spanned(self) -> list[list[Predicate]]:
        """Return the predictions with a span on each argument: the system's, or the rule's on the trees it read."""
        trees = _by_sentence(self.parsed, "form", "head", "deprel", "upos")
        return [with_rule_spans(each, Tree(*tree)) for each, tree in zip(self.predicates, trees, strict=True)]

    def pruned(self, outcomes: list[Outcome]) -> int | None:
        """How many gold labels never reached the classifiers."""
        return None if self._pruned is None else sum(outcome[:3] in self._pruned for outcome in outcomes)

    def pool(self) -> pa.Table | None:
        return pa.concat_tables(self._pools) if self._pools else None

    def table(self, outcomes: list[Outcome], gold_syntax: Syntax | None) -> pa.Table:
        """Return the outcomes as the table that is stored with a run."""
        probabilities: dict[tuple[object, ...], float | None] = {}
        for sentence, predicates in enumerate(self.predicates, 1):
            for predicate in predicates:
                probabilities[sentence, predicate.token, None, predicate.sense] = predicate.probability
                for each in predicate.arguments:
                    probabilities[sentence, predicate.token, each.head, each.label] = each.probability
        table = pa.Table.from_struct_array(pa.array(outcomes, _OUTCOME))
        frequency = self._frequency[self.syntax.word(table["sentence"].to_numpy() - 1, table["predicate"].to_numpy())]
        paths = deprel_paths(self.parsed, table)
        if gold_syntax is None:
            path_correct = pa.nulls(len(table), pa.bool_())
        else:
            same = gold_syntax.words.equals(self.parsed.words)
            path_correct = pc.equal(paths, paths if same else deprel_paths(gold_syntax, table))
        propositions = [[*group] for _, group in groupby(outcomes, lambda outcome: outcome[:2])]
        heads = self.parsed.words["head"].to_pylist()
        columns = {
            "probability": pa.array(
                [probabilities.get((*each[:3], each.predicted)) for each in outcomes], pa.float64()
            ),
            "deprel_path": paths,
            "path_correct": path_correct,
            "lemma_frequency": pa.array(frequency, mask=frequency < 0),
            "lost_at": pa.array([self._lost_at(each, group[0]) for group in propositions for each in group], _TEXT),
            "near_miss": pa.array(
                [flag for group in propositions for flag in self._near_misses(group, heads)], pa.bool_()
            ),
        }
        return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)

    def _lost_at(self, outcome: Outcome, sense: Outcome) -> str | None:
        """Return the first step after which the correct answer could no longer be predicted."""
        if outcome.kind == "correct" or not self._is_model:
            return None
        if sense.kind.endswith("_predicate"):
            return "pi"
        if outcome.argument is None:
            return "pd"
        if self._pruned and outcome[:3] in self._pruned:
            return "pruning"
        if self._weighed is None:
            return "classifier"
        shares = self._weighed.get(outcome[:3], {})
        offered = outcome.gold in shares if outcome.gold else sum(shares.values()) < 1 - 1e-6
        return "reranker" if offered else "beam"

    def _near_misses(self, proposition: list[Outcome], heads: list[int]) -> list[bool]:
        """Flag pairs of a missed and a spurious argument with the same label that are adjacent in the tree or text."""
        flags, before = [False] * len(proposition), int(self.syntax.starts[proposition[0].sentence - 1]) - 1
        spurious = [(at, each) for at, each in enumerate(proposition) if each.kind == "spurious"]
        for at, missed in enumerate(proposition):
            for other, extra in spurious if missed.kind == "missed" else ():
                one, two = missed.argument or 0, extra.argument or 0
                near = abs(one - two) == 1 or heads[before + one] == two or heads[before + two] == one
                if near and missed.gold == extra.predicted and not flags[at] and not flags[other]:
                    flags[at] = flags[other] = True
        return flags


def _by_sentence(syntax: Syntax, *names: str) -> Iterator[list[list[Any]]]:
    """Yield the named columns of each sentence."""
    columns = [syntax.words[name].to_pylist() for name in names]
    for start, end in pairwise(syntax.starts.tolist()):
        yield [column[start:end] for column in columns]


def deprel_paths(syntax: Syntax, outcomes: pa.Table) -> pa.Array:
    """The path of each outcome that has an argument."""
    if not syntax.has_trees:
        return pa.nulls(len(outcomes), _TEXT)
    sentence = outcomes["sentence"].to_numpy() - 1
    predicates = syntax.word(sentence, outcomes["predicate"].to_numpy())
    rows = Rows(predicates, syntax.word(sentence, outcomes["argument"].fill_null(1).to_numpy()))
    instances = Extractor([built_in_templates()["DeprelPath"]]).corpus(syntax, np.unique(predicates))
    column = instances.column("DeprelPath", rows)
    return column.values.take(pa.array(column.codes, mask=outcomes["argument"].is_null().to_numpy()))
