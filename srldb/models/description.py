"""The metadata that every model records about its training."""

from dataclasses import dataclass, field, replace
from importlib import metadata

import numpy as np

from .._util.arrays import Ints
from ..corpus.lexicon import role_label
from ..corpus.sentence import LayerName, Parser
from ..corpus.splits import word_hashes
from ..formats.labels import AnySpelling
from ..systems.protocol import System
from ..systems.training import TrainingData
from .input_check import columns_used, tagsets_used
from .provenance import Provenance

_LIBRARIES = ("srldb", "duckdb", "liblinear-official", "numpy", "python-crfsuite", "scipy")
_ENCODER_LIBRARIES = ("srldb", "duckdb", "numpy", "onnx", "onnxruntime", "tokenizers", "torch", "transformers")


@dataclass(frozen=True)
class CorpusUsed:
    """One of a model's training corpora."""

    fingerprint: str
    language: str | None
    layer: LayerName
    sentences: int | None = None  # how many the model learnt from; unknown for a model of format 1
    model_labelled: int | None = None  # how many of those had a model's labels, which nobody had checked


@dataclass(frozen=True)
class Description:
    """How a model was trained, and on what data.

    It holds no model name, version, timestamp or path, so that identical training gives an identical file.
    """

    system: str  # a name in the registry of systems
    corpus_fingerprint: str  # this and the layer are those of the first training corpus
    layer: LayerName
    protocol: str | None
    tagsets: dict[str, list[str]]
    # The optional columns that the model reads, each with the fraction of training words that had a value.
    columns: dict[str, float]
    sentences: Ints | None  # the word_hashes of the training sentences; unknown for a model of format 1
    libraries: dict[str, str]
    lexicon_fingerprint: str | None
    roles: dict[str, dict[str, str]]  # the lexicon's descriptions, by roleset and label
    parser: Parser | None  # the spaCy pipeline that parsed the training corpus
    provenance: Provenance | None = None  # known only for a model of `srldb setup`, and for those made from one
    corpora: list[CorpusUsed] = field(default_factory=list)  # empty in format 1, so read `training_corpora`
    spelling: AnySpelling | None = None  # of the roles in the output; None leaves them as the system gives them

    @classmethod
    def of(
        cls,
        name: str,
        system: System,
        data: TrainingData,
        *,
        corpora: list[CorpusUsed],
        spelling: AnySpelling | None,
        protocol: str | None,
        parser: Parser | None,
        provenance: Provenance | None,
    ) -> "Description":
        return cls(
            name,
            corpora[0].fingerprint,
            corpora[0].layer,
            protocol,
            tagsets_used(system, data.syntax),
            columns_used(system, data.syntax),
            np.unique(word_hashes(data.syntax.forms())[data.sentences]),
            {
                library: metadata.version(library)
                for library in (_ENCODER_LIBRARIES if name == "encoder" else _LIBRARIES)
            },
            data.lexicon.fingerprint if data.lexicon else None,
            data.lexicon.roles if data.lexicon else {},
            parser,
            provenance,
            corpora,
            spelling,
        )

    @property
    def training_corpora(self) -> list[CorpusUsed]:
        return self.corpora or [CorpusUsed(self.corpus_fingerprint, None, self.layer)]

    @property
    def fingerprints(self) -> list[str]:
        return [each.fingerprint for each in self.training_corpora]

    def continuing(self, parent: "Description") -> "Description":
        """Return the description of a model that went on from `parent`, whose data and lexicon it also knows."""
        known = np.unique(np.concatenate([each for each in (self.sentences, parent.sentences) if each is not None]))
        lexicon = self if self.lexicon_fingerprint else parent
        return replace(
            self,
            sentences=known,
            lexicon_fingerprint=lexicon.lexicon_fingerprint,
            roles=lexicon.roles,
            provenance=_joint_provenance([parent, self]),
        )

    def role(self, sense: str | None, label: str) -> str | None:
        return self.roles.get(sense or "", {}).get(role_label(label))


def _joint_provenance(descriptions: list[Description]) -> Provenance | None:
    def data_of(some: list[Description]) -> set[str | None]:
        return {key for each in some for key in (*each.fingerprints, each.lexicon_fingerprint)} - {None}

    recorded = [each.provenance for each in descriptions if each.provenance]
    uncredited = data_of(descriptions) - data_of([each for each in descriptions if each.provenance])
    return Provenance.inherited(recorded, with_other_data=bool(uncredited)) if recorded else None
