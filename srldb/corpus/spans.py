"""Deriving an argument's phrase from its head and the tree. docs/reference/phrases.md gives the rules with examples.

The rules use the relation names of the common annotation schemes, never the words of a particular language.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from .sentence import Argument, Cells, LayerName, Predicate, Sentence
from .surface import Surface

_PUNCTUATION = frozenset(["punct", "p", "punc", "f"])
NEVER_AT_EDGE = _PUNCTUATION | {"cc"}  # a phrase never begins or ends with these
_COPULAS = frozenset(["cop", "aux", "auxpass"])
# Relations whose dependents belong to the clause that a word heads, rather than to the word's phrase.
_CLAUSAL = _COPULAS | {"nsubj", "nsubjpass", "csubj", "csubjpass", "expl", "mark", "advcl", "parataxis", "discourse"}
# Relations that attach a predicate to its support verb (`look` in `take a look`). The verb's span is one word.
_COMPLEMENTS = frozenset(["obj", "dobj", "xcomp", "vc", "nsubjpass"])
# A word attached by one of these relations stands for its head's whole phrase. It is part of a name or a fixed
# expression, or the complement of a preposition or copula that heads the phrase, as in spaCy's English trees.
_STANDS_FOR_HEAD = frozenset(["flat", "fixed", "name", "mwe", "pobj", "pcomp", "attr", "acomp"])
_PAIRS = {"(": ")", "[": "]", "{": "}", "“": "”", "«": "»", "（": "）", "「": "」", "《": "》", '"': '"'}


def with_phrases(sentence: Sentence, layer: LayerName | None = None) -> Sentence:
    """Return the sentence with a span, a text and offsets for each argument. Existing spans are kept."""
    if all(argument.text is not None for each in sentence.predicates for argument in each.arguments):
        return sentence
    return replace(sentence, predicates=phrased(sentence, sentence.predicates, layer or sentence.default_layer))


def phrased(sentence: Sentence, predicates: Sequence[Predicate], layer: LayerName) -> list[Predicate]:
    if not any(each.arguments for each in predicates):
        return list(predicates)
    tree, surface, result = Tree.of(sentence, layer), Surface.of(sentence), []
    for predicate in predicates:
        spans = {} if all(each.span for each in predicate.arguments) else tree.spans(predicate)
        arguments = []
        for each in predicate.arguments:
            span = each.span or spans[each.head]
            arguments.append(Argument(*each[:3], span, *surface.phrase(*span), each.description))
        result.append(Predicate(predicate.token, predicate.sense, arguments, predicate.probability))
    return result


@lru_cache(maxsize=1024)
def relation_of(deprel: str | None) -> str:
    return (deprel or "").partition(":")[0].lower()


class Tree:
    """A dependency tree from which argument spans are computed. Its lists are indexed by token, with the root at 0."""

    def __init__(self, forms: Sequence[str], heads: Sequence[int | None], deprels: Cells, upos: Cells) -> None:
        self._forms = ["", *forms]
        self._heads = [0, *(head or 0 for head in heads)]
        self._relations = ["", *map(relation_of, deprels)]
        self._upos = [None, *upos]
        self._children: list[list[int]] = [[] for _ in self._heads]
        for token in range(1, len(self._heads)):
            self._children[self._heads[token]].append(token)

    @classmethod
    def of(cls, sentence: Sentence, layer: LayerName) -> "Tree":
        columns = sentence.layer(layer)
        return cls(sentence.forms, columns.head, columns.deprel, columns.upos)

    def spans(self, predicate: Predicate) -> dict[int, tuple[int, int]]:
        """Map each argument's head to the first and last token of its span. The spans never overlap."""
        return self.spans_of(predicate.token, [argument.head for argument in predicate.arguments])

    def spans_of(self, predicate: int, heads: Iterable[int]) -> dict[int, tuple[int, int]]:
        """Like `spans`, given the tokens of a predicate and of its arguments' heads."""
        token = predicate
        below = {token: token}  # for each ancestor of the predicate, the next word on the way down to it
        while self._heads[token]:
            below[self._heads[token]], token = token, self._heads[token]
        taken = {predicate, *heads}
        tops = {}
        for head in sorted(taken):
            climbs = head not in below and self._relations[head] in _STANDS_FOR_HEAD
            tops[head] = self._top(head, taken, below) if climbs else head
        spans = {}
        for head, top in tops.items():
            is_support = head in below and self._relations[below[head]] in _COMPLEMENTS
            if head == predicate or is_support or not self._children[top]:
                spans[head] = head, head
            else:
                members = self._members(top, taken - {head}, below.get(head), predicate)
                spans[head] = self._contiguous_span(head, members, taken)
        return spans

    def _top(self, head: int, taken: set[int], ancestors: dict[int, int]) -> int:
        """Return the word whose phrase this head stands for, and add it to `taken` so no other argument uses it."""
        top, blocked = head, taken | ancestors.keys() | {0}
        while (parent := self._heads[top]) not in blocked and (
            self._relations[top] in _STANDS_FOR_HEAD
            or (top != head and self._relations[top] == "prep" and self._upos[parent] in ("ADP", "AUX"))
        ):
            top = parent
        if top != head:
            taken.add(top)
        return top

    def _members(self, top: int, others: set[int], branch: int | None, predicate: int) -> set[int]:
        """Return the subtree of `top`, without the other arguments and the branch that contains the predicate."""
        waiting = self._children[top]
        if branch is not None:
            is_copula = branch == predicate and self._relations[branch] in _COPULAS
            waiting = [child for child in waiting if child != branch and self._belongs_to_phrase(child, is_copula)]
        members, waiting = {top}, [*waiting]
        while waiting:
            token = waiting.pop()
            if token not in others:
                members.add(token)
                waiting += self._children[token]
        return members

    def _belongs_to_phrase(self, child: int, is_copula: bool) -> bool:
        """Return whether `child` is part of its head's phrase, where the head is an ancestor of the predicate."""
        relation = self._relations[child]
        if relation == "case":  # in the house that Jack built; but: he is in the house
            return is_copula
        if relation == "conj":
            return self._upos[child] != "VERB" and _CLAUSAL.isdisjoint(
                self._relations[each] for each in self._children[child]
            )
        return relation not in _CLAUSAL

    def _contiguous_span(self, head: int, members: set[int], taken: set[int]) -> tuple[int, int]:
        """Return the contiguous span of members around the head. Punctuation, wherever attached, does not end it."""
        edges = []
        for step in (-1, 1):
            edge, token = head, head + step
            while 0 < token < len(self._heads) and (
                token in members or (self._relations[token] in _PUNCTUATION and token not in taken)
            ):
                edge = edge if self._relations[token] in NEVER_AT_EDGE else token
                token += step
            edges.append(edge)
        first, last = edges
        is_trimmed = first < last and (first - 1 in members or last + 1 in members)
        return self._with_paired_marks(first, last, members) if is_trimmed else (first, last)

    def _with_paired_marks(self, first: int, last: int, members: set[int]) -> tuple[int, int]:
        """Extend the span to include a trimmed bracket or quote whose partner is inside it."""
        forms = self._forms
        for opening, closing in _PAIRS.items():
            before = first - 1 in members and forms[first - 1] == opening
            after = last + 1 in members and forms[last + 1] == closing
            if before or after:
                inside = forms[first : last + 1]
                unclosed = inside.count(opening) - inside.count(closing) * (opening != closing)
                odd = opening == closing and unclosed % 2
                if after and (odd or (opening != closing and unclosed > 0)):
                    last += 1
                elif before and (odd or unclosed < 0):
                    first -= 1
        return first, last
