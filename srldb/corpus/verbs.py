"""Which words count as verbs."""

from .sentence import LayerName, Sentence


def is_verb(upos: str | None, pos: str | None) -> bool:
    """Return whether a word is a verb or an auxiliary, by its UPOS if it has one.

    In most other tag sets, the tags of verbs begin with V. MD is the Penn Treebank's tag for modal verbs.
    """
    if upos is not None:
        return upos in ("VERB", "AUX")
    return pos is not None and (pos.startswith(("V", "v")) or pos in ("MD", "AUX"))


def verbs_in(sentence: Sentence, layer: LayerName | None = None) -> list[int]:
    """Return the positions, counted from 1, of the words that are tagged as verbs or auxiliaries."""
    tags = sentence.layer(layer or sentence.default_layer)
    return [token for token, both in enumerate(zip(tags.upos, tags.pos, strict=True), 1) if is_verb(*both)]
