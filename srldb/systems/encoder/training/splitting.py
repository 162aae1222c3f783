"""Learning how a corpus splits text into words and sentences."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ....corpus.sentence import Sentence
from ....corpus.surface import Surface
from ....text.boundaries import BoundaryRules, is_word
from ....text.splitter import Splitter
from ....text.unspaced import HASH_BITS, SCRIPTS, Segmenter, compiled, gap_features, letter_of
from ....text.words import PIECE, WordRules, joints, lowered, plain
from ...linear.training.liblinear import Matrix, fit

MAX_SENTENCES = 20_000  # a larger corpus is sampled, to bound the memory
MAX_ENTRIES = 5_000  # in each table, to bound the model's size

# Defaults for what a corpus is too small to show. Capitals keep an abbreviation apart from an ordinary word.
_STOPS = ".!?…。！？｡؟۔।॥։።။។"
_NEVER_LAST = "mr mrs Ms dr prof Gen Gov Sen Rep Rev Capt Col Lt Sgt Hon Messrs Mme Mlle Sra Hr Mt e.g i.e vs cf"
_MAYBE_LAST = (
    "etc inc ltd corp Co Bros jr sr st ave blvd rd dept approx Univ Assn Fig Vol ms ft oz lb lbs tbsp tsp "
    "bzw usw vgl jan feb Mar apr Jun jul aug sep Sept oct nov dec Mon Tue Tues Thu Thur Thurs Fri"
)
_SEPARATING = ["a,a", "a,0", "0,a", "a:a", "a:0", "0:a", "a/a", "a/0", "0/a"]
# A corpus that has the word n't is English, split as in the Penn Treebank.
_ENGLISH_CLITICS = ["n't", "'s", "'m", "'d", "'re", "'ve", "'ll"]
_ENGLISH_OPENERS = ["the", "he", "she", "it", "we", "they", "you", "this", "there", "then", "but"]

_CLITIC = re.compile(r"n't|['-][^\W\d]{1,5}(?:-[^\W\d]{1,5})?")
_ELISION = re.compile(r"[^\W\d]+'")


class Example(NamedTuple):
    tokens: list[str]  # as they are written, so a multiword token is one
    text: str
    multiwords: list[tuple[str, tuple[str, ...]]]


def learn_splitter(sentences: Iterable[Sentence]) -> Splitter:
    examples = _sample(sentences)
    counts = Counter(token.lower() for each in examples for token in each.tokens)
    return Splitter(_word_rules(examples, counts), _boundary_rules(examples, counts), _multiwords(examples, counts))


def _sample(sentences: Iterable[Sentence]) -> list[Example]:
    """Sample evenly from the whole corpus, whose languages or genres may come one after another."""
    examples, generator = list[Example](), random.Random(0)
    for seen, sentence in enumerate(sentences):
        if seen < MAX_SENTENCES:
            examples.append(_example(sentence))
        elif (slot := generator.randrange(seen + 1)) < MAX_SENTENCES:
            examples[slot] = _example(sentence)
    return [each for each in examples if each.tokens]


def _example(sentence: Sentence) -> Example:
    surface, words_at = Surface.of(sentence), defaultdict(list)
    for at, (start, end) in enumerate(surface.bounds):
        if start < end:
            words_at[start, end].append(at)
    range_misc = {node.after: node.cells[9] for node in sentence.nodes if "-" in node.cells[0]}
    tokens = [plain("".join(surface.text[start:end].split())) for start, end in words_at]
    spaced = [
        not surface.text[end : end + 1].strip()
        and "SpaceAfter=No" not in f"{sentence.misc[words[-1]]} {range_misc.get(words[0])}"
        for (_, end), words in words_at.items()
    ]
    if all(spaced):  # the spacing is not recorded, so assume that these marks were written inside compounds
        spaced = [left not in "-/" and right not in "-/" for left, right in pairwise([*tokens, " "])]
    multiwords = [
        (token.lower(), tuple(plain(sentence.forms[at]).lower() for at in words))
        for token, words in zip(tokens, words_at.values(), strict=True)
        if len(words) > 1
    ]
    text = "".join(token + " " * space for token, space in zip(tokens, spaced, strict=True))
    return Example(tokens, text, multiwords)


def _multiwords(examples: Sequence[Example], counts: Counter[str]) -> dict[str, list[str]]:
    readings = Counter(reading for each in examples for reading in each.multiwords)
    return {
        token: list(words)
        for (token, words), count in readings.most_common(MAX_ENTRIES)
        if 2 * count > counts[token] and tuple(" ".join(words).split()) == words
    }


def _pieces(texts: Iterable[tuple[str, Sequence[str]]], kind: str) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Given texts with their tokens, yield each compound or run, with the offsets at which the corpus cuts it."""
    for text, tokens in texts:
        ends, offset = set(accumulate(map(len, tokens))), 0  # these offsets leave out the spaces
        for chunk in text.split():
            for piece in compiled(PIECE).finditer(chunk):
                if piece.lastgroup == kind:
                    start = offset + piece.start()
                    yield lowered(piece[0]), tuple(at for at in range(1, len(piece[0])) if start + at in ends)
            offset += len(chunk)


