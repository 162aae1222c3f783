"""Finding an argument's head from its span and a tree. spans.py goes the other way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from .sentence import Layer, LayerName, Predicate, Sentence
from .spans import NEVER_AT_EDGE, Tree, relation_of


def head_of(span: tuple[int, int], layer: Layer) -> int:
    """Return the token that heads a span, or its first token if the layer has no tree.

    A span that is not a subtree has several tokens whose heads lie outside it. Of those, this is the one that
    dominates most of the span. Punctuation and conjunctions are chosen last.
    """
    first, last = span
    if first == last or not layer.has_tree:
        return first
    top_of: dict[int, int] = {}
    for start in range(first, last + 1):
        path = [start]
        while path[-1] not in top_of and first <= (parent := layer.head[path[-1] - 1] or 0) <= last:
            path.append(parent)
        top_of |= dict.fromkeys(path, top_of.get(path[-1], path[-1]))
    sizes = Counter(top_of.values())
    return max(sizes, key=lambda top: (relation_of(layer.deprel[top - 1]) not in NEVER_AT_EDGE, sizes[top], -top))


def headed(predicates: Sequence[Predicate], layer: Layer) -> list[Predicate]:
    """Return the predicates with each argument that has a span placed on that span's head."""
    return [
        each._replace(arguments=[a._replace(head=head_of(a.span, layer)) if a.span else a for a in each.arguments])
        for each in predicates
    ]


def with_heads_of(sentence: Sentence, layer: LayerName) -> Sentence:
    """Return the sentence with each label moved to the head of its phrase in this layer's tree.

    The phrase is the argument's span. If it has none, it is the span that the rules give on the gold tree.
    """
    tree, target, predicates = Tree.of(sentence, "gold"), sentence.layer(layer), []
    for predicate in sentence.predicates:
        by_rule = {} if all(each.span for each in predicate.arguments) else tree.spans(predicate)
        moved = [each._replace(head=head_of(each.span or by_rule[each.head], target)) for each in predicate.arguments]
        predicates.append(predicate._replace(arguments=moved))
    return replace(sentence, predicates=predicates)
