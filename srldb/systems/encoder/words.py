"""The first step of labelling a sentence: its word vectors, tags, lemmas, tree, predicates and senses."""

from typing import Any, NamedTuple

import numpy as np

from ..._util.arrays import Floats, Ints, log_softmax
from .distances import buckets, distances_from
from .graphs import Graphs
from .subwords import Subwords
from .trees import SoftTree, best_tree
from .vocabulary import TAG_COLUMNS, Vocabulary, without_subtype

Columns = dict[str, list[Any]]  # the columns of WORD_SCHEMA, for one sentence


class Sense(NamedTuple):
    name: str
    probability: float
    seen: int  # how often training had its lemma


class Encoded(NamedTuple):
    states: Floats  # a vector per word
    tree: SoftTree
    columns: Columns  # the input's, completed with the model's own
    predicates: Ints  # counted from 0
    certainty: Floats  # the probability that each is a predicate, which is 1 if it was given
    senses: list[Sense]

    def part(self, words: slice) -> "Encoded":
        """Return a copy whose vectors and tree cover only these words."""
        return self._replace(states=self.states[words], tree=SoftTree(self.tree.arcs[words, words], self.tree.is_given))


def encode(
    subwords: Subwords, graphs: Graphs, vocabulary: Vocabulary, given: Columns, predicates: Ints | None
) -> Encoded:
    """Encode one sentence by itself, so that its result cannot depend on the other sentences of a batch."""
    forms, windows = given["form"], subwords.windows(given["form"])
    outputs = graphs.run(
        "words",
        subwords=windows.subwords,
        shapes=windows.shapes,
        first=windows.first[None],
        last=windows.last[None],
        distances=distances_from(np.arange(len(forms)), len(forms)),
    )
    states, is_predicate, arcs, scripts, *tag_scores = (each[0] for each in outputs)
    if predicates is None:
        predicates = np.flatnonzero(is_predicate > 0)
        certainty = 1 / (1 + np.exp(-is_predicate[predicates]))
    else:
        certainty = np.ones(len(predicates), np.float32)

    tags = {
        name: [vocabulary.tags[name][at] for at in scores.argmax(axis=1)]
        for name, scores in zip(TAG_COLUMNS, tag_scores, strict=True)
    }
    columns = given | ({} if any(given["pos"]) else {name: tags[name] for name in tags if not any(given[name])})
    lemmas = given["lemma"]
    if not (vocabulary.has_lemmas and all(lemmas)):
        own = list(map(vocabulary.lemmatizer.lemma, forms, tags["pos"], scripts))
        for at in predicates:
            own[at] = vocabulary.lemmatizer.lemma(forms[at], tags["pos"][at], scripts[at], vocabulary.senses)
        lemmas = [a or b for a, b in zip(lemmas, own, strict=True)] if vocabulary.has_lemmas else own
    if vocabulary.has_lemmas and not any(given["lemma"]):
        columns["lemma"] = lemmas

    if not vocabulary.deprels:
        tree = SoftTree.absent(len(forms))
    elif given["head"][0] is not None and vocabulary.relations.issuperset(map(without_subtype, given["deprel"])):
        tree = SoftTree.of(given["head"], is_given=True)
    else:
        heads = best_tree(arcs)
        tree = SoftTree.of(heads, is_given=False)
        if given["head"][0] is None:
            columns |= _parsed(graphs, vocabulary, states, heads)
    senses = _senses(graphs, vocabulary, states[predicates], [lemmas[at] for at in predicates], forms)
    return Encoded(states, tree, columns, predicates, certainty, senses)


def relation_inputs(heads: Ints) -> tuple[Ints, Ints]:
    """Return the index of each word's head, with a root as its own head, and the bucket of the distance to it."""
    words = np.arange(len(heads))
    indices = np.where(heads > 0, heads - 1, words)
    return indices, buckets(indices - words)


def _parsed(graphs: Graphs, vocabulary: Vocabulary, states: Floats, heads: Ints) -> Columns:
    indices, distances = relation_inputs(heads)
    (scores,) = graphs.run("relations", states=states, heads=indices, distances=distances)
    return {"head": heads.tolist(), "deprel": [vocabulary.deprels[at] for at in scores.argmax(axis=1)]}


def _senses(graphs: Graphs, vocabulary: Vocabulary, states: Floats, lemmas: list[str], forms: list[str]) -> list[Sense]:
    inventory, words = vocabulary.senses, {form.lower() for form in forms}
    candidates = [inventory.candidates(lemma, words) for lemma in lemmas]
    probabilities = np.ones((len(lemmas), 1))
    if any(len(each) > 1 for each in candidates):
        ids, priors = inventory.table(candidates)
        probabilities = np.exp(
            log_softmax(graphs.run("senses", states=states, candidates=ids)[0] + priors.astype(float))
        )
    return [
        Sense([*counts][row.argmax()], float(row.max()), sum(counts.values()))
        if counts
        else Sense(inventory.guesser.sense_of(lemma), 0.5, 0)
        for lemma, counts, row in zip(lemmas, candidates, probabilities, strict=True)
    ]
