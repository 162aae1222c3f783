"""Collecting the labels, tags, lemmas and senses of a training corpus."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

import pyarrow.compute as pc

from ....corpus.columns import Semantics, Syntax
from ....corpus.lexicon import Lexicon
from ...dev_set import marks_heads
from ...particles import required_particles
from ...span_decoding import labels_that_share_spans
from ...unseen_lemmas import SenseGuesser
from ..lemmas import Lemmatizer, Script
from ..options import is_english
from ..senses import SenseInventory
from ..vocabulary import TAG_COLUMNS, Vocabulary
from . import irregular_verbs

T = TypeVar("T")

_MAX_SCRIPTS, _MAX_TAGS = 500, 500  # the commonest are kept; rarer lemmas are in the dictionary

_EMPTY = Vocabulary(
    [],
    {name: [] for name in TAG_COLUMNS},
    [],
    Lemmatizer([], {}),
    SenseInventory([], {}, SenseGuesser("", [], {}, {}), {}),
    has_lemmas=False,
    has_heads=False,
    has_spans=False,
    shared_labels=[],
)


def has_lemmas(syntax: Syntax) -> bool:
    return bool(syntax.words["lemma"].null_count < len(syntax))


def lemmas_of(syntax: Syntax, gold: Semantics) -> list[str | None]:
    """Return each word's lemma. A predicate without one gets the stem of its sense, such as tear for tear_down.05."""
    lemmas: list[str | None] = syntax.words["lemma"].to_pylist()
    for word, sense in zip(gold.predicate, gold.sense, strict=True):
        lemmas[word] = lemmas[word] or (sense.rpartition(".")[0] or sense).partition("_")[0] or sense
    return lemmas


def collect(
    syntax: Syntax, gold: Semantics, lexicon: Lexicon | None, parent: Vocabulary | None, language: str | None
) -> Vocabulary:
    """Return the corpus's vocabulary. That of `parent` comes first, so that its weights keep their rows."""
    parent, lemmas = parent or _EMPTY, lemmas_of(syntax, gold)
    deprels = pc.unique(syntax.words["deprel"].fill_null("_")).to_pylist() if syntax.has_trees else []
    return Vocabulary(
        _extended(parent.labels, gold.label),
        {name: _extended(parent.tags[name], syntax.words[name].to_pylist(), _MAX_TAGS) for name in TAG_COLUMNS},
        _extended(parent.deprels, deprels),
        _lemmatizer(syntax, lemmas, parent.lemmatizer, language),
        _senses(syntax, gold, lemmas, lexicon, parent.senses),
        parent.has_lemmas or has_lemmas(syntax),
        marks_heads(syntax, gold),
        parent.has_spans or (gold.span is not None and bool(gold.span.any())),
        _extended(parent.shared_labels, labels_that_share_spans(gold)),
    )


def _extended(known: list[T], values: Iterable[T], limit: int | None = None) -> list[T]:
    return list(dict.fromkeys([*known, *(value for value, _ in Counter(values).most_common(limit))]))


def _lemmatizer(syntax: Syntax, lemmas: list[str | None], parent: Lemmatizer, language: str | None) -> Lemmatizer:
    words = Counter(zip(syntax.words["pos"].to_pylist(), syntax.words["form"].to_pylist(), lemmas, strict=True))
    known = {pos: {form: [*each] for form, each in forms.items()} for pos, forms in parent.known.items()}
    scripts = []
    for (pos, form, lemma), _ in words.most_common():
        if lemma:
            scripts.append(Script.between(form, lemma))
            if lemma not in (listed := known.setdefault(pos or "", {}).setdefault(form, [])):
                listed.append(lemma)
    for tag in known.keys() & irregular_verbs.TAGS if is_english(language) else ():
        known[tag] = {form: [lemma] for form, lemma in irregular_verbs.LEMMAS.items()} | known[tag]
    return Lemmatizer(_extended(parent.scripts, scripts, _MAX_SCRIPTS), known)


def _senses(
    syntax: Syntax, gold: Semantics, lemmas: list[str | None], lexicon: Lexicon | None, parent: SenseInventory
) -> SenseInventory:
    pairs = Counter({(lemma, sense): n for lemma, each in parent.counts.items() for sense, n in each.items()})
    pairs.update((lemmas[word] or "", sense) for word, sense in zip(gold.predicate, gold.sense, strict=True))
    counts: dict[str, dict[str, int]] = {}
    for (lemma, sense), count in pairs.most_common():
        counts.setdefault(lemma, {})[sense] = count
    guesser = SenseGuesser.learn(pairs, lexicon)
    if not lexicon:
        guesser.listed.update(parent.guesser.listed)
    particles = required_particles(syntax, gold) | parent.particles
    return SenseInventory(_extended(parent.names, gold.sense), counts, guesser, particles)
