"""Many sentences as arrays: the form in which syntax and semantics reach the learners.

A `word` is the index of a token among all the tokens of these sentences.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, Mask, Strings, offsets_of, owners_of, ranks_within
from ..exceptions import SrldbError
from .sentence import Argument, LayerName, Predicate, Sentence

T = TypeVar("T")

WORD_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("form", "lemma", "pos", "upos", "feats")]
    + [("head", pa.int32()), ("deprel", pa.string())]
)

# A batch closes at this many tokens or predicate-token pairs, which bounds its memory.
BATCH_TOKENS = 40_000
BATCH_PAIRS = 400_000
# A template can copy a sentence's text to each of its words, so a batch also closes at this many bytes of such copies.
BATCH_BYTES = 500_000_000
MAX_SENTENCE_BYTES = 100_000_000  # of words and tags. Extraction takes some 40 times as much memory.
# A sentence is never split between batches, so one batch can have more pairs. They are worked on this many at a time.
PAIRS_AT_ONCE = 500_000


def layer_columns(sentences: Sequence[Sentence], layer: LayerName) -> pa.Table:
    layers = [sentence.layer(layer) for sentence in sentences]
    columns = {"form": list(chain.from_iterable(sentence.forms for sentence in sentences))}
    for name in WORD_SCHEMA.names[1:]:
        columns[name] = list(chain.from_iterable(getattr(own, name) for own in layers))
    return pa.table(columns, WORD_SCHEMA)


@dataclass(frozen=True)
class Syntax:
    """One layer of consecutive sentences. It holds nothing else, so no answer can reach a feature."""

    words: pa.Table  # WORD_SCHEMA
    lengths: Ints

    @classmethod
    def of(cls, sentences: Sequence[Sentence], layer: LayerName) -> "Syntax":
        for sentence in sentences:
            if not sentence.layer(layer).has_tree:
                raise SrldbError(f"{sentence.place}: it has no {layer} tree. Try --layer {sentence.default_layer}.")
        return cls(layer_columns(sentences, layer), np.array([len(each) for each in sentences], dtype=np.int64))

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def starts(self) -> Ints:
        return offsets_of(self.lengths)

    @cached_property
    def sentence(self) -> Ints:
        """The sentence of each word, from 0."""
        return owners_of(self.lengths)

    @cached_property
    def token(self) -> Ints:
        """The position of each word in its sentence, from 1."""
        return ranks_within(self.sentence) + 1

    def word(self, sentence: Ints, token: Ints) -> Ints:
        return self.starts[sentence] + token - 1

    def first(self, words: int) -> "Syntax":
        """The sentences that begin within so many words."""
        count = int(np.searchsorted(self.starts[:-1], words))
        return Syntax(self.words.slice(0, self.starts[count]), self.lengths[:count])

    def forms(self) -> Iterator[list[str]]:
        forms = self.words["form"].to_pylist()
        return (forms[start:end] for start, end in pairwise(self.starts.tolist()))

    def batches(self, predicates: Ints, *, finding: bool = False) -> Iterator[tuple["Syntax", Ints]]:
        """Consecutive parts of bounded size, each with its own share of the predicates."""
        marks = np.bincount(self.sentence[predicates], minlength=len(self.lengths))
        pairs = self.lengths * (self.lengths // 4 if finding else marks)
        copies = self.lengths * np.diff(offsets_of(self._bytes())[self.starts])
        load = np.cumsum(np.maximum.reduce([self.lengths / BATCH_TOKENS, pairs / BATCH_PAIRS, copies / BATCH_BYTES]))
        cuts = [0, *(np.flatnonzero(np.diff(load.astype(int))) + 1).tolist(), len(self.lengths)]
        for first, last in pairwise(cuts):
            start, end = int(self.starts[first]), int(self.starts[last])
            part = Syntax(self.words.slice(start, end - start), self.lengths[first:last])
            yield part, predicates[(predicates >= start) & (predicates < end)] - start

    def _bytes(self) -> Ints:
        """The size of each word's text, tags included."""
        texts = (column for column in self.words.columns if pa.types.is_string(column.type))
        return np.asarray(sum(pc.binary_length(column).fill_null(0).to_numpy() for column in texts))

    def check_size(self) -> None:
        """Refuse a sentence with too much text. Templates copy a head's text to each of its dependents."""
        if self.words.get_total_buffer_size() * int(self.lengths.max(initial=0)) <= MAX_SENTENCE_BYTES:
            return
        heads, sizes = self.words["head"].to_numpy(), self._bytes()
        if (largest := np.bincount(self.sentence, sizes).max()) > MAX_SENTENCE_BYTES:
            raise SrldbError(
                f"A sentence's words and tags take {largest:,.0f} bytes, and the limit is "
                f"{MAX_SENTENCE_BYTES // 10**6} MB. Shorten its words, or split it."
            )
        dependents = np.bincount(self.word(self.sentence, heads)[heads > 0], minlength=len(self))
        totals = np.bincount(self.sentence, sizes * dependents)
        if totals.max() > BATCH_BYTES:
            word = int(np.argmax(sizes * dependents * (self.sentence == totals.argmax())))
            raise SrldbError(
                f"The word that begins {self.words['form'][word].as_py()[:20]!r} takes {sizes[word]:,} bytes and has "
                f"{dependents[word]:,} dependents. In a sentence, the words' sizes times their numbers of dependents "
                f"may add up to {BATCH_BYTES // 10**6} MB. Shorten the word, or split its sentence."
            )

    def predicate_groups(self, predicates: Ints, pairs: int) -> list[Ints]:
        """Consecutive predicates with about so many pairs in each group. There is always one group."""
        group = offsets_of(self.lengths[self.sentence[predicates]])[:-1] // pairs
        return np.split(predicates, np.flatnonzero(np.diff(group)) + 1)


