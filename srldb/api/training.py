"""Training a model of any system, storing it, and scoring it on a dev corpus or by cross-validation."""

import hashlib
import logging
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._util.errors import SrldbError, StoreError
from .._util.plurals import count_of
from ..analysis.coverage import likely_unannotated
from ..analysis.output import Output
from ..corpus.lexicon import Lexicon
from ..corpus.rules import is_bracketed
from ..corpus.sentence import NO_LAYER, LayerName
from ..models.description import Description
from ..models.labeller import Labeller
from ..models.model import Model, uses_reranker
from ..models.provenance import Provenance
from ..parallel.workers import Workers, executor_for
from ..scoring.protocol import check_protocol, restrict
from ..store import models, statistics
from ..store.corpora import Corpus
from ..store.models import StagedModel
from ..store.runs import Run, Settings
from ..systems import registry
from ..systems.protocol import Decoding
from ..systems.training import Epoch, RecordsEpochs, Trainer, TrainingData
from .evaluation import evaluate, label_into, layer_read, store_run, training_overlap
from .resources import StoredResources
from .workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    """The result of training: the stored model, and its runs on the dev corpus and by cross-validation, if any."""

    model: Model
    dev_run: Run | None
    cv_run: Run | None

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
        }


def train(
    workspace: Workspace,
    corpus: Corpus,
    name: str,
    options: dict[str, Any],
    *,
    dev: Corpus | None,
    cv: int | None,
    lexicon: Lexicon | None,
    parent: Model | None,
    layer: str | None,
    jobs: int | None,
    provenance: Provenance | None = None,
) -> Trained:
    """Train, store and score a model. `options` holds the name of the system and the options for its trainer."""
    options = {key: value for key, value in options.items() if value is not None}
    kind = options.pop("system", "encoder" if parent else "pipeline")
    seed, protocol = options.get("seed", 0), options.get("protocol")
    needs_trees, words_only = "trees" in registry.system_class(kind).needs, layer == NO_LAYER
    models.check_name(name)
    check_training_corpus(corpus)
    training_layer = layer_read(corpus, layer, needs_trees=needs_trees)
    sources = [each and each.fingerprint for each in (corpus, dev, lexicon)]
    digest = _digest(kind, sorted((options | {"device": None}).items()), sources, parent and parent.sha256, layer, cv)
    resources = StoredResources(workspace, corpus, training_layer, jobs, parent=parent, training=digest)
    trainer = registry.trainer_class(kind)(options, resources)
    data = replace(training_data(workspace, corpus, training_layer, seed), lexicon=lexicon)
    dev_data = None
    if dev:
        dev.require_semantics("score against")
        dev_data = TrainingData.of(*workspace.columns(dev, layer_read(dev, layer, needs_trees=needs_trees)), seed)
        if words_only:
            dev_data = replace(dev_data, syntax=dev_data.syntax.only_forms())
        _warn_of_overlap(workspace, dev, corpus)
    if check_protocol(protocol):
        data = _under_protocol(data, corpus)
        dev_data = _under_protocol(dev_data, dev) if dev and dev_data else None
    if cv is not None:
        _check_folds(data, cv)

    with executor_for(jobs) as executor:
        workers = Workers(executor, workspace.progress)
        system = trainer.train(data, dev_data, workers)
        description = Description.of(
            kind,
            system,
            data,
            fingerprint=corpus.fingerprint,
            layer=training_layer,
            protocol=protocol,
            parser=corpus.parser_of(training_layer),
            provenance=provenance,
        )
        description = description.continuing(parent.description) if parent else description
        epochs = trainer.epochs if isinstance(trainer, RecordsEpochs) else []
        model = store_model(workspace, Model.trained(description, system), name, corpus.name, epochs)
        if not cv:  # now, so that they are not left behind if the evaluation is stopped
            resources.remove_checkpoints()
        dev_run = evaluate(workspace, model, dev, Decoding(threads=jobs), layer=layer) if dev else None
        cv_run = (
            _cross_validate(workspace, model, corpus, trainer, data, cv, workers, words_only, parent) if cv else None
        )
    resources.remove_checkpoints()
    return Trained(model, dev_run, cv_run)


def _digest(*settings: object) -> str:
    return hashlib.sha256(ascii(settings).encode()).hexdigest()[:16]


def check_training_corpus(corpus: Corpus) -> None:
    corpus.require_semantics("learn from")
    if not corpus.arguments:
        raise SrldbError(f"The corpus '{corpus.name}' has predicates but no arguments to learn from.")
    if corpus.labelled_by:
        log.warning("'%s' is the output of %s: the model will learn its errors.", corpus.name, corpus.labelled_by)


