"""Many sentences as arrays: the form in which the learners receive syntax and semantics.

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

from .._util.arrays import Floats, Ints, Mask, Strings, offsets_of, owners_of, ranges, ranks_within
from .._util.errors import SrldbError
from .rules import MASK, MAX_TOKENS
from .sentence import Argument, LayerName, Predicate, Sentence

T = TypeVar("T")

WORD_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("form", "lemma", "pos", "upos", "feats")]
    + [("head", pa.int32()), ("deprel", pa.string())]
)

# A batch ends when it reaches this many tokens or predicate-token pairs, which limits its memory use.
BATCH_TOKENS = 40_000
BATCH_PAIRS = 400_000
# A template can copy a sentence's text to each of its words, so the bytes of such copies are limited too.
BATCH_BYTES = 500_000_000
MAX_SENTENCE_BYTES = 100_000_000  # of words and tags; extraction takes about 40 times as much memory
# A sentence is never split, so a batch can exceed BATCH_PAIRS. Its pairs are processed this many at a time.
PAIRS_AT_ONCE = 500_000


def layer_columns(sentences: Sequence[Sentence], layer: LayerName) -> pa.Table:
    layers = [sentence.layer(layer) for sentence in sentences]
    columns = {"form": list(chain.from_iterable(sentence.forms for sentence in sentences))}
    for name in WORD_SCHEMA.names[1:]:
        cells = list(chain.from_iterable(getattr(each, name) for each in layers))
        is_empty = cells[:1] == [None] and cells.count(None) == len(cells)
        columns[name] = pa.nulls(len(cells), WORD_SCHEMA.field(name).type) if is_empty else cells
    return pa.table(columns, WORD_SCHEMA)


@dataclass(frozen=True)
class Syntax:
    """One syntactic layer of consecutive sentences. It holds no semantics, so gold labels cannot leak into features."""

    words: pa.Table  # WORD_SCHEMA
    lengths: Ints

    @classmethod
    def of(cls, sentences: Sequence[Sentence], layer: LayerName) -> "Syntax":
        return cls(layer_columns(sentences, layer), np.array([len(each) for each in sentences], dtype=np.int64))

    @classmethod
    def concatenate(cls, parts: Sequence["Syntax"]) -> "Syntax":
        words = pa.concat_tables([each.words for each in parts]).combine_chunks()
        return cls(words, np.concatenate([each.lengths for each in parts]))

    def __len__(self) -> int:
        return int(self.starts[-1])

    @property
    def has_trees(self) -> bool:
        return not self.words["head"].null_count

    @cached_property
    def starts(self) -> Ints:
        return offsets_of(self.lengths)

    @cached_property
    def sentence(self) -> Ints:
        """The index of each word's sentence, counted from 0."""
        return owners_of(self.lengths)

    @cached_property
    def token(self) -> Ints:
        """The position of each word in its sentence, counted from 1."""
        return ranks_within(self.sentence) + 1

    def word(self, sentence: Ints, token: Ints) -> Ints:
        return self.starts[sentence] + token - 1

    def first(self, words: int) -> "Syntax":
        """Return the sentences that begin within the first `words` words."""
        count = int(np.searchsorted(self.starts[:-1], words))
        return Syntax(self.words.slice(0, self.starts[count]), self.lengths[:count])

    def take(self, sentences: Ints) -> "Syntax":
        return Syntax(self.words.take(self.words_of(sentences)), self.lengths[sentences])

    def words_of(self, sentences: Ints) -> Ints:
        return ranges(self.starts[sentences], self.lengths[sentences])

    def only_forms(self) -> "Syntax":
        """Return the sentences without lemmas, tags and trees."""
        empty = [pa.nulls(len(self), field.type) for field in WORD_SCHEMA][1:]
        return Syntax(pa.table([self.words["form"], *empty], schema=WORD_SCHEMA), self.lengths)

    def forms(self) -> Iterator[list[str]]:
        forms = self.words["form"].to_pylist()
        return (forms[start:end] for start, end in pairwise(self.starts.tolist()))

    def batches(self, predicates: Ints, *, finding: bool = False) -> Iterator[tuple["Syntax", Ints]]:
        """Split the sentences into batches of limited size, and yield each batch with its predicates.

        If `finding` is true, the predicates are not known yet, so a quarter of the words are assumed to be predicates.
        """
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
        """Return the size in bytes of each word's text, including its tags."""
        texts = (column for column in self.words.columns if pa.types.is_string(column.type))
        return np.asarray(sum(pc.binary_length(column).fill_null(0).to_numpy() for column in texts))

    def require_words(self, place: str) -> None:
        if set(pc.unique(self.words["form"]).to_pylist()) <= {"_", MASK}:
            raise SrldbError(f"{place}: the words are masked or missing. Read the brackets with --syntax to add them.")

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
        """Split the predicates into consecutive groups of about `pairs` predicate-token pairs.

        There is always at least one group.
        """
        group = offsets_of(self.lengths[self.sentence[predicates]])[:-1] // pairs
        return np.split(predicates, np.flatnonzero(np.diff(group)) + 1)


