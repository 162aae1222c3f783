"""The store, as users hold it.

Each method imports the modules that it needs. Together they take a second to import, which a query should not pay.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO, TypeVar

from .._util.files import PathLike
from .._util.progress import Progress, silent
from ..store import query
from ..store.database import Database
from ..store.query import Parameters, Result
from ..store.recognition import check_output

if TYPE_CHECKING:
    import pyarrow as pa

    from ..analysis.comparison import Comparison
    from ..analysis.corpus_check import Finding
    from ..analysis.errors import ErrorSummary
    from ..analysis.explanation import Explanation
    from ..analysis.template_profile import Profile
    from ..corpus.lexicon import Lexicon
    from ..corpus.sentence import LayerName, Sentence
    from ..features.sets import FeatureSet
    from ..features.templates import Template
    from ..formats.reader import Paths
    from ..models.model import Model
    from ..store.copies import Compacted, Upgraded
    from ..store.corpora import Corpus
    from ..store.integrity import Checked
    from ..store.runs import Run
    from ..systems.linear.selection.search import Method
    from .features import Materialized
    from .parsing import Parsed
    from .review import ImportedLexicon
    from .selection import Selected
    from .training import Trained
    from .workspace import Reference, Workspace

Output = TypeVar("Output", bound=PathLike | TextIO)


def open(path: PathLike | None = None, *, progress: Progress = silent) -> Store:
    """The store at `path`, else at $SRLDB, else at srl.duckdb. Long jobs call `progress(task, done, total)`."""
    return Store(path, progress=progress)


class Store:
    """A DuckDB file of corpora, features, models and runs. The first write creates the file."""

    def __init__(self, path: PathLike | None = None, *, progress: Progress = silent) -> None:
        self.path = Path(path or os.environ.get("SRLDB") or "srl.duckdb")
        self._database, self._progress = Database(self.path), progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to close: each operation opens the file for as long as it needs it."""

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    @cached_property
    def _workspace(self) -> Workspace:
        from .workspace import Workspace

        return Workspace(self._database, self._progress)

    def checked_output(self, output: Output, *, force: bool = False) -> Output:
        """`output`, unless writing to it would overwrite this store or, without `force`, any other."""
        if isinstance(output, str | os.PathLike):
            check_output(output, self._database.file, force=force)
        return output

    # Queries

    def sql(self, sql: str, parameters: Parameters = ()) -> Result:
        """The rows of one query, which can read the store and nothing else. `?` stands for a parameter."""
        with self._database.reading() as session:
            return query.run(session, sql, parameters)

    def sql_arrow(self, sql: str, parameters: Parameters = ()) -> pa.Table:
        """Like `sql`, but as an Arrow table, which keeps the query's types."""
        with self._database.reading() as session:
            return query.run_as_arrow(session, sql, parameters)

    # Corpora

    def import_corpus(
        self,
        files: Paths,
        name: str | None = None,
        *,
        format: str | None = None,
        language: str | None = None,
        encoding: str = "utf-8",
        syntax: Paths | None = None,
        skip_invalid: bool = False,
        replace: bool = False,
        append: bool = False,
    ) -> Corpus:
        """Store one or more files as one corpus. Its name defaults to the first file's stem.

        `syntax` is the UD file, or files, of stand-off up2. `skip_invalid` leaves faulty sentences out, with warnings.
        """
        from ..formats.reader import Reader
        from .corpora import import_files

        reader = Reader(encoding, syntax, skip_invalid)
        return import_files(
            self._workspace, files, name, reader, format, language=language, replace=replace, append=append
        )

    def add_corpus(
        self,
        sentences: Iterable[Sentence],
        name: str,
        *,
        language: str | None = None,
        labelled_by: str | None = None,
        replace: bool = False,
        append: bool = False,
    ) -> Corpus:
        """Store sentences as a corpus. `labelled_by` marks them as a model's output."""
        from .corpora import add

        return add(
            self._workspace, sentences, name, language=language, labelled_by=labelled_by, replace=replace, append=append
        )

    def corpora(self) -> list[Corpus]:
        from ..store import corpora

        with self._database.reading() as session:
            return corpora.all_corpora(session)

    def corpus(self, name: str | None = None) -> Corpus:
        """The record of a corpus. The name may be left out if the store has only one."""
        return self._workspace.corpus(name)

    def sentences(self, corpus: str) -> Iterator[Sentence]:
        return self._workspace.sentences(corpus)

    def export_corpus(
        self, corpus: str, output: PathLike | TextIO, format: str | None = None, *, force: bool = False
    ) -> None:
        """Write a corpus to a path or a stream, by default exactly as it came in. `force` may overwrite a store."""
        from ..formats.writer import write

        write(self.sentences(corpus), self.checked_output(output, force=force), format)

    def corpus_statistics(self, corpus: str | None = None) -> dict[str, Any]:
        """The corpus's record, the figures of the thesis's Table 3.1, and how often each label occurs."""
        from ..store import corpora, statistics

        with self._database.reading() as session:
            record = corpora.get(session, corpus)
            return record.as_dict() | statistics.of(session, record)

    def annotate(self, corpus: str, spacy: PathLike, name: str, *, replace: bool = False) -> Corpus:
        """Store a copy of a corpus whose predicted layer is filled by a spaCy pipeline, given by name or folder."""
        from .corpora import annotate

        return annotate(self._workspace, corpus, spacy, name, replace=replace)

    def split_corpus(
        self, corpus: str, *, dev: float = 0.1, test: float = 0.1, seed: int = 0, replace: bool = False
    ) -> list[Corpus]:
        """Store CORPUS-train, -dev and -test. A sentence's part depends only on its words and the seed."""
        from .corpora import split

        return split(self._workspace, corpus, dev, test, seed, replace=replace)

    def subset_corpus(self, corpus: str, name: str, where: str, *, replace: bool = False) -> Corpus:
        """Store the sentences for which a SQL condition over the `sentences` view holds."""
        from .corpora import subset

        return subset(self._workspace, corpus, name, where, replace=replace)

    def remove_corpus(self, corpus: str, *, force: bool = False) -> None:
        """With `force`, the runs on the corpus are removed with it. Models that learnt from it stay."""
        from ..store import corpora

        with self._database.writing() as session:
            corpora.remove(session, corpus, force=force)

    def check_corpus(
        self, corpus: str | None = None, other: str | None = None, *, lexicon: str | None = None
    ) -> list[Finding]:
        """Likely mistakes in the annotation. With `other`, also shared sentences, and labels that only one has."""
        from .review import check_corpus

        return check_corpus(self._workspace, corpus, other, None if lexicon is None else self.lexicon(lexicon))

    # Lexicons

    def import_lexicon(self, path: PathLike, name: str | None = None, *, replace: bool = False) -> ImportedLexicon:
        """Store the PropBank frame files of a folder or an archive, by default under its name."""
        from .review import import_lexicon

        return import_lexicon(self._workspace, Path(path), name, replace=replace)

    def lexicon(self, name: str) -> Lexicon:
        from ..store import lexicons

        with self._database.reading() as session:
            return lexicons.get(session, name)

    def remove_lexicon(self, name: str) -> None:
        """No model changes: those that were trained with it carry what they need."""
        from ..store import lexicons

        with self._database.writing() as session:
            lexicons.remove(session, name)

    # Templates and feature sets

    def templates(self) -> dict[str, Template]:
        """All templates by name. If the store does not exist, the built-in ones."""
        from .features import templates

        return templates(self._workspace)

    def feature_sets(self) -> dict[str, FeatureSet]:
        """All feature sets by name. If the store does not exist, the built-in ones."""
        from .features import all_sets

        return all_sets(self._workspace)

    def feature_set(self, name: str) -> FeatureSet:
        from .features import feature_set

        return feature_set(self._workspace, name)

    def define_template(self, name: str, sql: str, *, description: str = "", corpus: str | None = None) -> Profile:
        """Check and store a template over `pred`, `arg` and `words`, and return its values as `profile_template` does.

        Defining a name again changes later trainings, but no model that exists.
        """
        from .features import define_template

        return define_template(self._workspace, name, sql, description, corpus)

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
        With a `model`, a user-defined template has the SQL that the model was trained with.
        """
        from .features import profile_template

        return profile_template(
            self._workspace, name, corpus, stage, self.model(model) if model else None, layer, limit
        )

    def derive_feature_set(
        self, base: str, name: str, *, add: Iterable[str] = (), drop: Iterable[str] = (), **recipe: Any
    ) -> FeatureSet:
        """Store a copy of a set with templates such as "ac:ArgPOS+Sense" added or dropped.

        `recipe` may change its `pruning`, `reranker` and `core_labels`.
        """
        from .features import derive_set

        return derive_set(self._workspace, self.feature_set(base).with_recipe(**recipe), name, add, drop)

    def import_feature_set(self, folder: PathLike, name: str | None = None, **recipe: Any) -> FeatureSet:
        """Store a folder of mate-tools .feats files, by default under the folder's name."""
        from ..features.feats_files import read_folder
        from .features import put_set

        name = Path(folder).resolve().name if name is None else name
        return put_set(self._workspace, read_folder(Path(folder), name, self.templates()).with_recipe(**recipe))

    def export_feature_set(self, name: str, folder: PathLike) -> None:
        from ..features.feats_files import write_folder

        write_folder(self.feature_set(name), Path(folder), self.templates())

    def remove_features(self, name: str) -> str:
        """Remove a user-defined feature set or template, and return which of the two it was. No model changes."""
        from ..store import feature_sets

        with self._database.writing() as session:
            return feature_sets.remove(session, name)

    def materialize(
        self, corpus: str | None = None, features: str = "default", *, layer: str | None = None
    ) -> Materialized:
        """Store a corpus's instances of a feature set, for `feature_instances` to show and training to reuse."""
        from .features import materialize

        return materialize(self._workspace, corpus, features, layer)

    def select_features(
        self,
        corpus: str | None,
        name: str,
        *,
        stages: Sequence[str] = ("pd", "ai", "ac"),
        method: Method = "screened",
        folds: int | None = None,
        start: str | None = None,
        pool: str | Sequence[str] = "all",
        pos: Sequence[str] = (),
        budget: float | None = None,
        seed: int = 0,
        layer: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Selected:
        """Search for the templates of these stages, and store the set as `name`. A stopped search resumes.

        With `start`, the search adds to that set. Otherwise it begins with nothing, and the recipe and the other
        stages are those of `default`. `pos` holds POS prefixes, and `budget` is in seconds. With `scheduler`, the
        trials run on that Dask cluster.
        """
        from .selection import SearchOptions, select

        options = SearchOptions(stages, method, folds, start, pool, pos, budget, seed)
        return select(self._workspace, corpus, name, options, layer, jobs, scheduler)

    # Training and models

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

        `add` holds entries such as "ac:ArgPOS+Sense". `options` are `system` and that system's options, such as
        `seed` or `c_ai`. `reranker=False` trains without one, and `tune=True` chooses the costs, beams and alpha
        that are not given.
        """
        from .training import train

        record = self.corpus(corpus)
        return train(
            self._workspace,
            record,
            record.name if name is None else name,
            options | {"features": features, "add": ([add] if isinstance(add, str) else list(add)) or None},
            dev=None if dev is None else self.corpus(dev),
            cv=cv,
            lexicon=None if lexicon is None else self.lexicon(lexicon),
            layer=layer,
            jobs=jobs,
        )

    def model(self, reference: Reference, *, expect_sha256: str | None = None) -> Model:
        """Load name, name:3, name@alias or a file. A stored name wins over a file; ./name is always the file."""
        return self._workspace.model(reference, expect_sha256)

    def models(self) -> list[dict[str, Any]]:
        """The rows of the `models` view."""
        rows = self.sql("FROM models ORDER BY model, version").dicts()
        return [row | {key: json.loads(row[key]) for key in ("parameters", "libraries")} for row in rows]

    def describe_model(self, reference: Reference, *, expect_sha256: str | None = None) -> dict[str, Any]:
        """What a model was trained on and how, with its row of the `models` view if it is stored."""
        model = self.model(reference, expect_sha256=expect_sha256)
        rows = self.models() if self._workspace.stored_version(model) else []
        return model.as_dict() | next(
            (r for r in rows if (r["model"], r["version"]) == (model.name, model.version)), {}
        )

    def alias_model(self, reference: str, alias: str) -> str:
        """Point name@alias at a version, and return that as name:N."""
        from ..store import models

        with self._database.writing() as session:
            return str(models.set_alias(session, reference, alias))

    def remove_alias(self, name: str, alias: str) -> str:
        from ..store import models

        with self._database.writing() as session:
            return str(models.remove_alias(session, name, alias))

    def export_model(
        self, reference: Reference, path: PathLike, *, expect_sha256: str | None = None, force: bool = False
    ) -> Model:
        model = self.model(reference, expect_sha256=expect_sha256)
        model.save(self.checked_output(path, force=force))
        return model

    def import_model(self, path: PathLike, name: str | None = None, *, expect_sha256: str | None = None) -> Model:
        """Store an exported model as the next version of `name`, by default the file's stem."""
        from ..models.model import load_model
        from ..store import models

        model = load_model(path, expect_sha256=expect_sha256)
        name = model.name if name is None else name
        models.check_name(name)
        staged = models.StagedModel.of(model)
        with self._database.writing(create=True) as session:
            return models.add(session, name, staged)

    def remove_model(self, reference: str, *, force: bool = False) -> str:
        """Remove one version, and return it as name:N. With `force`, its runs and aliases are removed with it."""
        from ..store import models

        with self._database.writing() as session:
            return str(models.remove(session, reference, force=force))

    # Labelling and scoring

    def parse(
        self,
        input: Paths,
        model: Reference,
        output: PathLike | TextIO | None = None,
        *,
        format: str | None = None,
        text: bool = False,
        spacy: PathLike | None = None,
        input_format: str | None = None,
        encoding: str = "utf-8",
        syntax: Paths | None = None,
        skip_invalid: bool = False,
        predicates: str = "auto",
        layer: LayerName | None = None,
        reranker: bool = True,
        min_probability: float = 0.0,
        save_as: str | None = None,
        replace: bool = False,
        submission: bool = False,
        expect_sha256: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        force: bool = False,
    ) -> Parsed:
        """Label files, folders, `-` or a stored corpus, into `output` and into the corpus `save_as`.

        With an exported model and files on both sides, no store is needed. With `text`, the input is raw text for
        the model's spaCy pipeline, or for `spacy`. With `skip_invalid`, a faulty sentence keeps its place in the
        output, unlabelled. If `output` is a folder, each file gets one there, and those that are done are skipped.
        Without `force`, no output may overwrite a labelled input, a `syntax` file, the model's file or a store.
        """
        from ..formats.reader import listed
        from ..models.request import Request
        from .parsing import Destination, Source, parse

        return parse(
            self._workspace,
            model,
            Source(listed(input), text, spacy, input_format, encoding, listed(syntax), skip_invalid),
            Request(predicates, layer, reranker, min_probability),
            Destination(output, format, submission, force, save_as, replace),
            expect_sha256=expect_sha256,
            jobs=jobs,
            scheduler=scheduler,
        )

    def evaluate(
        self,
        model: Reference,
        corpus: str,
        *,
        reranker: bool = True,
        oracle: bool = False,
        predicates: str = "given",
        gold_senses: bool = False,
        layer: str | None = None,
        store_pool: bool = False,
        protocol: str | None = None,
        expect_sha256: str | None = None,
    ) -> Run:
        """Label and score a corpus, and store the run with its predictions.

        A model that was trained under a protocol is scored under it.
        """
        from ..systems.protocol import Decoding
        from .evaluation import evaluate

        record, loaded = self.corpus(corpus), self.model(model, expect_sha256=expect_sha256)
        decoding = Decoding(reranker, oracle, gold_senses, store_pool)
        return evaluate(
            self._workspace, loaded, record, decoding, predicates=predicates, layer=layer, protocol=protocol
        )

    def save_score(
        self,
        gold: PathLike,
        system: PathLike,
        *,
        name: str | None = None,
        encoding: str = "utf-8",
        syntax: Paths | None = None,
        skip_invalid: bool = False,
    ) -> Run:
        """Store another system's output as a run. `gold` is imported unless a corpus has its content."""
        from ..formats.reader import Reader
        from .evaluation import save_score

        return save_score(self._workspace, gold, system, name, Reader(encoding, syntax, skip_invalid))

    def runs(
        self,
        *,
        model: str | None = None,
        corpus: str | None = None,
        where: str | None = None,
        sort: str = "run",
        limit: int | None = None,
    ) -> Result:
        """Rows of the `runs` view. `model` is name or name:N. Sorting by a score puts the best first."""
        from .evaluation import list_runs

        return list_runs(self._workspace, model, corpus, where, sort, limit)

    # Error analysis

    def errors(
        self,
        run: int,
        *,
        kind: str | None = None,
        label: str | None = None,
        lemma: str | None = None,
        where: str | None = None,
        suspects: bool = False,
        min_probability: float | None = None,
        lexicon: str | None = None,
        limit: int = 10,
    ) -> ErrorSummary:
        """A run's errors by kind, confusion and step, what correcting them would gain, and examples.

        `where` is a SQL condition over the `errors` view. `suspects` takes those that the model was sure of, the
        surest first. Roles are described from `lexicon`, or else from the stored one that the model was trained with.
        """
        from ..analysis.errors import Filter
        from .analysis import summarise_errors

        chosen = Filter(kind, label, lemma, where, min_probability)
        return summarise_errors(self._workspace, run, chosen, lexicon, limit, suspects=suspects)

    def breakdown(
        self, run: int, by: str, *, label: str | None = None, lemma: str | None = None, where: str | None = None
    ) -> Result:
        """Precision, recall and F1 of the arguments in each group of one dimension of the `breakdowns` view."""
        from ..analysis.errors import Filter
        from .analysis import breakdown

        return breakdown(self._workspace, run, by, Filter(None, label, lemma, where))

    def compare(self, a: int, b: int, *, resamples: int = 10_000, seed: int = 0, limit: int = 5) -> Comparison:
        """Two runs on one corpus, with a paired bootstrap over sentences. Each `delta` is B minus A."""
        from .analysis import compare

        return compare(self._workspace, a, b, resamples, seed, limit)

    def explain(
        self, run: int, sentence: int, predicate: int, argument: int | None = None, *, model: Reference | None = None
    ) -> Explanation:
        """The decisions about one predicate or argument of a run. `model` is for a run of an exported model."""
        from .analysis import explain

        return explain(self._workspace, run, sentence, predicate, argument, model)

    def report(
        self, run: int, other: int | None = None, *, output: PathLike, limit: int = 2_000, force: bool = False
    ) -> None:
        """Write one HTML file on a run, or on two. It draws at most `limit` of the propositions with errors."""
        from .analysis import report

        runs, compared = ([run], None) if other is None else ([run, other], self.compare(run, other))
        report(self._workspace, runs, self.checked_output(output, force=force), limit, compared)

    # Maintenance

    def info(self) -> dict[str, Any]:
        """The store's schema, size and numbers of records. Records are not counted under an older schema."""
        from ..store import copies

        return copies.info(self._database)

    def check(self) -> Checked:
        """Read all of the store, and verify its references, counts, fingerprints and checksums."""
        from ..store import integrity

        return integrity.check(self._database, self._progress)

    def upgrade(self) -> Upgraded:
        """Bring the store up to this release. If its schema changes, a backup is made first."""
        from ..store import copies

        return copies.upgrade(self._database)

    def backup(self, path: PathLike | None = None) -> Path:
        """Copy the store to a new file, by default beside it and named by the time, and return that."""
        from ..store import copies

        target = copies.free_name(self.path, f"{datetime.now():%Y%m%d-%H%M%S}") if path is None else Path(path)
        copies.back_up(self._database, self.checked_output(target, force=True))
        return target

    def compact(self) -> Compacted:
        """Rewrite the store without the space that removed records left."""
        from ..store import copies

        return copies.compact(self._database)
