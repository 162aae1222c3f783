"""The trained encoder, which labels a batch one sentence at a time, on several threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from ..._util.arrays import Floats, Ints, pieces
from ...corpus.batch import Batch
from ...corpus.columns import WORD_SCHEMA, Semantics, Syntax
from ...parallel.workers import job_count
from ...text.splitter import Splitter
from ..calibration import calibrated, log_odds, sense_evidence
from ..protocol import Decoding, Labelling, Need, Product
from ..span_decoding import with_one_phrase_each, with_shared_spans, without_opening_references
from .arguments import THRESHOLD, likely_arguments, role_probabilities, with_spans
from .graphs import Graphs
from .options import EncoderOptions
from .path_features import PathFeatures, PathHashes
from .subwords import Subwords
from .vocabulary import Vocabulary
from .words import Encoded, Sense, encode

T = TypeVar("T")

# These bound the memory for word vectors, and for the vectors of predicate-word pairs.
_WORDS_AT_ONCE, PAIRS_AT_ONCE = 4_000, 8_000
# In a longer sentence, a predicate's arguments are sought in this many words around its block of words.
_CONTEXT, _BLOCK = 256, 32

# Changes the label probabilities of some predicates over consecutive words. It also gets the predicates and the first
# of those words, as indices in the batch.
Mixer = Callable[[Ints, int, Floats], Floats]


class Analysis(NamedTuple):
    """Everything about a batch that comes before its arguments."""

    syntax: Syntax
    sentences: list[Encoded]
    senses: Semantics
    sense_evidence: list[Floats]
    paths: PathHashes


@dataclass(frozen=True)
class Encoder:
    needs: ClassVar[frozenset[Need]] = frozenset(["words"])
    useful_threads: ClassVar[int] = 4  # with more, they would wait for the fifth of the work that is done in Python

    options: EncoderOptions
    language: str | None  # of the training corpus
    configuration: str  # the pretrained encoder's config.json, from which `train --from` rebuilds the network
    splitter: Splitter
    subwords: Subwords
    vocabulary: Vocabulary
    path_features: PathFeatures
    graphs: Graphs
    sense_calibration: list[float]
    argument_calibration: list[float]
    threshold: float = THRESHOLD  # the probability from which a label is given

    @property
    def gives(self) -> frozenset[Product]:
        vocabulary = self.vocabulary
        learnt: dict[Product, bool] = {
            "heads": vocabulary.has_heads,
            "spans": vocabulary.has_spans,
            "tags": any(vocabulary.tags["pos"]),
            "trees": bool(vocabulary.deprels),
        }
        return frozenset(["predicates", "senses", *(name for name in learnt if learnt[name])])

    def label(self, batch: Batch, decoding: Decoding) -> Labelling:
        return label_in_parts(batch, partial(self._label_part, decoding))

    def _label_part(self, decoding: Decoding, batch: Batch) -> Labelling:
        analysis = self.analyse(batch, decoding)
        return Labelling(self.arguments(analysis, decoding), syntax=analysis.syntax)

    def analyse(self, batch: Batch, decoding: Decoding) -> Analysis:
        syntax, given, marked = batch.syntax, batch.syntax.words.to_pydict(), batch.predicates
        gold = batch.gold if decoding.gold_senses else None
        gold_senses = dict(zip(gold.predicate.tolist(), gold.sense, strict=True)) if gold else {}

        def encoded(bounds: tuple[int, int]) -> Encoded:
            start, end = bounds
            columns = {name: column[start:end] for name, column in given.items()}
            predicates = None if marked is None else marked[slice(*np.searchsorted(marked, bounds))] - start
            found = encode(self.subwords, self.graphs, self.vocabulary, columns, predicates)
            known = (gold_senses.get(start + at) for at in found.predicates.tolist())
            senses = [Sense(name, 1, own.seen) if name else own for name, own in zip(known, found.senses, strict=True)]
            return found._replace(senses=senses)

        sentences = _on_threads(encoded, list(pairwise(syntax.starts.tolist())), decoding.threads)
        columns = {name: [*chain.from_iterable(each.columns[name] for each in sentences)] for name in given}
        completed = Syntax(pa.table(columns, WORD_SCHEMA), syntax.lengths)
        chosen = [sense for each in sentences for sense in each.senses]
        evidence = sense_evidence(np.array([s.probability for s in chosen]), np.array([s.seen for s in chosen], float))
        senses = Semantics.without_arguments(
            np.concatenate([start + each.predicates for start, each in zip(syntax.starts, sentences, strict=False)]),
            np.array([each.name for each in chosen], object),
            calibrated(self.sense_calibration, evidence),
        )
        has_tree = np.array([each.tree.is_given for each in sentences])
        paths = PathHashes(self.path_features, completed, senses, has_tree)
        return Analysis(completed, sentences, senses, evidence, paths)

    def arguments(self, analysis: Analysis, decoding: Decoding, mixer: Mixer | None = None) -> Semantics:
        groups = [(at, *group) for at, each in enumerate(analysis.sentences) for group in _predicate_groups(each)]
        found = _on_threads(partial(self._arguments_of, analysis, mixer), groups, decoding.threads)
        if not found:
            span = np.zeros((0, 2), np.int64) if self.vocabulary.has_spans else None
            return replace(analysis.senses, probability=np.zeros(0), span=span)
        semantics, shared = without_opening_references(Semantics.concatenate(found)), self.vocabulary.shared_labels
        semantics = with_one_phrase_each(with_shared_spans(semantics, shared), shared)
        assert semantics.probability is not None
        return replace(
            semantics,
            sense_probability=analysis.senses.sense_probability,
            probability=calibrated(self.argument_calibration, [log_odds(semantics.probability)]),
        )

    def _arguments_of(self, analysis: Analysis, mixer: Mixer | None, group: tuple[int, Ints, slice]) -> Semantics:
        number, among, words = group
        whole, vocabulary = analysis.sentences[number], self.vocabulary
        sentence, start = whole.part(words), analysis.syntax.starts[number] + words.start
        predicates, senses = whole.predicates[among] - words.start, [whole.senses[at].name for at in among]
        paths = analysis.paths.of(number, whole.predicates[among])[:, words]
        scores, pairs = role_probabilities(self.graphs, sentence, predicates, vocabulary.senses.ids(senses), paths)
        scores = mixer(start + predicates, start, scores) if mixer else scores
        found = likely_arguments(scores * whole.certainty[among, None, None], self.threshold)
        if vocabulary.has_spans:
            found = with_spans(self.graphs, sentence, predicates, pairs, found)
        return Semantics(
            start + predicates,
            np.array(senses, object),
            found.owner,
            start + found.head,
            np.array([vocabulary.labels[at] for at in found.label], object),
            probability=found.probability,
            span=found.span + words.start + 1 if vocabulary.has_spans else None,
        )

    def lemma_counts(self) -> dict[str, int]:
        return {lemma: sum(counts.values()) for lemma, counts in self.vocabulary.senses.counts.items()}


def _predicate_groups(sentence: Encoded) -> Iterator[tuple[Ints, slice]]:
    """Yield the indices of predicates that are labelled together, and the words that can be their arguments."""
    length = len(sentence.states)
    middles = sentence.predicates // _BLOCK * _BLOCK + _BLOCK // 2
    starts = np.minimum(np.maximum(middles - _CONTEXT // 2, 0), max(length - _CONTEXT, 0))
    for start in dict.fromkeys(starts.tolist()):
        for among in pieces(np.flatnonzero(starts == start), PAIRS_AT_ONCE // min(length, _CONTEXT)):
            yield among, slice(start, start + _CONTEXT)


def parts_of(batch: Batch) -> Iterator[tuple[int, Batch]]:
    """Split a batch into parts that are small enough to analyse at once, and yield each with its first word."""
    syntax, marked = batch.syntax, batch.predicates
    cuts = np.flatnonzero(np.diff(syntax.starts[:-1] // _WORDS_AT_ONCE)) + 1
    for sentences in np.split(np.arange(len(syntax.lengths)), cuts):
        start, end = int(syntax.starts[sentences[0]]), int(syntax.starts[sentences[-1] + 1])
        predicates = None if marked is None else marked[(marked >= start) & (marked < end)] - start
        yield start, Batch(syntax.take(sentences), predicates, batch.gold and batch.gold.within(start, end))


def label_in_parts(batch: Batch, label: Callable[[Batch], Labelling]) -> Labelling:
    parts = [(start, label(part)) for start, part in parts_of(batch)]
    semantics = Semantics.concatenate([each.semantics.shifted(start) for start, each in parts])
    return Labelling(semantics, syntax=Syntax.concatenate([each.syntax for _, each in parts if each.syntax]))


def _on_threads(function: Callable[..., T], items: Sequence[object], threads: int | None) -> list[T]:
    if len(items) < 2 or (count := job_count(threads)) == 1:
        return [*map(function, items)]
    with ThreadPoolExecutor(count) as pool:
        return [*pool.map(function, items)]
