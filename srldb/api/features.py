"""Templates, feature sets and their stored instances."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..analysis.coverage import likely_unannotated
from ..analysis.template_profile import Profile, profile
from ..corpus.columns import Semantics, Syntax
from ..corpus.reader import read
from ..exceptions import StoreError, UnknownNameError
from ..features import feats_files
from ..features.definition import check_repeatable, define
from ..features.extractor import Extractor
from ..features.instances import Instances
from ..features.sets import FeatureSet, built_in_sets
from ..features.templates import SENSE, Template, built_in_templates, resolve
from ..files import PathLike
from ..sample import SAMPLE
from ..store import corpora, feature_sets, instances, selections
from ..store.corpora import Corpus
from ..store.instances import Content
from ..systems.model import system_named
from ..systems.options import Options
from ..systems.system import TrainingSet
from .models import Models, Reference

log = logging.getLogger(__name__)

CHECKED_WORDS = 2_000  # on which a new template must give the same values twice


class Materialized(NamedTuple):
    corpus: str
    layer: str
    feature_set: str
    templates: int
    extracted: int  # the others were stored already


class Features(Models):
    def templates(self) -> dict[str, Template]:
        """All templates by name. Without a store, the built-in ones."""
        if not self._database.exists():
            return built_in_templates()
        with self._database.reading() as session:
            return feature_sets.catalogue(session)

    def feature_sets(self) -> dict[str, FeatureSet]:
        """All feature sets by name. Without a store, the built-in ones."""
        if not self._database.exists():
            return built_in_sets()
        with self._database.reading() as session:
            return feature_sets.all_sets(session)

    def feature_set(self, name: str) -> FeatureSet:
        sets = self.feature_sets()
        if name not in sets:
            raise UnknownNameError.among("feature set", name, sets, "`srldb features sets` shows them all.")
        return sets[name]

    def define_template(self, name: str, sql: str, *, description: str = "", corpus: str | None = None) -> Profile:
        """Check and store a template over `pred`, `arg` and `words`, and return its values as `profile_template` does.

        Defining a name again changes later trainings, and no model that exists.
        """
        template = define(name, sql, description)
        source, syntax, gold = self._examples(corpus, None)
        check_repeatable(template, syntax.first(CHECKED_WORDS))
        own = Extractor([template]).corpus(syntax, gold.predicate, self._progress)
        with self._database.writing(create=True) as session:
            if feature_sets.put_template(session, template):
                log.info("%s had other SQL, which the models trained with it keep.", name)
        return profile([template], source, own, gold, None, None, 8)

    def derive_feature_set(
        self, base: str, name: str, *, add: Iterable[str] = (), drop: Iterable[str] = (), **recipe: Any
    ) -> FeatureSet:
        """Store a set with templates such as "ac:ArgPOS+Sense" added or dropped, or with another `pruning`,
        `reranker` or `core_labels`."""
        catalogue = self.templates()
        add, drop = ([each] if isinstance(each, str) else each for each in (add, drop))
        derived = self.feature_set(base).with_recipe(**recipe).dropping(drop, catalogue).adding(add, catalogue)
        return self._put_set(replace(derived, name=name))

    def import_feature_set(self, folder: PathLike, name: str | None = None, **recipe: Any) -> FeatureSet:
        """Store a folder of mate-tools .feats files, by default under the folder's name."""
        name = Path(folder).resolve().name if name is None else name
        return self._put_set(feats_files.read_folder(Path(folder), name, self.templates()).with_recipe(**recipe))

    def export_feature_set(self, name: str, folder: PathLike) -> None:
        feats_files.write_folder(self.feature_set(name), Path(folder), self.templates())

    def _put_set(self, feature_set: FeatureSet) -> FeatureSet:
        feature_sets.check_name(feature_set.name)
        with self._database.writing(create=True) as session:
            selections.require_none_unfinished(session, feature_set.name)
            feature_sets.put(session, feature_set)
        return feature_set

    def remove_features(self, name: str) -> str:
        """Remove a feature set or a template of one's own, and return which it was. No model changes."""
        with self._database.writing() as session:
            return feature_sets.remove(session, name)

    def materialize(
        self, corpus: str | None = None, features: str = "default", *, layer: str | None = None
    ) -> Materialized:
        """Store a corpus's instances of a feature set, for `feature_instances` to show and training to reuse."""
        record, feature_set = self.corpus(corpus), self.feature_set(features)
        content = Content(record.fingerprint, record.layer(layer))
        system, options = system_named("pipeline"), Options().resolved(feature_set)
        names = system.reads(system.complete(feature_set, options), options)
        own, _, extracted = self._instances(record, content, names)
        self._store_instances(content, feature_set, own)
        return Materialized(record.name, content.layer, feature_set.name, len(names), extracted)

    def _instances(
        self, corpus: Corpus, content: Content, names: Iterable[str], jobs: int | None = None
    ) -> tuple[Instances, Semantics, int]:
        """These templates' columns, from the store where it has them; the gold semantics; how many were extracted."""
        with self._database.reading() as session:
            catalogue = feature_sets.catalogue(session)
            templates = {name: resolve(name, catalogue)[0] for name in sorted({*names, SENSE})}
            corpora.require_unchanged(session, corpus)
            syntax = corpora.syntax(session, corpus, content.layer)
            gold = corpora.semantics(session, corpus, syntax)
            own = Instances(syntax, gold.predicate, templates, {})
            columns = instances.read(session, content, own)
        missing = [template for name, template in templates.items() if name not in columns and name != SENSE]
        if missing:
            columns |= Extractor(missing).corpus(syntax, gold.predicate, self._progress, jobs).columns
        return replace(own, columns=columns).with_senses(gold.predicate, gold.sense), gold, len(missing)

    def _store_instances(self, content: Content, feature_set: FeatureSet, own: Instances) -> None:
        with self._database.reading() as session:
            if instances.is_materialized(session, content, feature_set.name, own.templates.values()):
                return
        with self._database.writing() as session:
            feature_sets.ensure(session, feature_set)
            instances.write(session, content, feature_set.name, own)

    def _cached_instances(
        self, corpus: Corpus, content: Content, feature_set: FeatureSet, names: Iterable[str], jobs: int | None
    ) -> tuple[Instances, Semantics]:
        """For work that the instances only serve: it goes on if they cannot be stored."""
        own, gold, _ = self._instances(corpus, content, names, jobs)
        try:
            self._store_instances(content, feature_set, own)
        except StoreError as error:
            log.warning("The feature instances were not stored. %s", error)
        return own, gold

    def _training_set(self, corpus: Corpus, own: Instances, gold: Semantics, seed: int) -> TrainingSet:
        """Without the sentences that were never annotated, which would teach that their verbs are no predicates."""
        annotated = self._annotated(corpus, "learnt from")
        if (suspects := likely_unannotated(own.syntax, gold, annotated)).any():
            log.warning(
                "In '%s', %d sentences have no predicate though their words suggest one (the first is sentence %d). "
                "If they were never annotated, they will teach the model to miss predicates. Leave them out with "
                "`srldb corpus subset`, for instance with --where 'predicates > 0'.",
                corpus.name,
                suspects.sum(),
                suspects.argmax() + 1,
            )
        return TrainingSet.of(own, gold, seed).only(annotated)

    def profile_template(
        self,
        name: str,
        corpus: str | None = None,
        *,
        stage: str | None = None,
        model: Reference | None = None,
        layer: str | None = None,
        limit: int = 15,
    ) -> Profile:
        """A template's or conjunction's commonest values, with their labels and their weights in a model.

        With no `corpus`, the values come from the largest one with gold semantics, or else from the bundled sample.
        With a `model`, a user's template is the one that the model was trained with.
        """
        catalogue, trained = self.templates(), self.model(model) if model else None
        own_templates = [each for each in trained.description.templates if not each.built_in] if trained else []
        parts = resolve(name, catalogue | {each.name: each for each in own_templates})
        for part in parts:
            if part.expression != catalogue.get(part.name, part).expression:
                log.info("%s has been redefined. This is the model's own definition.", part.name)
        source, syntax, gold = self._examples(corpus, layer)
        own = Extractor(parts).corpus(syntax, gold.predicate, self._progress).with_senses(gold.predicate, gold.sense)
        return profile(parts, source, own, gold, stage, trained.system if trained else None, limit)

    def _examples(self, corpus: str | None, layer: str | None) -> tuple[str, Syntax, Semantics]:
        if corpus is not None or self._database.exists():
            with self._database.reading() as session:
                stored = [corpora.get(session, corpus)] if corpus is not None else corpora.all_corpora(session)
                if corpus is not None:
                    stored[0].require_semantics("set the values against")
                if labelled := [each for each in stored if each.has_senses]:
                    record = max(labelled, key=lambda each: (not each.labelled_by, each.arguments))
                    syntax = corpora.syntax(session, record, record.layer(layer))
                    return record.name, syntax, corpora.semantics(session, record, syntax)
        sentences = list(read(SAMPLE))
        syntax = Syntax.of(sentences, "gold")
        return "the bundled sample", syntax, Semantics.of([each.predicates for each in sentences], syntax)
