"""The places where an argument's span could begin or end, and their features."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...._util.arrays import Ints, Mask, owners_of, ranks_within
from ....corpus.columns import Semantics, Syntax
from ....features.column import Column, Source
from ...span_decoding import rule_spans

# `In` is the span's outermost word, `Out` the word beside it, and `Beyond` the word after that. `Last` is the highest
# node whose subtree stops at `In`, and `Next` the highest whose subtree starts at `Out`. `Kin` is how a node is related
# to the argument's head, or how the head is related to the predicate. `Inner` is the word beside `In` within the span,
# and `Gap` the number of words from the span to the furthest place where it could end.
_FOR_EACH_SIDE = """
    Rule Rule+Label Rule+HeadDeprel Rule+Length Rule+Limit Rule+InPOS+OutPOS Rule+InWord Rule+OutWord Rule+InName
    Limit+Label Limit+InPOS+OutPOS Limit+HeadDeprel+Label Length+Label Length+HeadPOS+HeadDeprel Length+HeadWord
    InWord+OutPOS InPOS+OutWord InWord+OutWord Label+InPOS+OutPOS Label+OutWord Label+InWord InPOS+OutPOS+BeyondPOS
    OutWord+BeyondPOS Rule+NextKin+NextDeprel Rule+LastKin+LastDeprel NextKin+NextDeprel+HeadDeprel+HeadKin
    LastKin+LastDeprel+HeadDeprel+HeadKin NextKin+NextDeprel+Label LastKin+LastDeprel+Label NextKin+NextWord
    LastKin+LastWord NextKin+NextDeprel+LastKin+LastDeprel NextKin+NextDeprel+OutPOS
    NextKin+NextDeprel+NextPOS+HeadPOS LastKin+LastDeprel+InPOS NextKin+NextWord+PredLemma NextKin+NextWord+HeadWord
    Rule+PredLemma+Label Rule+HeadKin+PredDeprel+PredPOS Rule+Marks Marks+InWord Marks+OutWord
    Gap+Neighbour+Label Gap+Neighbour+Rule Gap+Neighbour+OutPOS Gap+Neighbour+OutWord Neighbour+Rule+NextDeprel
    OutWord+BeyondWord OutWord+PredLemma+Label OutPOS+PredLemma+Label InnerPOS+InPOS+OutPOS InnerPOS+InWord
    Rule+Label+OutPOS Rule+Label+InPOS OutWord+HeadWord InWord+HeadWord Length+Label+PredLemma