@dataclass(frozen=True)
class Rows:
    """The items to classify: predicates, or pairs of a predicate and a candidate argument, as word indices."""

    predicate: Ints
    argument: Ints

    @classmethod
    def of_predicates(cls, words: Ints) -> "Rows":
        return cls(words, words)

    @classmethod
    def concatenate(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls(
            np.concatenate([part.predicate for part in parts]), np.concatenate([part.argument for part in parts])
        )

    def __len__(self) -> int:
        return len(self.predicate)

    def __getitem__(self, selection: Ints | Mask | slice) -> "Rows":
        return Rows(self.predicate[selection], self.argument[selection])

    def keys(self) -> Ints:
        """Return a unique number for each pair, increasing in text order.

        This relies on an argument being in the same sentence as its predicate.
        """
        return self.predicate * (2 * MAX_TOKENS) + (self.argument - self.predicate)


@dataclass(frozen=True)
class Semantics:
    """Predicates and their arguments, in text order. A label may be composite (ACT|PAT)."""

    predicate: Ints  # word indices
    sense: Strings
    owner: Ints  # for each argument, the index of its predicate in `predicate`
    argument: Ints  # word indices
    label: Strings
    sense_probability: Floats | None = None
    probability: Floats | None = None
    span: Ints | None = None  # a row per argument: its first and last token in the sentence, or two zeros if unknown

    @classmethod
    def of(cls, predicates: Sequence[Sequence[Predicate]], syntax: Syntax) -> "Semantics":
        words: list[int] = []
        senses, owners, arguments, labels = [], [], [], []
        for start, sentence_predicates in zip(syntax.starts.tolist(), predicates, strict=False):
            for predicate in sentence_predicates:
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
        """Join the semantics of consecutive groups of predicates. All parts must index the same words."""
        starts = offsets_of(np.array([len(part.predicate) for part in parts]))
        return cls(
            np.concatenate([part.predicate for part in parts]),
            np.concatenate([part.sense for part in parts]),
            np.concatenate([part.owner + start for part, start in zip(parts, starts, strict=False)]),
            np.concatenate([part.argument for part in parts]),
            np.concatenate([part.label for part in parts]),
            _joined([part.sense_probability for part in parts]),
            _joined([part.probability for part in parts]),
            _joined([part.span for part in parts]),
        )

    @classmethod
    def without_arguments(cls, predicates: Ints, senses: Strings, probabilities: Floats | None = None) -> "Semantics":
        nothing = np.arange(0)
        return cls(predicates, senses, nothing, nothing, np.array([], dtype=object), probabilities)

    def of_predicates(self, kept: Mask) -> "Semantics":
        arguments = kept[self.owner]
        return Semantics(
            self.predicate[kept],
            self.sense[kept],
            (np.cumsum(kept) - 1)[self.owner[arguments]],
            self.argument[arguments],
            self.label[arguments],
            None if self.sense_probability is None else self.sense_probability[kept],
            None if self.probability is None else self.probability[arguments],
            None if self.span is None else self.span[arguments],
        )

    def label_of(self, argument: int) -> str | None:
        """Return the label of the word `argument`, or None. The semantics must have only one predicate."""
        return next(iter(self.label[self.argument == argument]), None)

    def within(self, start: int, end: int) -> "Semantics":
        """Return the semantics of the words from `start` up to `end`, with word indices counted from `start`."""
        return self.of_predicates((self.predicate >= start) & (self.predicate < end)).shifted(-start)

    def shifted(self, words: int) -> "Semantics":
        return replace(self, predicate=self.predicate + words, argument=self.argument + words)

    def of_words(self, kept: Mask) -> "Semantics":
        """Return the semantics of the sentences whose words are `kept`, indexed as if there were no others."""
        inside, index = self.of_predicates(kept[self.predicate]), np.cumsum(kept) - 1
        return replace(inside, predicate=index[inside.predicate], argument=index[inside.argument])

    def above(self, min_probability: float) -> "Semantics":
        """Return the semantics without the arguments whose probability is below `min_probability`."""
        return self if self.probability is None else self.of_arguments(self.probability >= min_probability)

    def of_arguments(self, kept: Mask) -> "Semantics":
        return replace(
            self,
            owner=self.owner[kept],
            argument=self.argument[kept],
            label=self.label[kept],
            probability=None if self.probability is None else self.probability[kept],
            span=None if self.span is None else self.span[kept],
        )

    def by_sentence(self, syntax: Syntax) -> list[list[Predicate]]:
        arguments: list[list[Argument]] = [[] for _ in self.predicate]
        spans = [[0, 0]] * len(self.label) if self.span is None else self.span.tolist()
        for owner, head, label, probability, (first, last) in zip(
            self.owner.tolist(),
            syntax.token[self.argument].tolist(),
            self.label,
            _listed(self.probability, len(self.label)),
            spans,
            strict=True,
        ):
            span = (first, last) if first else None
            arguments[owner] += [Argument(head, part, probability, span) for part in label.split("|")]
        sentences: list[list[Predicate]] = [[] for _ in syntax.lengths]
        for sentence, token, sense, its_arguments, probability in zip(
            syntax.sentence[self.predicate].tolist(),
            syntax.token[self.predicate].tolist(),
            self.sense,
            arguments,
            _listed(self.sense_probability, len(self.sense)),
            strict=True,
        ):
            sentences[sentence].append(Predicate(token, sense, its_arguments, probability))
        return sentences


def _joined(columns: Sequence[Any]) -> Any:
    known = [each for each in columns if each is not None]
    return np.concatenate(known) if known else None


def _listed(probabilities: Floats | None, length: int) -> list[float | None]:
    return [None] * length if probabilities is None else list(probabilities.tolist())


def in_batches(
    items: Iterable[T], limit: int = BATCH_TOKENS, size: Callable[[Any], int] = len, *, before_error: bool = False
) -> Iterator[list[T]]:
    """Group items into batches, ending each batch when the total size of its items reaches `limit`.

    By default an item's size is its length, which for a sentence is its number of tokens. With `before_error`, the
    items that precede an error in the input are yielded before it is raised, since they may hold an earlier fault.
    """
    batch, total = [], 0
    try:
        for item in items:
            batch.append(item)
            total += size(item)
            if total >= limit:
                yield batch
                batch, total = [], 0
    except SrldbError:
        if before_error and batch:
            yield batch
        raise
    if batch:
        yield batch
