"""A spaCy pipeline as srldb's tagger and parser."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from .._util.errors import FormatError, SrldbError
from ..corpus.columns import in_batches
from ..corpus.rules import MAX_TOKENS, TOO_LONG
from ..corpus.sentence import Layer, Origin, Parser, Sentence, excerpt_comments
from ..corpus.surface import located
from .documents import Paragraph
from .installed import folder_of, installed_pipelines, not_loadable, parser_of

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

_UNUSED = ["ner", "srldb"]
_BATCH_TOKENS = 5_000
_BATCH_CHARACTERS = 4_000
_MAX_WORDS = 200_000  # spaCy keeps every word it has seen, so the pipeline is reloaded after this many new words
_MAX_PIPELINES = 4  # kept in memory, since a program may use several models in turn
_LOADING = threading.Lock()


class Pipeline:
    def __init__(self, nlp: "Language") -> None:
        self._nlp, self.parser, self._known = nlp, parser_of(nlp.meta), len(nlp.vocab)
        self._lock = threading.Lock()  # making and parsing a document both change the vocabulary

    @property
    def words(self) -> int:
        """The number of words added to the vocabulary since the pipeline was loaded."""
        return len(self._nlp.vocab) - self._known

    def annotate(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Yield the sentences with their predicted layer filled in.

        The pipeline sees only the words and the sentence boundaries.
        """
        from spacy.tokens import Doc

        for batch in in_batches(sentences, _BATCH_TOKENS):
            docs = (
                Doc(self._nlp.vocab, list(each.forms), sent_starts=[True, *[False] * (len(each) - 1)]) for each in batch
            )
            for sentence, doc in zip(batch, self._parsed(docs), strict=True):
                if len(doc) != len(sentence):
                    raise SrldbError(f"{self.parser} joins or splits tokens, so it cannot keep the given tokens.")
                yield replace(sentence, predicted=layer_of(list(doc)), parser=self.parser)

    def parse_words(self, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        """Parse sentences that have only words, putting their syntax in the same layer as `sentences` does.

        Faulty sentences are yielded unchanged.
        """
        annotated = self.annotate(each for each in sentences if not each.fault)
        for each in sentences:
            yield each if each.fault else replace(each, gold=next(annotated).predicted, parser=self.parser)

    def sentences(self, paragraphs: Iterable[Paragraph]) -> Iterator[Sentence]:
        """Split paragraphs into sentences and parse them.

        Extra white space is removed first, because spaCy turns it into tokens that mislead its parser.
        """
        for batch in in_batches(paragraphs, _BATCH_CHARACTERS, lambda each: len(each.text)):
            docs = self._parsed([" ".join(each.text.split()) for each in batch])
            for paragraph, doc in zip(batch, docs, strict=True):
                spans = list(doc.sents)
                bounds = located([span.text for span in spans], paragraph.text)
                if bounds is None:
                    raise SrldbError(f"{self.parser} changes the text, so offsets into it cannot be given.")
                for span, (start, end) in zip(spans, bounds, strict=True):
                    comments = excerpt_comments(paragraph.document, paragraph.start + start, paragraph.text[start:end])
                    origin = Origin(paragraph.document, paragraph.line_at(start))
                    yield sentence_of(list(span), comments, origin, self.parser)

    def _parsed(self, inputs: Iterable["str | Doc"]) -> list["Doc"]:
        with self._lock:
            batch = list(inputs)
            docs = list(self._nlp.pipe(batch, batch_size=len(batch)))
        for doc in docs:
            require_trees(doc, self.parser)
        return docs


def require_trees(doc: "Doc", parser: Parser) -> None:
    if not doc.has_annotation("DEP"):
        raise SrldbError(f"The spaCy pipeline {parser.name} gives no dependency trees. srldb must come after a parser.")


def layer_of(tokens: Sequence["Token"]) -> Layer:
    """Convert the spaCy tokens of one sentence to a layer.

    A word whose head is not among the tokens is attached to its nearest ancestor that is.
    """
    position = {token.i: number for number, token in enumerate(tokens, 1)}

    def head(token: "Token") -> int:
        if token.head.i == token.i:
            return 0
        return position.get(token.head.i) or next((position[up.i] for up in token.ancestors if up.i in position), 0)

    def cells(values: Iterable[str]) -> list[str | None]:
        return [None if value in ("", "_") else value for value in values]

    return Layer(
        cells(token.lemma_ for token in tokens),
        cells(token.pos_ for token in tokens),
        cells(token.tag_ for token in tokens),
        cells(str(token.morph) for token in tokens),
        [head(token) for token in tokens],
        cells(token.dep_ for token in tokens),
    )


def sentence_of(tokens: Sequence["Token"], comments: list[str], origin: Origin, parser: Parser) -> Sentence:
    """Convert spaCy tokens to a sentence, as if it had been read from a parser's CoNLL-U output.

    A sentence with more than MAX_TOKENS tokens gets a `fault`.
    """
    return Sentence(
        [token.text for token in tokens],
        layer_of(tokens),
        Layer.empty(len(tokens)),
        predicates=(),
        deps=[None] * len(tokens),
        misc=[None if token.whitespace_ or token.i + 1 == len(token.doc) else "SpaceAfter=No" for token in tokens],
        comments=comments,
        origin=origin,
        fault=FormatError(origin.file, origin.line, TOO_LONG) if len(tokens) > MAX_TOKENS else None,
        parser=parser,
    )


def load_pipeline(source: str) -> Pipeline:
    """Load an installed pipeline by its name, or a pipeline from a folder."""
    with _LOADING:  # threads that start together would each load it
        if _loaded(source).words > _MAX_WORDS:
            _loaded.cache_clear()
        return _loaded(source)


@lru_cache(maxsize=_MAX_PIPELINES)
def _loaded(source: str) -> Pipeline:
    folder = folder_of(source)
    import spacy

    try:
        return Pipeline(spacy.load(source if source in installed_pipelines() else folder, exclude=_UNUSED))
    except (OSError, ValueError, ImportError) as error:
        raise not_loadable(source, error) from error
