"""The spaCy component `srldb`, which fills `doc._.srl`. spaCy finds this module through an entry point."""

import logging
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Token

if TYPE_CHECKING:  # spaCy imports this module for every pipeline, so the rest of srldb is imported only when needed
    from .corpus.sentence import Parser
    from .models.model import Model

log = logging.getLogger(__name__)

_FILE = "model.srlmodel"


@Language.factory(
    "srldb",
    default_config={"db": None, "reranker": True, "min_probability": 0.0},
    assigns=["doc._.srl"],
    requires=["token.dep", "token.head"],
)
def make_component(
    nlp: Language, name: str, model: str, db: str | None, reranker: bool, min_probability: float
) -> "Component":
    return Component(nlp, model, db, reranker, min_probability)


class Component:
    """A spaCy pipeline component that labels semantic roles.

    The model is loaded on first use, because a saved pipeline includes a copy of the model, and the file named in its
    config may no longer exist.
    """

    def __init__(self, nlp: Language, reference: str, db: str | None, reranker: bool, min_probability: float) -> None:
        self._nlp, self._reference, self._db = nlp, reference, db
        self._reranker, self._min_probability = reranker, min_probability

    @cached_property
    def _parser(self) -> "Parser":
        """The pipeline's name and version.

        They are read lazily, because a pipeline built from a config has a placeholder name until its data is loaded.
        """
        from .text.installed import parser_of

        return parser_of(self._nlp.meta)

    @cached_property
    def _model(self) -> "Model":  # not named `model`, since spaCy reads that attribute while it builds a pipeline
        from .api.store import Store

        return self._checked(Store(self._db).model(self._reference))

    def _checked(self, model: "Model") -> "Model":
        model.labeller.warn_of_other_parser(self._parser)
        return model

    def _restore(self, model: "Model") -> "Component":
        vars(self).pop("_parser", None)  # spaCy has just restored the pipeline's name too
        self._model = self._checked(model)
        return self

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        docs = iter(docs)
        while batch := list(islice(docs, batch_size)):
            self._label(batch)
            yield from batch

    def _label(self, docs: list[Doc]) -> None:
        from .corpus.sentence import Layer, Origin, excerpt_comments
        from .formats.records import as_record
        from .text.parser import require_trees, sentence_of

        words, sentences, needs_trees = [], [], self._model.labeller.needs_trees
        for doc in docs:
            if needs_trees:
                require_trees(doc, self._parser)
            doc._.srl = []
            for tokens in self._sentences_in(doc):
                trimmed = doc[tokens[0].i : tokens[-1].i + 1]
                comments = excerpt_comments("doc", trimmed.start_char, trimmed.text)
                sentence = sentence_of(tokens, comments, Origin("a spaCy document", 1), self._parser)
                words.append(tokens)
                # spaCy's tags and trees may follow another scheme, so a model that can do without them gets none.
                sentences.append(sentence if needs_trees else replace(sentence, gold=Layer.empty(len(tokens))))
        labelled = self._model.label(
            sentences, predicates="find", reranker=self._reranker, min_probability=self._min_probability
        )
        for tokens, sentence in zip(words, labelled, strict=True):
            if sentence.fault:
                log.warning("The sentence at token %d is not labelled: %s", tokens[0].i, sentence.fault.cause)
            tokens[0].doc._.srl.extend(_in_doc(each, tokens) for each in as_record(sentence)["predicates"])

    def _sentences_in(self, doc: Doc) -> list[list[Token]]:
        """Return the words of each sentence. If the pipeline has not marked sentences, an encoder finds them."""
        splitter = self._model.splitter_for(None)
        if doc.has_annotation("SENT_START") or not splitter:
            return [tokens for span in doc.sents if (tokens := [token for token in span if not token.is_space])]
        words = [token for token in doc if not token.is_space]
        offsets = [token.idx for token in words]
        sentences = splitter.boundaries.split(doc.text, [(w.idx, w.idx + len(w)) for w in words]) if words else ()
        starts = [bisect_left(offsets, spans[0][0]) for spans in sentences]
        return [words[start:end] for start, end in pairwise([*starts, len(words)])]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self._model.blob

    def from_bytes(self, blob: bytes, *, exclude: Iterable[str] = ()) -> "Component":
        from .models.model import Model

        return self._restore(Model.from_blob(blob, self._reference, Path(self._reference).stem))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self._model.save(Path(path, _FILE))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        from .models.model import load_model

        return self._restore(load_model(Path(path, _FILE)))


def _in_doc(predicate: dict[str, Any], tokens: list[Token]) -> dict[str, Any]:
    """Convert a predicate's record to spaCy's token indices, which count from 0 through the whole document."""
    del predicate["tags"]
    predicate["index"] = tokens[predicate["index"] - 1].i
    predicate["span"] = [tokens[edge - 1].i for edge in predicate["span"]]
    for argument in predicate["arguments"]:
        argument["head"] = tokens[argument["head"] - 1].i
        if others := argument.get("other_heads"):
            argument["other_heads"] = [tokens[head - 1].i for head in others]
        argument["span"] = [tokens[edge - 1].i for edge in argument["span"]]
    return predicate


Doc.set_extension("srl", default=None, force=True)
