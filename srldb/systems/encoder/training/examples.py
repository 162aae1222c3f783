"""A training corpus as the network's targets, and its division into batches."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...._util.arrays import Ints, Mask
from ....corpus.columns import Semantics, Syntax
from ..lemmas import Script
from ..subwords import Subwords
from ..vocabulary import TAG_COLUMNS, Vocabulary
from .vocabulary import lemmas_of

BATCH_SUBWORDS = 400  # including padding
# A small corpus gets smaller batches, so that an epoch still has enough steps to learn from.
_MIN_SUBWORDS, _MIN_STEPS = 100, 50
IGNORED = -100  # the target of a word that teaches nothing; it is torch's default


class Examples:
    """The targets take a few numbers per word. The larger inputs are made for one batch at a time."""

    def __init__(
        self,
        syntax: Syntax,
        gold: Semantics,
        is_predicate: Mask,
        vocabulary: Vocabulary,
        subwords: Subwords,
        *,
        is_small: bool,
    ) -> None:
        self.syntax, self.gold, self.vocabulary, self.subwords = syntax, gold, vocabulary, subwords
        self.is_predicate, self.is_small = is_predicate, is_small
        forms, lemmas = syntax.words["form"].to_pylist(), lemmas_of(syntax, gold)
        self.sizes = 2 + np.bincount(syntax.sentence, [len(subwords.of_word(form)) for form in forms]).astype(int)
        self.predicate_lemmas = np.array([lemmas[word] for word in gold.predicate], object)
        self.labels = 1 + _ids(vocabulary.labels, gold.label)
        scripts = (lemma and Script.between(form, lemma) for form, lemma in zip(forms, lemmas, strict=True))
        self.scripts = _ids(vocabulary.lemmatizer.scripts, scripts)
        self.tags = [_ids(vocabulary.tags[name], syntax.words[name].to_pylist()) for name in TAG_COLUMNS]
        for name, ids in zip(TAG_COLUMNS, self.tags, strict=True):
            if syntax.words[name].null_count == len(syntax):
                ids[:] = IGNORED
        self.deprels = _ids(vocabulary.deprels, syntax.words["deprel"].fill_null("_").to_pylist())

    def batches(self, random: np.random.Generator) -> list[Ints]:
        """Return one epoch's batches of sentences of like length, in random order. Their number is always the same."""
        order = np.lexsort([random.random(len(self.sizes)), self.sizes])
        batches, start, limit = [], 0, np.clip(self.sizes.sum() // _MIN_STEPS, _MIN_SUBWORDS, BATCH_SUBWORDS)
        for end, size in enumerate(self.sizes[order].tolist()):
            if end > start and (end + 1 - start) * size > limit:
                batches.append(order[start:end])
                start = end
        batches.append(order[start:])
        return [batches[at] for at in random.permutation(len(batches))]


def _ids(known: Sequence[object], values: Iterable[object]) -> Ints:
    index = {value: number for number, value in enumerate(known)}
    return np.fromiter((index.get(value, IGNORED) for value in values), np.int32)
