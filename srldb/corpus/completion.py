"""Filling in the lemmas, tags and trees that sentences lack, from a system's own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from .columns import Syntax
from .sentence import LayerName, Sentence


def completed(sentences: Sequence[Sentence], layer: LayerName, syntax: Syntax) -> Iterator[Sentence]:
    """`syntax` is this layer of the sentences, in which a system has filled the columns that were empty."""
    columns = syntax.words.to_pydict()
    for sentence, (start, end) in zip(sentences, pairwise(syntax.starts.tolist()), strict=True):
        given, own = sentence.layer(layer), {name: column[start:end] for name, column in columns.items()}
        filled = given._replace(lemma=own["lemma"], head=own["head"], deprel=own["deprel"])
        if not any(given.pos):
            # `pos` is the XPOS, or the UPOS again if the system learnt no other.
            xpos = given.xpos if own["pos"] == own["upos"] else own["pos"]
            filled = filled._replace(upos=own["upos"], xpos=xpos, feats=own["feats"])
        yield replace(sentence, gold=filled) if layer == "gold" else replace(sentence, predicted=filled)
