"""A trained model, which can label sentences without a store."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from .._util.errors import ModelFileError
from .._util.files import PathLike, replacing
from ..corpus.sentence import LayerName, Parser, Sentence
from ..features.resolved import Features
from ..systems import registry
from ..systems.protocol import HasFeatures, SplitsText, System
from ..text.installed import pipeline_source
from ..text.parser import Pipeline, load_pipeline
from ..text.splitter import Splitter
from ..text.texts import checked_texts, split_texts
from ..text.tokenized import sentences_of_words
from . import archive, file
from .description import Description
from .labeller import Labeller
from .request import Request


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Threads can share a model, and it can be pickled for worker processes."""

    description: Description
    system: System
    blob: bytes  # the model file's content
    reference: str  # where it came from: name:version, or a path
    name: str = ""  # in the registry, or else the file's stem
    version: int | None = None

    @classmethod
    def trained(cls, description: Description, system: System) -> "Model":
        return cls(description, system, file.to_bytes(description, system), "the new model")

    @classmethod
    def from_blob(cls, blob: bytes, reference: str, name: str, version: int | None = None) -> "Model":
        return cls(*file.from_bytes(blob, reference), blob, reference, name, version)

    def __reduce__(self) -> tuple[object, ...]:
        kind = {self.description.system: registry.KINDS[self.description.system]}
        return _unpickled, (kind, self.blob, self.reference, self.name, self.version)

    def __str__(self) -> str:
        return f"{self.reference} (sha256 {self.sha256})"

    def __repr__(self) -> str:
        return f"<Model {self}>"

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.blob).hexdigest()

    @property
    def labeller(self) -> Labeller:
        return Labeller(self.system, self.description, self.reference)

    @property
    def parameters(self) -> dict[str, Any]:
        """The options that the model was trained with."""
        return asdict(self.system.options)

    @property
    def has_reranker(self) -> bool:
        return uses_reranker(self.system)

    @property
    def parser(self) -> Parser | None:
        return self.description.parser

    @property
    def features(self) -> Features | None:
        return self.system.features if isinstance(self.system, HasFeatures) else None

    def role(self, sense: str | None, label: str) -> str | None:
        """Return the description of a role in the model's lexicon, such as "giver" for ARG0 of give.01."""
        return self.description.role(sense, label)

    def as_dict(self) -> dict[str, Any]:
        description, features = self.description, self.features
        return {
            "model": self.name,
            "version": self.version,
            "system": description.system,
            "needs": sorted(self.system.needs),
            "gives": sorted(self.system.gives),
            "feature_set": features.feature_set.name if features else None,
            "parameters": self.parameters,
            "size_bytes": len(self.blob),
            "sha256": self.sha256,
            "corpus_fingerprint": description.corpus_fingerprint,
            "corpora": [asdict(each) for each in description.training_corpora],
            "labels": description.spelling,
            "lexicon_fingerprint": description.lexicon_fingerprint,
            "layer": description.layer,
            "parser": self.parser.name if self.parser else None,
            "parser_version": self.parser.version if self.parser else None,
            "libraries": description.libraries,
            "templates": features.feature_set.templates if features else {},
        }

    def expect(self, sha256: str | None) -> "Model":
        """Return this model if its SHA-256 matches `sha256`, and raise `ModelFileError` if it does not.

        `sha256` may be the full checksum, a prefix of at least 8 digits, or None to skip the check.
        """
        check_sha256(sha256)
        if sha256 is not None and not self.sha256.startswith(sha256.lower()):
            raise ModelFileError(f"{self.reference} has sha256 {self.sha256}, not the expected {sha256}.")
        return self

    def save(self, path: PathLike) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(self.blob)

    def label(
        self,
        sentences: Iterable[Sentence],
        *,
        predicates: str = "auto",
        layer: LayerName | None = None,
        reranker: bool = True,
        min_probability: float = 0.0,
        verbs_only: bool = False,
        labels: str | None = None,
    ) -> list[Sentence]:
        """Return the sentences with this model's predicates, senses and arguments, replacing any that they had.

        `predicates` is `given` to label the predicates marked in the input, `find` to let the model find them, or
        `auto` to find them in plain CoNLL-U and use the marked ones otherwise. `verbs_only` leaves out the predicates
        that are not tagged as verbs or auxiliaries. `labels` is `short` to spell roles like A0, or `long` for ARG0; by
        default they are spelt as in the first training corpus.
        """
        request = Request(predicates, layer, reranker, min_probability, verbs_only, labels)
        return list(self.labeller.stream(sentences, request))

    def stream(
        self,
        sentences: Iterable[Sentence],
        *,
        predicates: str = "auto",
        layer: LayerName | None = None,
        reranker: bool = True,
        min_probability: float = 0.0,
        verbs_only: bool = False,
        labels: str | None = None,
    ) -> Iterator[Sentence]:
        """Like `label`, but it reads and yields one batch at a time."""
        request = Request(predicates, layer, reranker, min_probability, verbs_only, labels)
        return self.labeller.stream(sentences, request)

    def label_text(
        self,
        text: str,
        *,
        spacy: PathLike | None = None,
        reranker: bool = True,
        min_probability: float = 0.0,
        verbs_only: bool = False,
        labels: str | None = None,
    ) -> list[Sentence]:
        """Split a text into sentences and label them.

        An encoder does that by itself. Other models use their spaCy pipeline, or `spacy`, to split and parse the text.
        """
        (sentences,) = self.label_texts(
            [text],
            spacy=spacy,
            reranker=reranker,
            min_probability=min_probability,
            verbs_only=verbs_only,
            labels=labels,
        )
        return sentences

    def label_texts(
        self,
        texts: Iterable[str],
        *,
        spacy: PathLike | None = None,
        reranker: bool = True,
        min_probability: float = 0.0,
        verbs_only: bool = False,
        labels: str | None = None,
    ) -> list[list[Sentence]]:
        """Label several texts as one batch, and return for each what `label_text` would."""
        request = Request("find", None, reranker, min_probability, verbs_only, labels)
        split = split_texts(checked_texts(texts), self.splitter_for(spacy) or self._pipeline(spacy))
        labelled = iter(self.labeller.label_all([each for sentences in split for each in sentences], request))
        return [list(islice(labelled, len(sentences))) for sentences in split]

    def label_tokens(
        self,
        sentences: Iterable[Sequence[str]],
        *,
        predicates: Iterable[Sequence[int] | None] | None = None,
        spacy: PathLike | None = None,
        reranker: bool = True,
        min_probability: float = 0.0,
        verbs_only: bool = False,
        labels: str | None = None,
    ) -> list[Sentence]:
        """Label lists of words, and return one sentence for each, with the words as given.

        `predicates` has an item for each sentence: the positions of the predicates to label, counted from 1, or None
        to let the model find them.

        The words are parsed by the pipeline `spacy`, or else by the model's spaCy pipeline if the model needs syntax.
        Offsets refer to the sentence's words joined by spaces.
        """
        request = Request("given", None, reranker, min_probability, verbs_only, labels)
        given = sentences_of_words(sentences, predicates)
        if self.parses_words(spacy):
            given = list(self._pipeline(spacy).parse_words(given))
        marked = iter(self.labeller.label_all([each for each in given if each.annotated], request))
        unmarked = [each for each in given if not each.annotated]
        found = iter(self.labeller.label_all(unmarked, replace(request, predicates="find")))
        return [next(marked if each.annotated else found) for each in given]

    def splitter_for(self, spacy: PathLike | None) -> Splitter | None:
        """Return the model's own splitter of raw text, unless it has none or a spaCy pipeline is given."""
        return self.system.splitter if spacy is None and isinstance(self.system, SplitsText) else None

    def parses_words(self, spacy: PathLike | None) -> bool:
        """Return whether tokenized input goes through spaCy: if a pipeline is given, or words alone are not enough."""
        return spacy is not None or not self.system.needs <= {"words"}

    @cached_property
    def _pipeline_sources(self) -> dict[PathLike | None, str]:
        """The source for each value of `spacy`. Finding an installed pipeline takes longer than parsing a sentence."""
        return {}

    def _pipeline(self, spacy: PathLike | None) -> Pipeline:
        if spacy not in self._pipeline_sources:
            source = pipeline_source(spacy, self.parser, self.reference)
            self.labeller.warn_of_other_parser(load_pipeline(source).parser)
            self._pipeline_sources[spacy] = source
        return load_pipeline(self._pipeline_sources[spacy])


