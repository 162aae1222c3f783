"""Training a model into the registry."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.output import Output
from ..exceptions import SrldbError, StoreError, UnknownNameError
from ..features.sets import FeatureSet, parse_entry
from ..scoring import protocol
from ..store import feature_sets, models
from ..store.corpora import Corpus
from ..store.instances import Content
from ..store.models import StagedModel
from ..store.runs import Run, Settings
from ..systems.model import Model, system_named
from ..systems.options import TUNABLE, Decoding, Options
from ..systems.system import TrainingSet
from ..systems.workers import Workers
from .evaluation import Evaluation
from .features import Features
from .review import Review


@dataclass(frozen=True)
class Trained:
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


class Training(Features, Evaluation, Review):
    def train(
        self,
        corpus: str | None = None,
        *,
        name: str | None = None,
        dev: str | None = None,
        cv: int | None = None,
        features: str | None = None,
        add: Iterable[str] = (),
        lexicon: str | None = None,
        layer: str | None = None,
        jobs: int | None = None,
        **options: Any,
    ) -> Trained:
        """Train and store the next version of `name`, and score it on `dev` or by `cv`-fold cross-validation.

        `add` holds entries such as "ac:ArgPOS+Sense". `options` are the fields of `Options`, such as
        `seed` or `c_ai`; `reranker=False` trains without one, and `tune=True` chooses the costs, beams and alpha
        that are not given.
        """
        chosen = checked_options(options)
        record = self.corpus(corpus)
        name = record.name if name is None else name
        models.check_name(name)
        self._check_training_corpus(record)
        if dev is not None:
            self.corpus(dev).require_semantics("score against")
            dev_layer = self.corpus(dev).layer(layer)
            if chosen.protocol:  # a corpus that it empties is better refused before training
                protocol.restrict(*self._content(self.corpus(dev), dev_layer), f"'{dev}'")
            self._warn_of_overlap(dev, record.name)
        frames = None if lexicon is None else self.lexicon(lexicon)
        system = system_named(chosen.system)
        base, additions = (
            self.feature_set(features or system.DEFAULT_FEATURES),
            [add] if isinstance(add, str) else [*add],
        )
        chosen, catalogue = system.resolve(base, chosen), self.templates()
        for addition in additions:
            if chosen.reranker == "none" and parse_entry(addition, catalogue)[0] == "reranker":
                raise SrldbError(f"--add {addition} does not apply to a model without a reranker.")
        feature_set = base.adding(additions, catalogue)
        complete = replace(system.complete(base, chosen).adding(additions, catalogue), name=feature_set.name)
        content = Content(record.fingerprint, record.layer(layer))
        instances, gold = self._cached_instances(record, content, feature_set, system.reads(complete, chosen), jobs)
        data, workers = (
            replace(self._training_set(record, instances, gold, chosen.seed), lexicon=frames),
            Workers(jobs, self._progress),
        )
        if chosen.protocol:
            gold, sentences = protocol.restrict(instances.syntax, gold, f"'{record.name}'")
            data = replace(data, corpus_gold=gold, sentences=sentences)
        held_out = _cross_validation_folds(data, cv) if cv is not None else []

        trained = system.train(data, complete, chosen, workers)
        model = Model.trained(trained, data, complete, *content, record.parser_of(content.layer))
        model = self._register(model, name, record, feature_set)
        dev_run = self.evaluate(model, dev, layer=layer) if dev is not None else None
        if not held_out:
            return Trained(model, dev_run, None)

        output, reranked = Output(instances.syntax, gold), False
        decoding = Decoding(gold_senses=bool(chosen.protocol))
        for number, sentences in enumerate(held_out, 1):
            own = replace(workers, prefix=f"Fold {number} of {cv}, ")
            fold = system.train(data.only(~sentences), complete, chosen, own)
            reranked |= fold.options.reranker != "none"
            output.count_lemmas(fold.lemma_counts(), data.only(sentences).words)
            marked = gold.predicate[data.only(sentences).words[gold.predicate]]
            output.add(fold.label(instances, marked, decoding, gold), instances.syntax)
        settings = Settings(
            name,
            content.layer,
            model.version,
            model.sha256,
            reranked,
            gold_senses=decoding.gold_senses,
            protocol=chosen.protocol,
            on_training_data=False,
            training_overlap=0,  # sentences with the same words share a fold
            folds=cv,
        )
        return Trained(model, dev_run, self._store_run(record, settings, output))

    def _register(self, model: Model, name: str, corpus: Corpus, feature_set: FeatureSet) -> Model:
        self._progress("Storing the model", 0, 1)
        staged = StagedModel.of(model)
        try:
            with self._patient_database.writing() as session:
                feature_sets.ensure(session, feature_set)
                stored = models.add(session, name, staged, corpus.name)
        except StoreError as error:
            path = Path(f"{name}-{model.sha256[:8]}.srlmodel")
            model.save(path)
            command = shlex.join(["srldb", "--db", str(self.path), "model", "import", str(path), "--name", name])
            raise type(error)(f"{error}\nThe trained model is safe in {path}. Store it with:\n  {command}") from error
        self._progress("Storing the model", 1, 1)
        return stored


def checked_options(options: dict[str, Any]) -> Options:
    given = {name: value for name, value in options.items() if value is not None}
    known = {field.name for field in fields(Options)} - {"tuned"} | {"tune"}
    for name in options.keys() - known:
        raise UnknownNameError.among("option of training", name, known)
    if isinstance(reranker := given.get("reranker"), bool):
        given["reranker"] = None if reranker else "none"
    if given.pop("tune", False):
        given["tuned"] = [name for name in TUNABLE if name not in given]
    return Options(**given)


def _cross_validation_folds(data: TrainingSet, count: int) -> list[Any]:
    """The held-out sentences of each fold."""
    if count < 2:
        raise SrldbError(f"Cross-validation takes at least 2 folds, not {count}.")
    different = len(np.unique(data.draws[data.annotated]))
    if different < count:
        raise SrldbError(f"{count} folds take as many different sentences with arguments; the corpus has {different}.")
    fold = data.folds(count)
    return [fold == number for number in range(count)]
