"""Splitting raw text into sentences and words without a parser."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .._util.errors import FormatError, SrldbError
from ..corpus.rules import MAX_TOKENS, TOO_LONG
from ..corpus.sentence import Layer, Node, Origin, Sentence, excerpt_comments
from .boundaries import BoundaryRules
from .documents import Paragraph
from .words import Span, WordRules, plain


@dataclass(frozen=True)
class Splitter:
    words: WordRules
    boundaries: BoundaryRules
    multiwords: dict[str, list[str]]  # the words of each multiword token, in lower case: "du" is "de" and "le"

    def __post_init__(self) -> None:
        if not all(len(words) > 1 and " ".join(words).split() == words for words in self.multiwords.values()):
            raise ValueError("A multiword token needs at least two words, without white space.")

    def sentences(self, paragraphs: Iterable[Paragraph]) -> Iterator[Sentence]:
        """Split paragraphs into sentences with empty layers. A sentence of over MAX_TOKENS words gets a `fault`."""
        for paragraph in paragraphs:
            text, line, counted = paragraph.text, paragraph.line, 0
            if not self.words.segmenter.can_split(text):
                raise SrldbError(
                    f"{paragraph.document}, line {line}: this text is in a script without spaces, which the model has "
                    "not learnt to split. Give one sentence per line, with spaces between words, and use --tokenized."
                )
            if words := self.words.split(text):
                for spans in self.boundaries.split(text, words):
                    # Paragraph.line_at would count from the paragraph's start for every sentence.
                    line, counted = line + text.count("\n", counted, spans[0][0]), spans[0][0]
                    yield self._sentence(paragraph, spans, Origin(paragraph.document, line))

    def _sentence(self, paragraph: Paragraph, spans: Sequence[Span], origin: Origin) -> Sentence:
        text, forms, misc, nodes = paragraph.text, list[str](), list[str | None](), []
        for start, end in spans:
            token = text[start:end]
            spacing = "SpaceAfter=No" if text[end : end + 1].strip() else None
            if self.multiwords and (words := self._words_of(token)):
                identifier = f"{len(forms) + 1}-{len(forms) + len(words)}"
                nodes.append(Node(len(forms), [identifier, token, *["_"] * 7, spacing or "_"]))
                forms += words
                misc += [None] * len(words)
            else:
                forms.append(token)
                misc.append(spacing)
        start, end, length = spans[0][0], spans[-1][1], len(forms)
        return Sentence(
            forms,
            Layer.empty(length),
            Layer.empty(length),
            predicates=(),
            deps=[None] * length,
            misc=misc,
            nodes=nodes or (),
            comments=excerpt_comments(paragraph.document, paragraph.start + start, text[start:end]),
            origin=origin,
            fault=FormatError(origin.file, origin.line, TOO_LONG) if length > MAX_TOKENS else None,
        )

    def _words_of(self, token: str) -> list[str] | None:
        words = self.multiwords.get(plain(token).lower())
        if not words or token.isupper():  # an acronym, such as AM or DES
            return None
        return [words[0].capitalize(), *words[1:]] if token[0].isupper() else words