def check_sha256(expected: str | None) -> None:
    if expected is not None and not re.fullmatch("[0-9a-fA-F]{8,64}", expected):
        raise ModelFileError(f"'{expected}' is not a SHA-256 checksum: give from 8 to 64 hex digits.")


def is_address(source: PathLike) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+.-]+://", str(source), re.IGNORECASE))


def uses_reranker(system: System) -> bool:
    return getattr(system.options, "reranker", "none") != "none"


def _unpickled(kind: dict[str, registry.Kind], *arguments: Any) -> Model:
    """Rebuild a model in a worker process, registering its kind of system first.

    The worker has not run the code that registers a user-defined kind.
    """
    registry.KINDS.update(kind)
    return Model.from_blob(*arguments)


def is_path(reference: str) -> bool:
    """Return whether a reference can only be a model file, and not a stored model."""
    return bool(re.search(r"[/\\]|\.srlmodel$", reference))


def load_model(path: PathLike, *, expect_sha256: str | None = None) -> Model:
    """Load an exported model."""
    if is_address(path):
        raise ModelFileError(
            "A model cannot be loaded straight from an address. Download the file, or store the model with "
            "`srldb model import ADDRESS`."
        )
    try:
        if Path(path).stat().st_size > archive.MAX_UNPACKED:
            raise ModelFileError(f"{path} is larger than 2 GB, which is the limit for a model.")
        blob = Path(path).read_bytes()
    except OSError as error:
        raise ModelFileError(f"The model {path} cannot be read: {error.strerror}.") from error
    return Model.from_blob(blob, str(path), Path(path).stem).expect(expect_sha256)
