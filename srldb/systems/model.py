"""A model: a trained system with the SQL of its templates and its lineage. It needs no store."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Ints
from ..corpus.columns import Semantics, Syntax, in_batches
from ..corpus.edits import checked
from ..corpus.sentence import LayerName, Parser, Predicate, Sentence
from ..corpus.spans import phrased
from ..corpus.splits import word_hashes
from ..exceptions import ModelFileError, SrldbError, UnknownNameError
from ..features.extractor import Extractor
from ..features.instances import Instances
from ..features.sets import FeatureSet
from ..features.templates import Template, context
from ..files import PathLike, replacing
from ..lexicon import role_label
from ..text.documents import paragraphs
from ..text.installed import installed_pipelines, not_installed
from ..text.parser import load_pipeline
from .crf.labeller import Crf
from .disambiguation import LEMMA
from .groups import label_in_groups
from .model_file import MAX_UNPACKED, Archive, pack
from .options import Decoding
from .pipeline.labeller import Pipeline
from .request import Request
from .scheme import OPTIONAL_COLUMNS, TAGSETS, SchemeCheck, Tags, columns_used, reads_column, remedy, tags_of
from .system import Labelling, System, TrainingSet

log = logging.getLogger(__name__)

SYSTEMS: dict[str, type[System]] = {"pipeline": Pipeline, "crf": Crf}
_FEW_WORDS = 1_000  # whose pairs are extracted in less time than it takes to prune them first
_LIBRARIES = ("srldb", "duckdb", "liblinear-official", "numpy", "python-crfsuite", "scipy")


def system_named(name: str) -> type[System]:
    if name not in SYSTEMS:
        raise UnknownNameError.among("system", name, SYSTEMS)
    return SYSTEMS[name]


@dataclass(frozen=True)
class Description:
    """All of a model but its weights. It has no name, version, time or path, so that training is repeatable."""

    system: str
    corpus_fingerprint: str
    layer: LayerName
    feature_set: FeatureSet
    templates: list[Template]
    context: dict[str, str]
    tagsets: dict[str, list[str]]
    libraries: dict[str, str]
    lexicon_fingerprint: str | None
    roles: dict[str, dict[str, str]]  # the lexicon's descriptions, by roleset and label
    parser: list[str] | None  # the name and version of the spaCy pipeline whose syntax it learnt from
    # Format 1 records neither of these.
    columns: dict[str, float] | None = None  # see scheme.columns_used
    sentences: Ints | None = None  # the word_hashes of those that it was trained on, sorted


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    description: Description
    system: System
    blob: bytes
    reference: str  # where it came from: name:version, or a path
    name: str = ""  # in the registry, or else the file's stem
    version: int | None = None

    def __str__(self) -> str:
        return f"{self.reference} (sha256 {self.sha256})"

    def __repr__(self) -> str:
        return f"<Model {self}>"

    @property
    def has_reranker(self) -> bool:
        return self.system.options.reranker != "none"

    @property
    def parser(self) -> Parser | None:
        return Parser(*self.description.parser) if self.description.parser else None

    def check_parser(self, given: Parser | None) -> None:
        """Warn if the input's syntax comes from another spaCy pipeline than the training corpus's did."""
        if given and given != self.parser:
            log.warning(
                "%s learnt from the syntax of %s, and is given that of %s, so its output %s. %s",
                self.reference,
                self.parser or "its corpus",
                given,
                "may be worse" if self.parser and self.parser.name == given.name else "will be poor",
                remedy(given.name),
            )

    def __reduce__(self) -> tuple[object, ...]:
        return Model.from_blob, (self.blob, self.reference, self.name, self.version)

    def role(self, sense: str | None, label: str) -> str | None:
        """What the model's lexicon calls this role, such as giver for ARG0 of give.01."""
        return self.description.roles.get(sense or "", {}).get(role_label(label))

    def as_dict(self) -> dict[str, Any]:
        description = self.description
        return {
            "model": self.name,
            "version": self.version,
            "system": description.system,
            "feature_set": description.feature_set.name,
            "parameters": asdict(self.system.options),
            "size_bytes": len(self.blob),
            "sha256": self.sha256,
            "corpus_fingerprint": description.corpus_fingerprint,
            "lexicon_fingerprint": description.lexicon_fingerprint,
            "layer": description.layer,
            "parser": self.parser.name if self.parser else None,
            "parser_version": self.parser.version if self.parser else None,
            "libraries": description.libraries,
            "templates": description.feature_set.templates,
        }

    @classmethod
    def trained(
        cls,
        system: System,
        data: TrainingSet,
        feature_set: FeatureSet,
        fingerprint: str,
        layer: LayerName,
        parser: Parser | None,
    ) -> "Model":
        words = data.instances.syntax.words
        description = Description(
            system.options.system,
            fingerprint,
            layer,
            feature_set,
            sorted(data.instances.templates.values(), key=lambda template: template.name),
            context(),
            {name: sorted(pc.unique(words[name]).fill_null("_").to_pylist()) for name in TAGSETS},
            {library: metadata.version(library) for library in _LIBRARIES},
            data.lexicon.fingerprint if data.lexicon else None,
            data.lexicon.roles if data.lexicon else {},
            list(parser) if parser else None,
            columns_used(data.instances.templates.values(), data.instances.syntax),
            np.unique(word_hashes(data.instances.syntax.forms())[data.sentences]),
        )
        return cls(description, system, pack({"description": description, "system": system}), "the new model")

    @classmethod
    def from_blob(cls, blob: bytes, reference: str, name: str, version: int | None = None) -> "Model":
        archive = Archive(blob, reference)
        description = archive.restore("description", Description)
        if description.system not in SYSTEMS:
            raise ModelFileError(f"{reference} is a {description.system} model, from a newer srldb. Upgrade srldb.")
        return cls(description, archive.restore("system", SYSTEMS[description.system]), blob, reference, name, version)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.blob).hexdigest()

    def expect(self, sha256: str | None) -> "Model":
        """This model, if it has the checksum (or the first 8 or more of its digits) that the caller pinned."""
        if sha256 is not None and not (len(sha256) >= 8 and self.sha256.startswith(sha256.lower())):
            raise ModelFileError(f"{self.reference} has sha256 {self.sha256}, not the expected {sha256}.")
        return self

    def save(self, path: PathLike) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(self.blob)

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self.description.templates, self.description.context)

    def instances(self, syntax: Syntax, marked: Ints, decoding: Decoding, dropped: pa.Table | None = None) -> Instances:
        return self._extractor.batch(
            syntax, self.system.find_predicates if decoding.find_predicates else marked, dropped
        )

    def label_batch(self, syntax: Syntax, marked: Ints, decoding: Decoding, gold: Semantics | None = None) -> Labelling:
        pruner = self.system.pruner if len(syntax) > _FEW_WORDS else None
        instances = self.instances(syntax, marked, decoding, pruner.dropped if pruner else None)
        return label_in_groups(self.system, instances, decoding, gold)

    def label(
        self,
        sentences: Iterable[Sentence],
        *,
        predicates: str = "auto",
        layer: LayerName | None = None,
        reranker: bool = True,
        min_probability: float = 0.0,
    ) -> list[Sentence]:
        """The sentences with this model's predicates, senses and arguments in place of their own.

        `predicates` is `given` for the marked ones, `find`, or `auto`: find them in plain CoNLL-U only.
        """
        return list(
            self.stream(
                sentences, predicates=predicates, layer=layer, reranker=reranker, min_probability=min_probability
            )
        )

    def stream(
        self,
        sentences: Iterable[Sentence],
        *,
        predicates: str = "auto",
        layer: LayerName | None = None,
        reranker: bool = True,
        min_probability: float = 0.0,
    ) -> Iterator[Sentence]:
        """Like `label`, a batch at a time."""
        self.warn_of_protocol()
        request, scheme = Request(predicates, layer, reranker, min_probability), self.scheme_check()
        settled, marks = None, 0
        for batch in in_batches(map(checked, sentences)):
            if not settled and (first := next((each for each in batch if not each.fault), None)):
                settled = request.settled(first.layout, first.default_layer)
                if predicates == "auto":
                    settled.announce()
            labelled, tags = self.label_sentences(batch, settled or request)
            scheme.add(tags)
            marks += sum(len(each.predicates) for each in labelled)
            yield from labelled
        if settled and not marks:
            settled.warn_of_no_marks()

    def warn_of_protocol(self) -> None:
        if protocol := self.system.options.protocol:
            log.warning("%s learnt under the %s protocol: verbs and numbered roles only.", self.reference, protocol)

    def scheme_check(self) -> SchemeCheck:
        return SchemeCheck(self.reference, self.description.tagsets, self._columns, self.parser)

    @cached_property
    def _columns(self) -> dict[str, float]:
        """Where the model does not record them: those that a template with a learnt value reads and nothing else."""
        if self.description.columns is not None:
            return self.description.columns
        vocabularies = (each for space in self.system.spaces() for each in space.values.items())
        learnt = {name for name, values in vocabularies if pc.any(pc.not_equal(values, "")).as_py()}
        templates = [each for each in self.description.templates if each.name in learnt and each.name != LEMMA]
        usual = {"lemma": 1.0, "upos": 1.0, "feats": 0.5}
        return {name: usual[name] for name in OPTIONAL_COLUMNS if any(reads_column(each, name) for each in templates)}

    def label_sentences(self, given: Sequence[Sentence], request: Request) -> tuple[list[Sentence], Tags]:
        """One batch under a settled request, and the tags that it has. Faulty sentences stay as they are."""
        batch = [sentence for sentence in given if not sentence.fault]
        if not batch:
            return list(given), {}
        assert request.layer
        syntax, decoding = Syntax.of(batch, request.layer), Decoding(request.predicates == "find", request.reranker)
        marked = [
            start + each.token - 1
            for start, own in zip(syntax.starts.tolist(), batch, strict=False)
            for each in own.predicates
        ]
        results: list[list[Predicate]] = []
        for part, own in syntax.batches(np.array(marked, dtype=np.int64), finding=decoding.find_predicates):
            results += self.label_batch(part, own, decoding).semantics.above(request.min_probability).by_sentence(part)
        if request.phrases:
            results = [
                phrased(each, self._described(own), request.layer) for each, own in zip(batch, results, strict=True)
            ]
        labelled = (
            replace(each, predicates=own, source=None, unannotated=each.unannotated and not decoding.find_predicates)
            for each, own in zip(batch, results, strict=True)
        )
        return [sentence if sentence.fault else next(labelled) for sentence in given], tags_of(syntax)

    def _described(self, predicates: list[Predicate]) -> list[Predicate]:
        if not self.description.roles:
            return predicates
        return [
            each._replace(
                arguments=[own._replace(description=self.role(each.sense, own.label)) for own in each.arguments]
            )
            for each in predicates
        ]

    def label_text(
        self, text: str, *, spacy: PathLike | None = None, reranker: bool = True, min_probability: float = 0.0
    ) -> list[Sentence]:
        """Split and parse a text with the model's spaCy pipeline, or with `spacy`, and label it."""
        pipeline = load_pipeline(self.pipeline_source(spacy))
        self.check_parser(pipeline.parser)
        sentences = list(pipeline.sentences(paragraphs([text], "text")))
        for number, sentence in enumerate(sentences, 1):
            if sentence.fault:
                log.warning("Sentence %d is not labelled: %s", number, sentence.fault)
        return self.label(sentences, predicates="find", reranker=reranker, min_probability=min_probability)

    def pipeline_source(self, given: PathLike | None, folder: str | None = None) -> str:
        """The spaCy pipeline to use: the given one, else the recorded one, from `folder` or as it is installed."""
        if given is not None:
            return str(Path(given).resolve() if Path(given).is_dir() else given)
        installed = installed_pipelines()
        if not self.parser:
            raise SrldbError(
                f"{self.reference} learnt from its corpus's own syntax, so it names no spaCy pipeline to parse text. "
                f"{remedy('PIPELINE')} Or give --spacy a pipeline that follows the corpus's scheme."
            )
        if folder and Path(folder).is_dir():
            return folder
        # A pipeline is code, so a name in a model's file never leads to a folder or to any other package.
        if self.parser.name not in installed:
            raise not_installed(self.parser.name)
        return self.parser.name


def load_model(path: PathLike, *, expect_sha256: str | None = None) -> Model:
    """Load an exported model."""
    try:
        if Path(path).stat().st_size > MAX_UNPACKED:
            raise ModelFileError(f"{path} is larger than 2 GB, which is the limit for a model.")
        blob = Path(path).read_bytes()
    except OSError as error:
        raise ModelFileError(f"The model {path} cannot be read: {error.strerror}.") from error
    return Model.from_blob(blob, str(path), Path(path).stem).expect(expect_sha256)
