"""A model: a trained system with the SQL of its templates and its lineage. It needs no store."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ..arrays import Ints
from ..corpus.columns import Semantics, Syntax, in_batches
from ..corpus.sentence import LayerName, Predicate, Sentence
from ..exceptions import ModelFileError, SrldbError, UnknownNameError
from ..features.extractor import Extractor
from ..features.instances import Instances
from ..features.sets import FeatureSet
from ..features.templates import Template, context
from ..files import PathLike, replacing
from ..lexicon import role_label
from .crf.labeller import Crf
from .model_file import MAX_UNPACKED, Archive, pack
from .options import Decoding
from .pipeline.labeller import Pipeline
from .system import Labelling, System, TrainingSet

log = logging.getLogger(__name__)

SYSTEMS: dict[str, type[System]] = {"pipeline": Pipeline, "crf": Crf}
PREDICATE_MODES = ("auto", "given", "find")

# Above this share of unknown tags or relations, the input follows another scheme than the model's.
UNKNOWN_SHARE = 0.1
_TAGSETS = {"pos": "POS tags", "deprel": "dependency labels"}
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
            "libraries": description.libraries,
            "templates": description.feature_set.templates,
        }

    @classmethod
    def trained(
        cls, system: System, data: TrainingSet, feature_set: FeatureSet, fingerprint: str, layer: LayerName
    ) -> "Model":
        words = data.instances.syntax.words
        description = Description(
            system.options.system,
            fingerprint,
            layer,
            feature_set,
            sorted(data.instances.templates.values(), key=lambda template: template.name),
            context(),
            {name: sorted(pc.unique(words[name]).fill_null("_").to_pylist()) for name in _TAGSETS},
            {library: metadata.version(library) for library in _LIBRARIES},
            data.lexicon.fingerprint if data.lexicon else None,
            data.lexicon.roles if data.lexicon else {},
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

    def instances(self, syntax: Syntax, marked: Ints, decoding: Decoding) -> Instances:
        return self._extractor.batch(syntax, self.system.find_predicates if decoding.find_predicates else marked)

    def label_batch(self, syntax: Syntax, marked: Ints, decoding: Decoding, gold: Semantics | None = None) -> Labelling:
        instances = self.instances(syntax, marked, decoding)
        return self.system.label(instances, instances.predicates, decoding, gold)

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
        if not 0 <= min_probability <= 1:
            raise SrldbError(f"A probability is from 0 to 1, not {min_probability}.")
        if protocol := self.system.options.protocol:
            log.warning("%s learnt under the %s protocol: verbs and numbered roles only.", self.reference, protocol)
        decoding, scheme, marks = None, SchemeCheck(self), 0
        for given in in_batches(sentences):
            batch = [sentence for sentence in given if not sentence.fault]
            if not batch:
                yield from given
                continue
            decoding = decoding or Decoding(_finds_predicates(predicates, batch[0]), reranker)
            layer = layer or batch[0].default_layer
            syntax = Syntax.of(batch, layer)
            scheme.add(syntax)
            marked = [
                start + each.token - 1
                for start, own in zip(syntax.starts.tolist(), batch, strict=False)
                for each in own.predicates
            ]
            marks += len(marked)
            results: list[list[Predicate]] = []
            for part, own in syntax.batches(np.array(marked, dtype=np.int64), finding=decoding.find_predicates):
                results += self.label_batch(part, own, decoding).semantics.above(min_probability).by_sentence(part)
            labelled = map(Sentence.with_predicates, batch, results)
            yield from (sentence if sentence.fault else next(labelled) for sentence in given)
        if decoding and not decoding.find_predicates and not marks:
            log.warning("The input marks no predicate, so nothing was labelled. Try --predicates find.")


def _finds_predicates(mode: str, first: Sentence) -> bool:
    if mode not in PREDICATE_MODES:
        raise UnknownNameError.among("way to get predicates", mode, PREDICATE_MODES)
    if mode != "auto":
        return mode == "find"
    plain = first.layout.startswith("conllu")
    log.info(
        "Predicates: %s.",
        "found by the model, as the input is plain CoNLL-U" if plain else "given by the input's marks",
    )
    return plain


class SchemeCheck:
    """Warns, once each, when much of the input's tags or relations are unknown to the model."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._counts = {name: Counter[str]() for name in _TAGSETS}

    def add(self, syntax: Syntax) -> None:
        for name, counts in list(self._counts.items()):
            found = pc.value_counts(syntax.words[name].fill_null("_"))
            counts.update(dict(zip(found.field(0).to_pylist(), found.field(1).to_pylist(), strict=True)))
            known = set(self._model.description.tagsets[name])
            unknown = Counter({tag: count for tag, count in counts.items() if tag not in known})
            if unknown.total() > UNKNOWN_SHARE * counts.total():
                del self._counts[name]
                log.warning(
                    "%.0f%% of the input's %s are unknown to %s (such as %s), so its output will be poor. "
                    "Use the tagger and parser of its training corpus, or train on this scheme.",
                    100 * unknown.total() / counts.total(),
                    _TAGSETS[name],
                    self._model.reference,
                    ", ".join(tag for tag, _ in unknown.most_common(4)),
                )


def load_model(path: PathLike, *, expect_sha256: str | None = None) -> Model:
    """Load an exported model."""
    try:
        if Path(path).stat().st_size > MAX_UNPACKED:
            raise ModelFileError(f"{path} is larger than 2 GB, which is the limit for a model.")
        blob = Path(path).read_bytes()
    except OSError as error:
        raise ModelFileError(f"The model {path} cannot be read: {error.strerror}.") from error
    return Model.from_blob(blob, str(path), Path(path).stem).expect(expect_sha256)