@dataclass(frozen=True)
class Semantics:
    """Predicates and their arguments, in the order of the text. A label may be composite (ACT|PAT)."""

    predicate: Ints  # a word
    sense: Strings
    owner: Ints  # for each argument, its predicate's index above
    argument: Ints  # a word
    label: Strings
    sense_probability: Floats | None = None
    probability: Floats | None = None

    @classmethod
    def of(cls, predicates: Sequence[Sequence[Predicate]], syntax: Syntax) -> "Semantics":
        words: list[int] = []
        senses, owners, arguments, labels = [], [], [], []
        for start, own in zip(syntax.starts.tolist(), predicates, strict=False):
            for predicate in own:
                for head, parts in sorted(predicate.labels_by_head().items()):
                    owners.append(len(words))
                    arguments.append(start + head - 1)
                    labels.append("|".join(parts))
                words.append(start + predicate.token - 1)
                senses.append(predicate.sense)
        return cls(
            np.array(words, dtype=np.int64),
            np.array(senses, dtype=object),
            np.array(owners, dtype=np.int64),
            np.array(arguments, dtype=np.int64),
            np.array(labels, dtype=object),
        )

    @classmethod
    def concatenate(cls, parts: Sequence["Semantics"]) -> "Semantics":
        """Of consecutive predicates among the same words."""
        starts = offsets_of(np.array([len(part.predicate) for part in parts]))
        return cls(
            np.concatenate([part.predicate for part in parts]),
            np.concatenate([part.sense for part in parts]),
            np.concatenate([part.owner + start for part, start in zip(parts, starts, strict=False)]),
            np.concatenate([part.argument for part in parts]),
            np.concatenate([part.label for part in parts]),
            _joined([part.sense_probability for part in parts]),
            _joined([part.probability for part in parts]),
        )

    def of_predicates(self, kept: Mask) -> "Semantics":
        arguments = kept[self.owner]
        return Semantics(
            self.predicate[kept],
            self.sense[kept],
            (np.cumsum(kept) - 1)[self.owner[arguments]],
            self.argument[arguments],
            self.label[arguments],
        )

    def label_of(self, argument: int) -> str | None:
        """In the semantics of one predicate."""
        return next(iter(self.label[self.argument == argument]), None)

    def within(self, start: int, end: int) -> "Semantics":
        """The semantics of these words, counted from the first of them."""
        own = self.of_predicates((self.predicate >= start) & (self.predicate < end))
        return replace(own, predicate=own.predicate - start, argument=own.argument - start)

    def above(self, min_probability: float) -> "Semantics":
        """Without the arguments that are less probable than this."""
        return self if self.probability is None else self.of_arguments(self.probability >= min_probability)

    def of_arguments(self, kept: Mask) -> "Semantics":
        return replace(
            self,
            owner=self.owner[kept],
            argument=self.argument[kept],
            label=self.label[kept],
            probability=None if self.probability is None else self.probability[kept],
        )

    def by_sentence(self, syntax: Syntax) -> list[list[Predicate]]:
        arguments: list[list[Argument]] = [[] for _ in self.predicate]
        for owner, head, label, probability in zip(
            self.owner.tolist(),
            syntax.token[self.argument].tolist(),
            self.label,
            _listed(self.probability, len(self.label)),
            strict=True,
        ):
            arguments[owner] += [Argument(head, part, probability) for part in label.split("|")]
        sentences: list[list[Predicate]] = [[] for _ in syntax.lengths]
        for sentence, token, sense, own, probability in zip(
            syntax.sentence[self.predicate].tolist(),
            syntax.token[self.predicate].tolist(),
            self.sense,
            arguments,
            _listed(self.sense_probability, len(self.sense)),
            strict=True,
        ):
            sentences[sentence].append(Predicate(token, sense, own, probability))
        return sentences


def _joined(probabilities: Sequence[Floats | None]) -> Floats | None:
    known = [each for each in probabilities if each is not None]
    return np.concatenate(known) if known else None


def _listed(probabilities: Floats | None, length: int) -> list[float | None]:
    return [None] * length if probabilities is None else list(probabilities.tolist())


def in_batches(items: Iterable[T], limit: int = BATCH_TOKENS, size: Callable[[Any], int] = len) -> Iterator[list[T]]:
    """A batch closes when its items' sizes reach the limit. A sentence's size is its number of tokens."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