"""
TEMPLATES = [f"Side+{template}" for template in _FOR_EACH_SIDE.split()]
_NAME_RELATIONS = ["flat", "flat:name", "name", "compound", "nn"]
_MAX_LEVELS_BELOW = 3  # a span does not end between words that meet further below its head than this
_LENGTHS = [1, 2, 3, 5, 8, 13, 21]
_KINS = ["head", "child", "grandchild", "parent", "predicate's child", "sibling", "below", "other"]


@dataclass(frozen=True)
class Forest:
    """The trees of a batch as arrays over its words."""

    syntax: Syntax

    @cached_property
    def parent(self) -> Ints:
        """-1 for a root."""
        heads = self.syntax.words["head"].to_numpy()
        return np.where(heads > 0, self.syntax.word(self.syntax.sentence, heads), -1)

    @cached_property
    def depth(self) -> Ints:
        depth, above = (self.parent >= 0).astype(np.int64), self.parent.copy()
        while len(climbing := np.flatnonzero(above >= 0)):  # each round doubles the distance covered
            depth[climbing], above[climbing] = depth[climbing] + depth[above[climbing]], above[above[climbing]]
        return depth

    @cached_property
    def reach(self) -> tuple[Ints, Ints]:
        """The first and the last word of each word's subtree."""
        first, last = np.arange(len(self.syntax)), np.arange(len(self.syntax))
        order = np.argsort(-self.depth, kind="stable")
        for level in np.split(order, np.flatnonzero(np.diff(self.depth[order])) + 1)[:-1]:
            np.minimum.at(first, self.parent[level], first[level])
            np.maximum.at(last, self.parent[level], last[level])
        return first, last

    @cached_property
    def highest(self) -> Ints:
        """For each word, the highest node whose subtree begins there (row 0) or ends there (row 1), or else itself."""
        highest = np.tile(np.arange(len(self.syntax)), (2, 1))
        order = np.argsort(self.depth, kind="stable")
        for row, ends in zip(highest, self.reach, strict=True):
            words, first_seen = np.unique(ends[order], return_index=True)
            row[words] = order[first_seen]
        return highest

    @cached_property
    def name(self) -> Ints:
        """The head of the proper name that each word is part of, or else the word itself."""
        words = self.syntax.words
        is_proper = pc.equal(words["upos"], "PROPN").fill_null(False).to_numpy()
        is_part = pc.is_in(words["deprel"], pa.array(_NAME_RELATIONS)).to_numpy() & (self.parent >= 0)
        name = np.where(is_part & is_proper & is_proper[self.parent], self.parent, np.arange(len(self.syntax)))
        while (name[name] != name).any():
            name = name[name]
        return name

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Attributes of the words. An extra last row, at index -1, stands for "no such word"."""
        words = self.syntax.words
        attributes = {"Word": pc.utf8_lower(words["form"]), "POS": words["pos"], "Deprel": words["deprel"]}
        attributes["Lemma"] = pc.coalesce(words["lemma"], attributes["Word"])
        return {
            name: Column.encode(pa.concat_arrays([*column.chunks, pa.nulls(1, pa.string())]))
            for name, column in attributes.items()
        }

    @cached_property
    def marks(self) -> tuple[Ints, Ints]:
        """Before each word: the number of quotation marks, and of opening brackets minus closing ones."""
        forms = self.syntax.words["form"]
        quotes, opening, closing = (
            pc.is_in(forms, pa.array(list(marks))).to_numpy().astype(np.int64) for marks in ('"“”«»', "([{", ")]}")
        )
        return np.append(0, np.cumsum(quotes)), np.append(0, np.cumsum(opening - closing))


@dataclass(frozen=True)
class Edges:
    """Candidates for the ends of spans. Choice 2n is the first word of argument n, and choice 2n + 1 its last."""

    forest: Forest
    semantics: Semantics
    choice: Ints  # sorted; each choice's candidates go outwards from the head
    word: Ints
    by_rule: Ints  # for each choice, the word at which the rules end the span
    limit: Ints  # for each choice, the last word before the predicate, another head or the end of the sentence

    @classmethod
    def of(cls, forest: Forest, semantics: Semantics) -> "Edges":
        head, limit = semantics.argument.repeat(2), _limits(forest.syntax, semantics).ravel()
        choice = owners_of(np.abs(limit - head) + 1)
        word = head[choice] + ranks_within(choice) * _step(choice)
        by_rule = forest.syntax.word(forest.syntax.sentence[head], rule_spans(forest.syntax, semantics).ravel())
        every = cls(forest, semantics, choice, word, by_rule, limit)
        level = np.maximum(forest.depth[every.last], forest.depth[every.next]) - forest.depth[every.head]
        kept = (level <= _MAX_LEVELS_BELOW) | (word == every.head) | (word == every.by_rule[choice])
        return every.only(kept | (word == limit[choice]))

    def only(self, kept: Mask) -> "Edges":
        return replace(self, choice=self.choice[kept], word=self.word[kept])

    @cached_property
    def head(self) -> Ints:
        return self.semantics.argument[self.choice // 2]

    @cached_property
    def predicate(self) -> Ints:
        return self.semantics.predicate[self.semantics.owner[self.choice // 2]]

    @cached_property
    def last(self) -> Ints:
        return self.forest.highest[self.choice % 2, self.word]

    @cached_property
    def next(self) -> Ints:
        outside = self._beside(1)
        return np.where(outside >= 0, self.forest.highest[1 - self.choice % 2, outside], -1)

    def _beside(self, distance: int) -> Ints:
        """Return the word so far outside each candidate, or -1 beyond its sentence."""
        syntax, shift = self.forest.syntax, distance * _step(self.choice)
        token = syntax.token[self.word] + shift
        return np.where((token > 0) & (token <= syntax.lengths[syntax.sentence[self.word]]), self.word + shift, -1)

    def _kin(self, node: Ints, of: Ints) -> Column:
        parent, (first, last) = np.append(self.forest.parent, -1), self.forest.reach
        tests = [
            node == of,
            parent[node] == of,
            parent[parent[node]] == of,
            (node == parent[of]) & (node >= 0),
            parent[node] == self.predicate,
            (parent[node] == parent[of]) & (node >= 0),
            (first[of] <= node) & (node <= last[of]),
        ]
        return _named(np.select(tests, range(len(tests)), len(tests)), _KINS)

    def _limit(self) -> Column:
        outside = self._beside(1)
        tests = [self.word != self.limit[self.choice], outside < 0, outside == self.predicate]
        return _named(np.select(tests, range(3), 3), ["none", "sentence", "predicate", "argument"])

    def _neighbour(self) -> Column:
        """What stands at the limit: the end of the sentence, the predicate, or another argument, by its label."""
        syntax, step, labels = self.forest.syntax, _step(self.choice), Column.encode(pa.array(self.semantics.label))
        limit, other = self.limit[self.choice], (self.choice // 2 + step).clip(0, len(labels.codes) - 1)
        token = syntax.token[limit] + step
        tests = [(token < 1) | (token > syntax.lengths[syntax.sentence[limit]]), limit + step == self.predicate]
        codes = np.select(tests, range(2), 2 + labels.codes[other])
        return _named(codes, ["sentence", "predicate", *labels.values.to_pylist()])

    def _marks(self) -> Column:
        """Whether a quotation mark or bracket between the head and the candidate lacks its partner."""
        first, end = np.minimum(self.word, self.head), np.maximum(self.word, self.head) + 1
        quotes, brackets = (counts[end] - counts[first] for counts in self.forest.marks)
        return _named(np.select([brackets != 0, quotes % 2 == 1], range(2), 2), ["bracket", "quote", "paired"])

    def source(self) -> Source:
        forest, outside = self.forest, self._beside(1)
        nodes = {"In": self.word, "Out": outside, "Beyond": self._beside(2), "Last": self.last, "Next": self.next}
        nodes |= {"Head": self.head, "Pred": self.predicate}
        nodes["Inner"] = np.where(self.word == self.head, -1, self.word - _step(self.choice))
        gap = np.searchsorted(_LENGTHS, np.abs(self.word - self.limit[self.choice]), side="right")
        beyond_rule = np.sign((self.word - self.by_rule[self.choice]) * _step(self.choice))
        splits_name = (outside >= 0) & (forest.name[self.word] == forest.name[outside])
        length = np.searchsorted(_LENGTHS, np.abs(self.word - self.head), side="right")
        computed: dict[str, Callable[[], Column]] = {
            "Side": lambda: _named(self.choice % 2, ["first", "last"]),
            "Rule": lambda: _named(beyond_rule + 1, ["shorter", "same", "longer"]),
            "Length": lambda: _named(length, [f"{each + 1}+" for each in [0, *_LENGTHS]]),
            "Label": lambda: Column.encode(pa.array(self.semantics.label, pa.string())).take(self.choice // 2),
            "InName": lambda: _named(splits_name.astype(np.int64), ["false", "true"]),
            "Gap": lambda: _named(gap, [f"{each}+" for each in [0, *_LENGTHS]]),
            "Neighbour": self._neighbour,
            "Limit": self._limit,
            "Marks": self._marks,
            "LastKin": lambda: self._kin(self.last, self.head),
            "NextKin": lambda: self._kin(self.next, self.head),
            "HeadKin": lambda: self._kin(self.head, self.predicate),
        }

        def column(name: str) -> Column:
            if name in computed:
                return computed[name]()
            node = max((each for each in nodes if name.startswith(each)), key=len)
            return forest.columns[name.removeprefix(node)].take(nodes[node])

        return Source(len(self.word), cache(column))


def _step(choice: Ints) -> Ints:
    return 2 * (choice % 2) - 1


def _named(codes: Ints, names: list[str]) -> Column:
    return Column.encode(pa.array(names)).take(codes)


def _limits(syntax: Syntax, semantics: Semantics) -> Ints:
    """Return the first and the last word that each argument's span may cover."""
    head, owner = semantics.argument, semantics.owner
    predicate, sentence = semantics.predicate[owner], syntax.sentence[head]
    first, last = syntax.starts[sentence], syntax.starts[sentence + 1] - 1
    followed = np.flatnonzero(owner[:-1] == owner[1:])
    first[followed + 1], last[followed] = head[followed] + 1, head[followed + 1] - 1
    first = np.where(predicate <= head, np.maximum(first, np.minimum(predicate + 1, head)), first)
    last = np.where(predicate >= head, np.minimum(last, np.maximum(predicate - 1, head)), last)
    is_predicate = predicate == head
    return np.column_stack([np.where(is_predicate, head, first), np.where(is_predicate, head, last)])
