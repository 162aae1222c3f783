"""Training a model of any system, storing it, and scoring it on a dev corpus or by cross-validation."""

import hashlib
import logging
import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .._util.errors import SrldbError, StoreError
from .._util.plurals import count_of
from ..corpus.lexicon import Lexicon
from ..corpus.sentence import NO_LAYER
from ..formats.labels import AnySpelling, spelling_of
from ..models.description import Description
from ..models.model import Model
from ..models.provenance import Provenance
from ..parallel.workers import Workers, executor_for
from ..scoring.protocol import check_protocol
from ..store import models
from ..store.corpora import Corpus
from ..store.models import StagedModel
from ..store.runs import Run
from ..systems import registry
from ..systems.encoder.system import Encoder
from ..systems.protocol import Decoding
from ..systems.spelling import in_spelling
from ..systems.training import Epoch, RecordsEpochs, TrainingData
from . import training_corpora
from .cross_validation import CrossValidation, Folds, cross_validate
from .evaluation import evaluate, layer_read
from .features import StoredFeatures
from .resources import StoredResources
from .training_corpora import Part, Usage, under_protocol
from .workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    """The result of training: the stored model, and its runs on the dev corpus and by cross-validation, if any."""

    model: Model
    dev_run: Run | None
    cv: Sequence[CrossValidation] = ()  # one for each training corpus that has sentences to score
    corpora: Sequence[Usage] = ()

    @property
    def cv_run(self) -> Run | None:
        """The cross-validation's run on the first training corpus."""
        return self.cv[0].run if self.cv else None

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def version(self) -> int | None:
        return self.model.version

    @property
    def run(self) -> Run | None:
        return self.dev_run or self.cv_run

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "version": self.version,
            "sha256": self.model.sha256,
            "run": self.run.id if self.run else None,
            "cv_run": self.cv_run.id if self.cv_run else None,
            "scores": self.run.scores.as_dict() if self.run else None,
            "cv": [each.as_dict() for each in self.cv],
            "corpora": [asdict(each) for each in self.corpora],
        }