def _word_rules(examples: Sequence[Example], counts: Counter[str]) -> WordRules:
    repeated = [token for token, count in counts.most_common() if count > 1]
    english = "n't" in counts
    clitics = {*[each for each in repeated if _CLITIC.fullmatch(each)][:50], *(_ENGLISH_CLITICS if english else [])}
    compounds = Counter(_pieces(((each.text, each.tokens) for each in examples), "compound"))
    rules = WordRules(
        elisions=[each for each in repeated if _ELISION.fullmatch(each)][:100],
        clitics=sorted(clitics, key=lambda each: (-len(each), each)),
        separates=_separates(compounds),
        exceptions={"cannot": [3]} if english and "cannot" not in counts else {},
        segmenter=_segmenter(examples),
    )
    totals = Counter(word for word, _ in compounds.elements())
    exceptions = [
        (word, list(cuts))
        for (word, cuts), count in compounds.most_common()
        if count > max(2, totals[word] / 2) and _may_be_exception(word, cuts, rules)
    ]
    return replace(rules, exceptions=rules.exceptions | dict(exceptions[:MAX_ENTRIES]))


def _may_be_exception(word: str, cuts: Sequence[int], rules: WordRules) -> bool:
    # Odd cuts at digits and apostrophes are mostly slips. So is a final s that is cut off: "lets" is also a verb.
    lost_apostrophe = word.endswith("s") and len(word) - 1 in cuts
    return word.replace("-", "").isalpha() and not lost_apostrophe and set(cuts) != set(rules.compound_cuts(word))


def _separates(compounds: Iterable[tuple[str, tuple[int, ...]]]) -> dict[str, bool]:
    """Let each distinct compound vote on whether its marks are words. A part is listed if it differs from its shape."""
    by_shape, by_part = Counter[str](), Counter[tuple[str, str]]()
    for word, cuts in compounds:
        for at, part, shape in joints(word):
            vote = (at in cuts) + (at + 1 in cuts) - 1  # 0 for a clitic, which is cut on one side
            by_shape[shape] += vote
            by_part[part, shape] += vote
    shapes = dict.fromkeys(_SEPARATING, True) | {key: votes > 0 for key, votes in by_shape.items() if abs(votes) > 1}
    parts = [
        (part, votes > 0)
        for (part, shape), votes in by_part.items()
        if abs(votes) > 1 and shape == "a-a" and (votes > 0) != shapes.get(shape, False)
    ]
    return shapes | dict(parts[:MAX_ENTRIES])


def _segmenter(examples: Sequence[Example]) -> Segmenter:
    # The spaces are left out because some corpora put them between all words, even in `# text`.
    texts = [("".join(each.tokens), each.tokens) for each in examples if not each.text.isascii()]
    everything = "".join(text for text, _ in texts)
    enough = min(1_000, sum(len(each.text) for each in examples) / 100)  # a few quoted words teach nothing
    scripts = [each for each in SCRIPTS if compiled(letter_of(each)).subn("", everything)[1] > enough]
    runs = [(run, cuts) for run, cuts in _pieces(texts if scripts else [], "run") if len(run) > 1]
    labels = np.array([at in cuts for run, cuts in runs for at in range(1, len(run))], np.int32)
    if len(np.unique(labels)) < 2:
        return Segmenter([], np.zeros(0, np.float32))
    features = np.concatenate([gap_features(run).astype(np.int32) for run, _ in runs])
    rows = np.arange(0, features.size + 1, features.shape[1])
    matrix = sparse.csr_matrix((np.ones(features.size, bool), features.ravel(), rows), (len(labels), 2**HASH_BITS))
    matrix.sum_duplicates()
    _, weights = fit(Matrix.of(matrix), labels, "logistic", cost=3.0, seed=0)
    return Segmenter(scripts, weights[:, 1].toarray().ravel())


def _boundary_rules(examples: Sequence[Example], counts: Counter[str]) -> BoundaryRules:
    last = Counter(each.tokens[-1] for each in examples)
    stops = [
        mark
        for mark, count in last.items()
        if len(mark) == 1 and not is_word(mark) and mark not in _STOPS and count >= max(10, 0.9 * counts[mark])
    ]
    shortened = Counter(word for each in examples for word in _shortened(each.tokens))
    learnt = [
        word
        for word, count in shortened.most_common()
        if word.isalpha() and len(word) > 1 and count > max(1, (counts[word.lower()] + counts[f"{word.lower()}."]) / 2)
    ]
    abbreviations = dict.fromkeys(learnt[:MAX_ENTRIES] + _MAYBE_LAST.split(), True)
    for word in _NEVER_LAST.split():
        abbreviations[word] = abbreviations[word.capitalize()] = False
    final_numbers = sum(each.tokens[-1] == "." and _is_small_number("".join(each.tokens[-2:-1])) for each in examples)
    ordinals = sum(count for word, count in shortened.items() if _is_small_number(word)) > final_numbers / 2
    openers = {*_openers(examples), *(_ENGLISH_OPENERS if "n't" in counts else [])}
    return BoundaryRules(_STOPS + "".join(stops), abbreviations, sorted(openers), ordinals)


def _is_small_number(word: str) -> bool:
    return word.isdigit() and len(word) <= 2


def _shortened(tokens: Sequence[str]) -> Iterator[str]:
    """Yield the words that have a full stop inside a sentence, whether or not the corpus makes it a token."""
    for at, token in enumerate(tokens[:-1]):
        if at == 0 and token[0].isdigit():  # the number of an item in a list
            continue
        if token.endswith("."):
            yield token[:-1]
        elif tokens[at + 1] == "." and at + 2 < len(tokens) and is_word(tokens[at + 2]):
            yield token


def _openers(examples: Sequence[Example]) -> list[str]:
    first = Counter(each.tokens[0] for each in examples)
    later = Counter(right for each in examples for left, right in pairwise(each.tokens) if left[0].isalnum())
    return [
        word.lower()
        for word, count in first.most_common()
        if word.istitle() and later[word.lower()] and count > max(1, 3 * later[word])
    ][:100]