def training_data(workspace: Workspace, corpus: Corpus, layer: LayerName, seed: int) -> TrainingData:
    """Return a corpus's training data, without the sentences that were never annotated.

    Those would teach the model that their verbs are not predicates.
    """
    (syntax, gold), annotated = workspace.columns(corpus, layer), workspace.annotated(corpus, "learnt from")
    if is_bracketed(corpus.layout):
        syntax.require_words(f"The corpus '{corpus.name}'")
    if (suspects := likely_unannotated(syntax, gold, annotated)).any():
        log.warning(
            "In '%s', %d sentences have no predicate though their words suggest one (the first is sentence %d). "
            "If they were never annotated, they will teach the model to miss predicates. Leave them out with "
            "`srldb corpus subset`, for instance with --where 'predicates > 0'.",
            corpus.name,
            suspects.sum(),
            suspects.argmax() + 1,
        )
    return TrainingData.of(syntax, gold, seed).only(annotated)


def _under_protocol(data: TrainingData, corpus: Corpus) -> TrainingData:
    gold, sentences = restrict(data.syntax, data.corpus_gold, f"'{corpus.name}'")
    return replace(data, corpus_gold=gold, sentences=sentences)


def _warn_of_overlap(workspace: Workspace, dev: Corpus, training: Corpus) -> None:
    with workspace.database.reading() as session:
        shared = statistics.overlap(session, dev, training)
    if shared:
        log.warning(
            "'%s' overlaps '%s': the training data also has %d of its %s, counting only those with predicates. "
            "This inflates the scores. Run `srldb corpus check` with both names to list them.",
            dev.name,
            training.name,
            len(shared),
            count_of(dev.sentences, "sentence"),
        )


def store_model(
    workspace: Workspace, model: Model, name: str, corpus: str | None = None, epochs: Sequence[Epoch] = ()
) -> Model:
    """Store the model. If the store cannot be written, save it to a file so that the training is not lost."""
    workspace.progress("Storing the model", 0, 1)
    staged = StagedModel.of(model, epochs)
    try:
        with workspace.database.patient().writing() as session:
            stored = models.add(session, name, staged, corpus)
    except StoreError as error:
        path = Path(f"{name}-{model.sha256[:8]}.srlmodel")
        model.save(path)
        store = str(workspace.database.path)
        command = shlex.join(["srldb", "--db", store, "model", "import", str(path), "--name", name])
        raise type(error)(f"{error}\nThe trained model is safe in {path}. Store it with:\n  {command}") from error
    workspace.progress("Storing the model", 1, 1)
    return stored


def _check_folds(data: TrainingData, count: int) -> None:
    if count < 2:
        raise SrldbError(f"Cross-validation needs at least 2 folds, not {count}.")
    if data.distinct_examples < count:
        raise SrldbError(
            f"{count} folds need at least {count} different sentences with arguments; the corpus has "
            f"{data.distinct_examples}."
        )


def _cross_validate(
    workspace: Workspace,
    model: Model,
    corpus: Corpus,
    trainer: Trainer,
    data: TrainingData,
    count: int,
    workers: Workers,
    words_only: bool,
    parent: Model | None,
) -> Run:
    """Label each fold with a system trained on the other folds, and store the result as a run of `model`."""
    description, fold = model.description, data.folds(count)
    output, decoding = (
        Output(data.syntax, data.corpus_gold),
        Decoding(gold_senses=bool(description.protocol), threads=workers.executor.size),
    )
    reranked = False
    for number in range(count):
        system = trainer.train(
            data.only(fold != number), None, replace(workers, prefix=f"Fold {number + 1} of {count}. ")
        )
        reranked |= uses_reranker(system)
        label_into(
            output,
            Labeller(system, description, model.reference),
            decoding,
            fold == number,
            workspace,
            words_only=words_only,
        )
    # Sentences with the same words share a fold, so only a parent can have seen them.
    overlap = training_overlap(workspace, parent, data.syntax) if parent else 0
    if parent and overlap:
        log.warning(
            "%s was trained on %d of these sentences, which inflates the folds' scores.", parent.reference, overlap
        )
    settings = Settings(
        model.name,
        NO_LAYER if words_only else description.layer,
        model.version,
        model.sha256,
        reranked,
        gold_senses=decoding.gold_senses,
        protocol=description.protocol,
        on_training_data=False,
        training_overlap=overlap,
        folds=count,
    )
    return store_run(workspace, corpus, settings, output)
