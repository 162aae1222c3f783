"""Templates, feature sets and their stored instances."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from .._util.errors import StoreError, UnknownNameError
from .._util.plurals import count_of
from ..analysis.template_profile import Profile, profile
from ..corpus.columns import Semantics, Syntax
from ..corpus.sentence import LayerName
from ..features import pieces
from ..features.definition import check_repeatable, define
from ..features.extractor import Extractor
from ..features.instances import Instances
from ..features.sets import FeatureSet, built_in_sets
from ..features.templates import SENSE, Template, built_in_templates, resolve
from ..formats.reader import read
from ..models.model import Model
from ..sample import SAMPLE
from ..store import corpora, feature_sets, instances, selections
from ..store.corpora import Corpus
from ..store.instances import Content
from ..systems.linear.options import Options
from ..systems.linear.pipeline.trainer import PipelineTrainer
from ..systems.linear.training.trainer import templates_read
from .workspace import Workspace

log = logging.getLogger(__name__)

CHECKED_WORDS = 2_000  # a new template must give the same values twice on this many words


class Materialized(NamedTuple):
    corpus: str
    layer: str
    feature_set: str
    templates: int
    extracted: int  # templates that were not stored yet for some or all of the corpus


def templates(workspace: Workspace) -> dict[str, Template]:
    if not workspace.database.exists():
        return built_in_templates()
    with workspace.database.reading() as session:
        return feature_sets.catalogue(session)


def all_sets(workspace: Workspace) -> dict[str, FeatureSet]:
    if not workspace.database.exists():
        return built_in_sets()
    with workspace.database.reading() as session:
        return feature_sets.all_sets(session)


def feature_set(workspace: Workspace, name: str) -> FeatureSet:
    sets = all_sets(workspace)
    if name not in sets:
        raise UnknownNameError.among("feature set", name, sets, "`srldb features sets` shows them all.")
    return sets[name]


def put_set(workspace: Workspace, new: FeatureSet) -> FeatureSet:
    feature_sets.check_name(new.name)
    with workspace.database.writing(create=True) as session:
        selections.require_none_unfinished(session, new.name)
        feature_sets.put(session, new)
    return new


def derive_set(
    workspace: Workspace, base: FeatureSet, name: str, add: Iterable[str], drop: Iterable[str]
) -> FeatureSet:
    catalogue = templates(workspace)
    add, drop = ([each] if isinstance(each, str) else each for each in (add, drop))
    return put_set(workspace, replace(base.dropping(drop, catalogue).adding(add, catalogue), name=name))


@dataclass(frozen=True)
class StoredFeatures:
    """A store's templates and sets, and their instances for one corpus."""

    workspace: Workspace
    corpus: Corpus
    layer: LayerName
    jobs: int | None = None

    @cached_property
    def _content(self) -> Content:
        with self.workspace.database.reading() as session:
            corpora.require_unchanged(session, self.corpus)
            return Content.of(session, self.corpus, self.layer)

    def templates(self) -> dict[str, Template]:
        return templates(self.workspace)

    def feature_set(self, name: str) -> FeatureSet:
        return feature_set(self.workspace, name)

    def instances(self, feature_set: FeatureSet, names: Iterable[str]) -> Instances:
        """Return the instances and try to store them. They are only a cache, so a failed write is just a warning."""
        found = self.read_or_extract(names)[0]
        try:
            self.store(feature_set, found)
        except StoreError as error:
            log.warning("The feature instances were not stored. %s", error)
        return found

    def read_or_extract(self, names: Iterable[str]) -> tuple[Instances, int]:
        """Return the instances of these templates, and the number of templates that had to be extracted."""
        with self.workspace.database.reading() as session:  # the reads inside share its connection
            catalogue, (syntax, gold) = self.templates(), self.workspace.columns(self.corpus, self.layer)
            wanted = {name: resolve(name, catalogue)[0] for name in sorted({*names, SENSE})}
            empty = Instances(syntax, gold.predicate, wanted, {})
            known = instances.read(session, self._content, empty)
        gaps = pieces.gaps(empty, known)
        if any(known.values()):
            self._log_reuse(gaps)
        found = pieces.completed(empty, known, gaps, self.workspace.progress, self.jobs)
        return found.with_senses(gold.predicate, gold.sense), sum(len(gap.templates) for gap in gaps)

    def _log_reuse(self, gaps: Sequence[pieces.Gap]) -> None:
        if not gaps:
            log.info("Reusing the stored features of '%s': there is nothing to extract.", self.corpus.name)
            return
        counts = {
            "sentence": len({each for gap in gaps for each in gap.sentences.tolist() if gap.has_word_templates}),
            "predicate": len({each for gap in gaps for each in gap.predicates.tolist()}),
        }
        log.info(
            "Reusing the stored features of '%s', and extracting %s for %s.",
            self.corpus.name,
            count_of(sum(len(gap.templates) for gap in gaps), "template"),
            " and ".join(count_of(count, unit) for unit, count in counts.items() if count),
        )

    def store(self, feature_set: FeatureSet, found: Instances) -> None:
        content = self._content
        with self.workspace.database.reading() as session:
            is_known = feature_sets.all_sets(session).get(feature_set.name) == feature_set
            if is_known and instances.is_materialized(session, content, feature_set.name, found.templates.values()):
                return
        with self.workspace.database.writing() as session:
            feature_sets.ensure(session, feature_set)
            instances.write(session, content, feature_set.name, found)