def train(
    workspace: Workspace,
    corpora: Sequence[Corpus],
    name: str,
    options: dict[str, Any],
    *,
    dev: Corpus | None,
    cv: int | None,
    lexicon: Lexicon | None,
    parent: Model | None,
    layer: str | None,
    jobs: int | None,
    cv_by: str | None = None,
    checked_only: bool = False,
    provenance: Provenance | None = None,
) -> Trained:
    """Train, store and score a model. `options` holds the name of the system and the options for its trainer."""
    options = {key: value for key, value in options.items() if value is not None}
    kind = options.pop("system", "encoder" if parent else "pipeline")
    seed, protocol = options.get("seed", 0), options.get("protocol")
    needs, words_only = registry.system_class(kind).needs, layer == NO_LAYER
    layer_of = partial(layer_read, wanted=layer, needs_trees="trees" in needs)
    if cv_by and cv is None:
        raise SrldbError("--cv-by says how the folds of --cv are made, so give --cv too.")
    for corpus in corpora:
        training_corpora.check_training_corpus(corpus)
    libraries = [StoredFeatures(workspace, each, layer_of(each), jobs) for each in corpora]
    training_corpora.check_together(corpora)
    models.check_name(name)
    sources = [each and each.fingerprint for each in (*corpora, dev, lexicon)]
    if checked_only:  # checking a sentence makes a revision, but may leave the fingerprint as it was
        sources += [each.reference for each in corpora]
    digest = _digest(kind, sorted((options | {"device": None}).items()), sources, parent and parent.sha256, layer, cv)
    resources = StoredResources(workspace, libraries, parent, digest)
    trainer = registry.trainer_class(kind)(options, resources)

    parts = [Part.of(workspace, each.corpus, each.layer, seed, checked_only=checked_only) for each in libraries]
    if checked_only and not any(each.data.has_arguments.any() for each in parts):
        raise SrldbError(
            "--checked-only leaves nothing to learn from, as no checked sentence has an argument. Correct some "
            "sentences with `srldb import --update`, or confirm them by adding --checked."
        )
    if check_protocol(protocol):
        parts = [replace(each, data=under_protocol(each.data, each.corpus)) for each in parts]
    training_corpora.warn_of_other_schemes(parts, needs)
    used = training_corpora.without_repeats(parts)
    spelling = next(filter(None, (each.spelling for each in parts)), None)
    learnt_spelling = _spelling_learnt_by(parent) or spelling
    data = replace(training_corpora.joined(used, learnt_spelling), lexicon=lexicon)
    if not (parent and "spans" in parent.system.gives):
        data = training_corpora.without_scarce_spans(data)
    for part in used:
        part.usage.report()
    dev_data = None
    if dev:
        dev.require_semantics("score against")
        syntax, gold = workspace.columns(dev, layer_of(dev))
        dev_data = TrainingData.of(syntax.only_forms() if words_only else syntax, gold, seed)
        dev_data = under_protocol(dev_data, dev) if protocol else dev_data
        dev_data = replace(dev_data, corpus_gold=in_spelling(dev_data.corpus_gold, learnt_spelling))
        for part in used:
            _warn_of_overlap(dev, dev_data, part)
    folds = None if cv is None else Folds.of(workspace, parts, data, cv, cv_by or "sentence")

    with executor_for(jobs) as executor:
        workers = Workers(executor, workspace.progress)
        system = trainer.train(data, dev_data, workers)
        description = Description.of(
            kind,
            system,
            data,
            corpora=[each.used for each in used],
            spelling=spelling,
            protocol=protocol,
            parser=next(filter(None, (each.parser for each in parts)), None),
            provenance=provenance,
        )
        description = description.continuing(parent.description) if parent else description
        epochs = trainer.epochs if isinstance(trainer, RecordsEpochs) else []
        model = store_model(workspace, Model.trained(description, system), name, corpora, epochs)
        if not folds:  # now, so that they are not left behind if the evaluation is stopped
            resources.remove_checkpoints()
        dev_run = evaluate(workspace, model, dev, Decoding(threads=jobs), layer=layer) if dev else None
        results = (
            cross_validate(workspace, model, parts, data, folds, trainer, workers, words_only=words_only, parent=parent)
            if folds
            else []
        )
    resources.remove_checkpoints()
    return Trained(model, dev_run, results, [each.usage for each in used])


def _spelling_learnt_by(parent: Model | None) -> AnySpelling | None:
    """A model that goes on from a parent keeps its spelling inside, so that each role keeps its weights."""
    return spelling_of(parent.system.vocabulary.labels) if parent and isinstance(parent.system, Encoder) else None


def _digest(*settings: object) -> str:
    return hashlib.sha256(ascii(settings).encode()).hexdigest()[:16]


def _warn_of_overlap(dev: Corpus, dev_data: TrainingData, training: Part) -> None:
    is_learnt = np.isin(dev_data.draws, training.data.draws[training.data.sentences])
    syntax = dev_data.syntax
    if shared := np.intersect1d(np.flatnonzero(is_learnt), syntax.sentence[dev_data.corpus_gold.predicate]).size:
        log.warning(
            "'%s' overlaps '%s': the training data also has %d of its %s, counting only those with predicates. "
            "This inflates the scores. Run `srldb corpus check` with both names to list them.",
            dev.name,
            training.corpus.name,
            shared,
            count_of(dev.sentences, "sentence"),
        )


def store_model(
    workspace: Workspace, model: Model, name: str, corpora: Sequence[Corpus | None], epochs: Sequence[Epoch] = ()
) -> Model:
    """Store the model. If the store cannot be written, save it to a file so that the training is not lost."""
    workspace.progress("Storing the model", 0, 1)
    staged = StagedModel.of(model, epochs)
    try:
        with workspace.database.patient().writing() as session:
            stored = models.add(session, name, staged, corpora)
    except StoreError as error:
        path = Path(f"{name}-{model.sha256[:8]}.srlmodel")
        model.save(path)
        store = str(workspace.database.path)
        command = shlex.join(["srldb", "--db", store, "model", "import", str(path), "--name", name])
        raise type(error)(f"{error}\nThe trained model is safe in {path}. Store it with:\n  {command}") from error
    workspace.progress("Storing the model", 1, 1)
    return stored