def materialize(workspace: Workspace, corpus: str | None, features: str, layer: str | None) -> Materialized:
    record, chosen = workspace.corpus(corpus), feature_set(workspace, features)
    library, options = StoredFeatures(workspace, record, record.tree_layer(layer)), Options().resolved(chosen)
    names = templates_read(PipelineTrainer.complete(chosen, options), options)
    found, extracted = library.read_or_extract(names)
    library.store(chosen, found)
    return Materialized(record.name, library.layer, chosen.name, len(names), extracted)


def define_template(workspace: Workspace, name: str, sql: str, description: str, corpus: str | None) -> Profile:
    template = define(name, sql, description)
    source, syntax, gold = _examples(workspace, corpus, None)
    check_repeatable(template, syntax.first(CHECKED_WORDS))
    values = Extractor([template]).corpus(syntax, gold.predicate, workspace.progress)
    with workspace.database.writing(create=True) as session:
        if feature_sets.put_template(session, template):
            log.info("%s has been redefined. Existing models keep the definition that they were trained with.", name)
    return profile([template], source, values, gold, None, None, 8)


def profile_template(
    workspace: Workspace,
    name: str,
    corpus: str | None,
    stage: str | None,
    model: Model | None,
    layer: str | None,
    limit: int,
) -> Profile:
    catalogue = templates(workspace)
    in_model = model.features.templates if model and model.features else []
    parts = resolve(name, catalogue | {each.name: each for each in in_model if not each.built_in})
    for part in parts:
        if part.expression != catalogue.get(part.name, part).expression:
            log.info("%s has been redefined. This is the definition that the model was trained with.", part.name)
    source, syntax, gold = _examples(workspace, corpus, layer)
    values = Extractor(parts).corpus(syntax, gold.predicate, workspace.progress)
    return profile(parts, source, values, gold, stage, model.system if model else None, limit)


def _examples(workspace: Workspace, corpus: str | None, layer: str | None) -> tuple[str, Syntax, Semantics]:
    """Load the named corpus, or else the largest with trees and gold semantics, or else the bundled sample."""
    if corpus is None:
        usable = [each for each in workspace.corpora() if each.has_senses and each.has_trees]
    else:
        usable = [workspace.corpus(corpus)]
        usable[0].require_semantics("compare the template's values with")
    if usable:
        record = max(usable, key=lambda each: (not each.labelled_by, each.arguments))
        return record.name, *workspace.columns(record, record.tree_layer(layer))
    sentences = list(read(SAMPLE))
    syntax = Syntax.of(sentences, "gold")
    return "the bundled sample", syntax, Semantics.of([each.predicates for each in sentences], syntax)
