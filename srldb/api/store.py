"""The `Store` class, which is the main entry point of the Python API.

Each method imports the modules that it needs. Importing them all takes a second, which would slow down simple queries.
"""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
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

    from ..analysis.agreement import Agreement
    from ..analysis.comparison import Comparison
    from ..analysis.concordance import Concordance
    from ..analysis.corpus_check import Finding
    from ..analysis.errors import ErrorSummary
    from ..analysis.explanation import Explanation
    from ..analysis.overview import Overview
    from ..analysis.propositions import ErrorList
    from ..analysis.suggestions import Suggestion
    from ..analysis.template_profile import Profile
    from ..corpus.drafts import Draft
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
    from .drafting import Drafted
    from .features import Materialized
    from .history import Diff
    from .parsing import Parsed
    from .review import ImportedLexicon
    from .selection import Selected
    from .setup import SetUp
    from .training import Trained
    from .update_report import Updated
    from .workspace import Reference, Workspace

Output = TypeVar("Output", bound=PathLike | TextIO)


def open(path: PathLike | None = None, *, progress: Progress = silent) -> Store:
    """Return the store at `path`, which defaults to $SRLDB if that is set, and otherwise to srl.duckdb.

    Long operations report their progress by calling `progress(task, done, total)`.
    """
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
        """Return `output` after checking that it is safe to write to.

        Raises `SrldbError` if writing would overwrite this store or, unless `force` is true, any other store.
        """
        if isinstance(output, str | os.PathLike):
            check_output(output, self._database.file, force=force)
        return output

    # Queries

    def sql(self, sql: str, parameters: Parameters = (), *, limit: int | None = None) -> Result:
        """Run one read-only SQL query and return its rows, or at most `limit` of them.

        The query can read the store but no other file. Each `?` in it is bound to the next value in `parameters`.
        """
        with self._database.reading() as session:
            result = query.run(session, sql, parameters, limit)
            if not result:
                query.explain_missing_weights(session, sql)
            return result

    def sql_arrow(self, sql: str, parameters: Parameters = ()) -> pa.Table:
        """Like `sql`, but return an Arrow table, which preserves the column types."""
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
        spans: Paths | None = None,
        skip_invalid: bool = False,
        replace: bool = False,
        append: bool = False,
        update: bool = False,
        checked: bool = False,
        based_on: int | None = None,
        message: str | None = None,
        author: str | None = None,
        jobs: int | None = None,
    ) -> Corpus:
        """Import one or more files as one corpus, and return its record.

        `name` defaults to the stem of the first file, and `format` is detected from the content. `syntax` is the UD
        file, or files, for stand-off up2 or bracket input. `spans` is a bracket file, a folder of them, or several,
        whose spans are added to the head labels of `files`. `skip_invalid` skips invalid sentences with a warning. If
        a corpus of that name has different content, pass `replace` to replace it, `append` to add to it, or `update`
        to correct it as `update_corpus` does, with `checked` and `based_on`. `message` and `author` are recorded with
        the revision. Large files are read in `jobs` processes, except with `spans`, `append` or `update`.
        """
        from ..formats.reader import Reader, listed
        from ..store.notes import Note
        from .importing import Files, Mode, import_files

        mode = Mode(replace, append, update, checked, based_on)
        source = Files(listed(files), Reader(encoding, syntax, skip_invalid), format, listed(spans or None))
        return import_files(self._workspace, source, name, mode, Note(message, author), language, jobs)

    def add_corpus(
        self,
        sentences: Iterable[Sentence],
        name: str,
        *,
        language: str | None = None,
        labelled_by: str | None = None,
        replace: bool = False,
        append: bool = False,
        message: str | None = None,
        author: str | None = None,
    ) -> Corpus:
        """Store `Sentence` objects as a corpus, and return its record.

        Sentences keep their `uid` and `provenance`, unless `labelled_by` names a model that labelled them all. The
        other options are as in `import_corpus`.
        """
        from .corpora import add

        options: dict[str, Any] = {"replace": replace, "append": append, "message": message, "author": author}
        return add(self._workspace, sentences, name, language=language, labelled_by=labelled_by, **options)

    def update_corpus(
        self,
        name: str,
        sentences: Iterable[Sentence],
        *,
        checked: bool = False,
        based_on: int | None = None,
        language: str | None = None,
        message: str | None = None,
        author: str | None = None,
    ) -> Updated:
        """Correct sentences of a corpus in one new revision, and return its record with counts of what changed.

        Each sentence replaces the one with its `uid`, or else its `sent_id`, or is added. Those that change are marked
        as checked, and with `checked` all are. What a model has just labelled keeps that model as its provenance.
        `based_on` is the number of the revision that the sentences were taken from. Later changes to them are then
        kept, and `ConflictError` is raised if a person has since corrected one of the edited sentences differently.
        """
        from ..store.notes import Note
        from .updating import update

        note = Note(message, author)
        return update(self._workspace, name, sentences, note, checked=checked, based_on=based_on, language=language)

    def corpus_history(self, corpus: str | None = None) -> Result:
        """Return a corpus's rows of the `revisions` view, oldest first, with what used each revision."""
        from .history import history

        return history(self._workspace, corpus)

    def diff_corpora(self, first: str, second: str | None = None) -> Diff:
        """Return the edits from one corpus or revision to another. Given only one, return those that it made."""
        from .history import diff

        return diff(self._workspace, first, second)

    def revert_corpus(self, revision: str, *, message: str | None = None, author: str | None = None) -> Corpus:
        """Store the content of `name:N` as the newest revision of its corpus. The revisions between them are kept."""
        from ..store.notes import Note
        from .history import revert

        return revert(self._workspace, revision, Note(message, author))

    def corpora(self) -> list[Corpus]:
        """Return, by name, the records of the newest revision of each corpus and of any earlier one with runs."""
        from ..store import corpora

        with self._database.reading() as session:
            return corpora.all_corpora(session)

    def corpus(self, name: str | None = None) -> Corpus:
        """Return the record of a corpus. The name is optional if the store has only one."""
        return self._workspace.corpus(name)

    def sentences(self, corpus: str, numbers: Iterable[int] | None = None) -> Iterator[Sentence]:
        """Return an iterator over the sentences of a stored corpus, or those with these numbers, in its order."""
        return self._workspace.sentences(corpus, numbers)

    def search(
        self,
        corpus: str,
        *,
        word: str | None = None,
        lemma: str | None = None,
        roleset: str | None = None,
        label: str | None = None,
        unchecked: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> Concordance:
        """Search a corpus, and return the hits in its order. Case is ignored, and `*` stands for any characters.

        With `label` a hit is an argument, and `lemma` is that of its predicate. Otherwise it is a predicate if
        `roleset` is given, or else a word. `word` can be several words, and must be in the hit or be its predicate.
        `unchecked` leaves out the sentences that a person has checked.
        """
        from ..analysis.concordance import Terms, search
        from ..store import corpora

        with self._database.reading() as session:
            record, terms = corpora.get(session, corpus), Terms(word, lemma, roleset, label)
            return search(session, record, terms, unchecked=unchecked, limit=limit, offset=offset)

    def export_corpus(
        self,
        corpus: str,
        output: PathLike | TextIO,
        format: str | None = None,
        *,
        labels: str | None = None,
        force: bool = False,
    ) -> None:
        """Write a corpus to a path or a stream, by default exactly as it was imported.

        Pass `format` to convert it. `labels` is `short` to spell roles like A0, or `long` for ARG0. `force` allows the
        output to overwrite another store, or the edited files of a `brat` folder.
        """
        from ..formats.labels import respelt
        from ..formats.writer import write

        sentences = self.sentences(corpus)
        output = self.checked_output(output, force=force)
        write(respelt(sentences, labels) if labels else sentences, output, format, force=force)

    def corpus_statistics(self, corpus: str | None = None) -> dict[str, Any]:
        """Return the corpus's record, the statistics of Table 3.1 in the thesis, and the count of each label."""
        from ..store import corpora, statistics

        with self._database.reading() as session:
            record = corpora.get(session, corpus)
            return record.as_dict() | statistics.of(session, record)

    def annotate(
        self,
        corpus: str,
        spacy: PathLike,
        name: str,
        *,
        heads: str | None = None,
        replace: bool = False,
        message: str | None = None,
        author: str | None = None,
    ) -> Corpus:
        """Parse a corpus with spaCy, and store a copy called `name` with that syntax as its predicted layer.

        `spacy` is the name or the folder of a spaCy pipeline. `heads="parser"` moves each label to the parser's head of
        its phrase, and `"gold"` leaves it. The default is `parser` for brackets, jsonl and brat, otherwise `gold`.
        """
        from ..store.notes import Note
        from .corpora import annotate

        return annotate(self._workspace, corpus, spacy, name, Note(message, author), heads=heads, replace=replace)

    def split_corpus(
        self,
        corpus: str,
        *,
        dev: float = 0.1,
        test: float = 0.1,
        by: str = "sentence",
        seed: int = 0,
        replace: bool = False,
        message: str | None = None,
        author: str | None = None,
    ) -> list[Corpus]:
        """Split a corpus into CORPUS-train, CORPUS-dev and CORPUS-test, and return their records.

        `dev` and `test` are fractions of the corpus; 0 omits that part. For given fractions, the part that a sentence
        goes to depends only on its words and the seed. `by="document"` keeps each document whole.
        """
        from ..store.notes import Note
        from .corpora import split

        return split(self._workspace, corpus, dev, test, seed, Note(message, author), by=by, replace=replace)

    def subset_corpus(
        self,
        corpus: str,
        name: str,
        where: str,
        *,
        replace: bool = False,
        message: str | None = None,
        author: str | None = None,
    ) -> Corpus:
        """Store the sentences that match `where`, a SQL condition on the `sentences` view, as the corpus `name`."""
        from ..store.notes import Note
        from .corpora import subset

        return subset(self._workspace, corpus, name, where, Note(message, author), replace=replace)

    def merge_corpora(
        self,
        corpora: Sequence[str],
        name: str,
        *,
        map: PathLike | Mapping[str, str] | None = None,
        replace: bool = False,
        message: str | None = None,
        author: str | None = None,
    ) -> Corpus:
        """Store the sentences of several corpora, in order, as the corpus `name`, with roles spelt as in the first.

        `map` renames labels and senses. It is a dictionary, or a file with an old and a new name on each line.
        """
        from ..store.notes import Note
        from .merging import merge

        return merge(self._workspace, corpora, name, map, Note(message, author), replace=replace)

    def remove_corpus(self, corpus: str, *, force: bool = False) -> None:
        """Remove a corpus with its history, or with `name:N` one earlier revision. Models trained on it are kept.

        If it has runs or drafts, this fails unless `force` is true, which removes them too. Without `force`, earlier
        revisions that have runs stay.
        """
        from ..store import revisions

        with self._database.writing() as session:
            revisions.remove(session, corpus, force=force)

    def check_corpus(
        self, corpus: str | None = None, other: str | None = None, *, lexicon: str | None = None
    ) -> list[Finding]:
        """Return the likely annotation mistakes in a corpus.

        With a second corpus, `other`, also report shared sentences and labels that only one of the two has. With
        `lexicon`, also check the senses and roles against that stored lexicon.
        """
        from .review import check_corpus

        return check_corpus(self._workspace, corpus, other, None if lexicon is None else self.lexicon(lexicon))

    def suggest(
        self,
        corpus: str,
        model: Reference,
        *,
        limit: int | None = 20,
        output: PathLike | TextIO | None = None,
        format: str | None = None,
        force: bool = False,
    ) -> list[Suggestion]:
        """Return the unchecked sentences that are most worth correcting, best first, or all of them if `limit` is None.

        Each has its number as `sentence`, its `uid`, and as `labelled` the sentence with this model's labels. Those
        sentences are also written to `output`, if it is given, with `format` and `force` as in `export_corpus`.
        """
        from ..formats.writer import write
        from .suggesting import suggest, warn_of_new_labels

        target = None if output is None else self.checked_output(output, force=force)
        suggestions = suggest(self._workspace, corpus, self._workspace.model(model), limit)
        if target is not None:
            write([each.labelled for each in suggestions], target, format, force=force)
            warn_of_new_labels(self._workspace, corpus, suggestions)
        return suggestions

    def agree(self, corpus: str, other: str) -> Agreement:
        """Return how far two corpora agree on the sentences that both have, with a list of their `disagreements`."""
        from .agreement import agree

        return agree(self._workspace, corpus, other)

    # Drafts

    def drafts(self, corpus: str) -> list[Draft]:
        """Return the corrections of a corpus that were made in the workbench and are not yet committed."""
        from ..store import drafts

        with self._database.reading() as session:
            return drafts.of(session, corpus)

    def save_draft(self, corpus: str, draft: Draft, replaces: Collection[str] = ()) -> Drafted:
        """Store a draft in place of those with the ids `replaces`, and return its sentence with all its drafts.

        Any other draft of the sentence is kept, as a conflict. A draft that changes nothing is not stored.
        """
        from .drafting import save

        return save(self._workspace, corpus, draft, replaces)

    def review_drafts(self, corpus: str) -> list[Drafted]:
        """Return each sentence that has drafts, with the changes that a commit would make, or its conflict."""
        from .drafting import review

        return review(self._workspace, corpus)

    def commit_drafts(
        self, corpus: str, ids: Collection[str] | None = None, *, message: str | None = None, author: str | None = None
    ) -> Updated:
        """Store all drafts of a corpus, or those with these ids, as one revision in which their sentences are checked.

        If any of those sentences also changed elsewhere, `ConflictError` is raised and nothing is stored.
        """
        from ..store.notes import Note
        from .drafting import commit

        return commit(self._workspace, corpus, ids, Note(message, author))

    def discard_drafts(self, corpus: str, ids: Iterable[str]) -> None:
        """Delete the drafts with these ids."""
        from .drafting import discard

        discard(self._workspace, corpus, ids)

    # Lexicons

    def import_lexicon(self, path: PathLike, name: str | None = None, *, replace: bool = False) -> ImportedLexicon:
        """Import the PropBank frame files in a folder or archive. `name` defaults to that of the folder or archive."""
        from .review import import_lexicon

        return import_lexicon(self._workspace, Path(path), name, replace=replace)

    def lexicon(self, name: str) -> Lexicon:
        """Return the stored lexicon with this name."""
        from ..store import lexicons

        with self._database.reading() as session:
            return lexicons.get(session, name)

    def remove_lexicon(self, name: str) -> None:
        """Remove a lexicon. Models trained with it are not affected, because they contain what they need from it."""
        from ..store import lexicons

        with self._database.writing() as session:
            lexicons.remove(session, name)

    # Templates and feature sets

    def templates(self) -> dict[str, Template]:
        """Return all feature templates by name, or only the built-in ones if the store does not exist yet."""
        from .features import templates

        return templates(self._workspace)

    def feature_sets(self) -> dict[str, FeatureSet]:
        """Return all feature sets by name, or only the built-in ones if the store does not exist yet."""
        from .features import all_sets

        return all_sets(self._workspace)

    def feature_set(self, name: str) -> FeatureSet:
        """Return the built-in or user-defined feature set with this name."""
        from .features import feature_set

        return feature_set(self._workspace, name)

    def define_template(self, name: str, sql: str, *, description: str = "", corpus: str | None = None) -> Profile:
        """Validate and store a feature template, and return its profile as `profile_template` does.

        `sql` is an expression over `pred`, `arg` and `words`, and is tested on `corpus`. Redefining a template affects
        later training, but not existing models.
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
        """Return the most common values of a template or conjunction, with the labels that they occur with.

        `corpus` defaults to the largest one with gold semantics, or to the bundled sample if there is none. `stage`
        defaults to "ac". With `model`, the result includes that model's weights, and a user-defined template is
        evaluated with the SQL that the model was trained with.
        """
        from .features import profile_template

        return profile_template(
            self._workspace, name, corpus, stage, self.model(model) if model else None, layer, limit
        )

    def derive_feature_set(
        self, base: str, name: str, *, add: Iterable[str] = (), drop: Iterable[str] = (), **recipe: Any
    ) -> FeatureSet:
        """Store a modified copy of the feature set `base` as `name`, and return it.

        `add` and `drop` list templates such as "ac:ArgPOS+Sense". The keyword arguments `pruning`, `reranker` and
        `core_labels` override those settings.
        """
        from .features import derive_set

        return derive_set(self._workspace, self.feature_set(base).with_recipe(**recipe), name, add, drop)

    def import_feature_set(self, folder: PathLike, name: str | None = None, **recipe: Any) -> FeatureSet:
        """Import a folder of mate-tools .feats files as a feature set, by default named after the folder.

        The keyword arguments `pruning`, `reranker` and `core_labels` override those settings.
        """
        from ..features.feats_files import read_folder
        from .features import put_set

        name = Path(folder).resolve().name if name is None else name
        return put_set(self._workspace, read_folder(Path(folder), name, self.templates()).with_recipe(**recipe))

    def export_feature_set(self, name: str, folder: PathLike) -> None:
        """Write a feature set to a folder as mate-tools .feats files."""
        from ..features.feats_files import write_folder

        write_folder(self.feature_set(name), Path(folder), self.templates())

    def remove_features(self, name: str) -> str:
        """Remove a user-defined feature set or template, and return "feature set" or "template" accordingly.

        Existing models are not affected.
        """
        from ..store import feature_sets

        with self._database.writing() as session:
            return feature_sets.remove(session, name)

    def materialize(
        self, corpus: str | None = None, features: str = "default", *, layer: str | None = None
    ) -> Materialized:
        """Extract and store the instances of the feature set `features` for a corpus.

        They can then be queried in the `feature_instances` view, and training reuses them.
        """
        from .features import materialize

        return materialize(self._workspace, corpus, features, layer)

    def select_features(
        self,
        corpus: str | Sequence[str] | None,
        name: str,
        *,
        stages: Sequence[str] = ("pd", "ai", "ac"),
        method: Method = "screened",
        folds: int | None = None,
        start: str | None = None,
        pool: str | Sequence[str] = "all",
        pos: Sequence[str] = (),
        budget: float | None = None,
        backward: bool = False,
        template_cost: float | None = None,
        seed: int = 0,
        layer: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Selected:
        """Select templates for `stages` by greedy search on one or more corpora, and store them as the set `name`.

        With `start`, the search adds to that feature set. Otherwise it starts with no templates, and takes the other
        stages, the pruning, the reranker and the core labels from the `default` set.

        With `backward`, it drops from `start`, or else from `default`, each template that adds less than
        `template_cost` points.

        `pool` gives the candidate templates, `pos` lists POS tag prefixes to search separately, and `budget` is a time
        limit in seconds. With `scheduler`, the trials run on that Dask cluster. To resume an interrupted search, repeat
        the call.
        """
        from .selection import SearchOptions, select

        options = SearchOptions(stages, method, folds, start, pool, pos, budget, seed, backward, template_cost)
        corpora: Sequence[str | None] = [corpus] if corpus is None or isinstance(corpus, str) else corpus
        return select(self._workspace, corpora, name, options, layer, jobs, scheduler)

    # Training and models

    def setup(
        self,
        language: str,
        *,
        quick: bool = False,
        from_folder: PathLike | None = None,
        name: str | None = None,
        encoder: PathLike | None = None,
        epochs: int | None = None,
        device: str | None = None,
        jobs: int | None = None,
    ) -> SetUp:
        """Fetch and import a language's public corpus, and train, score and store a model that labels raw text.

        The model is the next version of `name`, which defaults to `language`. `quick` trains a rougher one.
        `from_folder` has the data, if it was fetched by other means. `encoder` and `epochs` override the recipe's.
        Finished steps are not repeated, so the same call resumes a setup that was stopped.
        """
        from .setup import SetupOptions, set_up

        options = SetupOptions(quick, None if encoder is None else os.fspath(encoder), epochs, device, jobs)
        folder = None if from_folder is None else Path(from_folder)
        return set_up(self._workspace, language, language if name is None else name, folder, options)

    def train(
        self,
        corpus: str | Sequence[str] | None = None,
        *,
        name: str | None = None,
        dev: str | None = None,
        cv: int | None = None,
        cv_by: str | None = None,
        checked_only: bool = False,
        features: str | None = None,
        add: Iterable[str] = (),
        lexicon: str | None = None,
        from_model: Reference | None = None,
        layer: str | None = None,
        jobs: int | None = None,
        **options: Any,
    ) -> Trained:
        """Train a model, and store it as the next version of `name`, which defaults to the name of the corpus.

        `corpus` may be a list of names. One model then learns from all of them, and is by default named like "a+b".
        Unlabelled sentences are left out, and with `checked_only` so are those that a model labelled.

        The model is scored on the corpus `dev` and by `cv`-fold cross-validation, if those are given. With
        `cv_by="document"`, the folds keep documents whole. `features` names a feature set, and `add` lists extra
        templates such as "ac:ArgPOS+Sense".

        `options` are `system` and the options of that system, such as `seed` or `c_ai`. `reranker=False` trains without
        a reranker, and `tune=True` tunes the C values, beam widths and alpha that are not given.
        `system="encoder"` takes `encoder`, `epochs`, `learning_rate` and `device`, and can go on from `from_model`.
        """
        from .training import train

        records = [self.corpus(each) for each in ([corpus] if corpus is None or isinstance(corpus, str) else corpus)]
        return train(
            self._workspace,
            records,
            "+".join(each.history for each in records) if name is None else name,
            options | {"features": features, "add": ([add] if isinstance(add, str) else list(add)) or None},
            dev=None if dev is None else self.corpus(dev),
            cv=cv,
            cv_by=cv_by,
            checked_only=checked_only,
            lexicon=None if lexicon is None else self.lexicon(lexicon),
            parent=None if from_model is None else self.model(from_model),
            layer=layer,
            jobs=jobs,
        )

    def combine_models(self, first: Reference, second: Reference, name: str, *, dev: str) -> Trained:
        """Store an encoder and a pipeline model as one model, mixed with the weights that score best on `dev`."""
        from .combining import combine

        return combine(self._workspace, self.model(first), self.model(second), name, self.corpus(dev))

    def model(self, reference: Reference, *, expect_sha256: str | None = None) -> Model:
        """Load a stored model (name, name:3 or name@alias) or an exported model file.

        A bare name means the newest version. A stored name takes precedence over a file; write ./name to load the file.
        With `expect_sha256`, loading fails unless the model's checksum starts with those digits.
        """
        return self._workspace.model(reference, expect_sha256)

    def models(self) -> list[dict[str, Any]]:
        """Return the rows of the `models` view as dictionaries, one for each stored version."""
        rows = self.sql("FROM models ORDER BY model, version").dicts()
        return [row | {key: json.loads(row[key]) for key in ("parameters", "libraries")} for row in rows]

    def describe_model(self, reference: Reference, *, expect_sha256: str | None = None) -> dict[str, Any]:
        """Return a model's training data and options, including its row of the `models` view if it is stored."""
        model = self.model(reference, expect_sha256=expect_sha256)
        rows = self.models() if self._workspace.stored_version(model) else []
        row = next((r for r in rows if (r["model"], r["version"]) == (model.name, model.version)), {})
        provenance = model.description.provenance
        record = model.as_dict()
        corpora = [
            {"corpus": stored and stored.history, "revision": stored and stored.revision} | each
            for each, stored in zip(record["corpora"], self._workspace.corpora_of(model), strict=True)
        ]
        return record | {"provenance": asdict(provenance) if provenance else None} | row | {"corpora": corpora}

    def model_card(self, reference: Reference, *, expect_sha256: str | None = None) -> str:
        """Return a page of Markdown with a model's data, licences, scores, use and limits.

        The scores are those of the model's runs in this store. A model file needs no store.
        """
        from .sharing import card

        return card(self._workspace, self.model(reference, expect_sha256=expect_sha256))

    def alias_model(self, reference: str, alias: str) -> str:
        """Make name@alias refer to the given model version, and return that version as "name:N"."""
        from ..store import models

        with self._database.writing() as session:
            return str(models.set_alias(session, reference, alias))

    def remove_alias(self, name: str, alias: str) -> str:
        """Remove name@alias, and return the version that it referred to as "name:N"."""
        from ..store import models

        with self._database.writing() as session:
            return str(models.remove_alias(session, name, alias))

    def export_model(
        self, reference: Reference, path: PathLike, *, expect_sha256: str | None = None, force: bool = False
    ) -> Model:
        """Write a model to a single file, and return the model. `force` allows overwriting another store."""
        model = self.model(reference, expect_sha256=expect_sha256)
        model.save(self.checked_output(path, force=force))
        return model

    def import_model(self, path: PathLike, name: str | None = None, *, expect_sha256: str | None = None) -> Model:
        """Store an exported model as the next version of `name`, by default the file's stem.

        `path` may also be an address: https://... or hf://OWNER/REPO[@REVISION]/PATH, which uses $HF_ENDPOINT and
        $HF_TOKEN. Plain http:// needs all 64 digits of `expect_sha256`.
        """
        from .sharing import import_model

        return import_model(self._workspace, path, name, expect_sha256)

    def remove_model(self, reference: str, *, force: bool = False) -> str:
        """Remove one version of a model, and return it as "name:N".

        If it has runs or aliases, this fails unless `force` is true, which removes them too.
        """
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
        lines: bool = False,
        text_field: str | None = None,
        tokenized: bool = False,
        spacy: PathLike | None = None,
        input_format: str | None = None,
        encoding: str = "utf-8",
        syntax: Paths | None = None,
        skip_invalid: bool = False,
        predicates: str = "auto",
        layer: LayerName | None = None,
        reranker: bool = True,
        min_probability: float = 0.0,
        verbs_only: bool = False,
        labels: str | None = None,
        save_as: str | None = None,
        replace: bool = False,
        update: bool = False,
        message: str | None = None,
        author: str | None = None,
        submission: bool = False,
        expect_sha256: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        force: bool = False,
    ) -> Parsed:
        """Label files, folders, standard input (`-`) or a stored corpus, and return counts of what was labelled.

        The sentences are written to `output`, stored as the corpus `save_as`, or both. If `output` is a folder, each
        input file gets an output file there, and files finished by an earlier call are skipped. No store is needed if
        the model, the input and the output are all files. With `update`, the corpus `save_as` gets the new labels only
        for the sentences that nobody has checked.

        With `text`, the input is raw text, which an encoder splits itself, and which is otherwise parsed by the
        pipeline `spacy` or the model's spaCy pipeline. With `lines`, each line is a separate text, and with
        `text_field`, that field of each JSON line is; the output is then by default jsonl with a line for each input.
        With `tokenized`, each line is one sentence whose words are separated by white space, and those words are kept.

        `verbs_only` leaves out the predicates that are not verbs or auxiliaries. `labels` is `short` to spell roles
        like A0, or `long` for ARG0; by default they are spelt as in the model's first training corpus.

        With `skip_invalid`, invalid sentences and lines are copied to the output unlabelled. Unless `force` is true,
        the output may not overwrite a labelled input, a `syntax` file, the model's file or a store.
        """
        from ..formats.reader import listed
        from ..models.request import Request
        from ..store.notes import Note
        from .parsing import Destination, Source, parse

        return parse(
            self._workspace,
            model,
            Source(
                listed(input),
                text,
                lines,
                text_field,
                tokenized,
                spacy,
                input_format,
                encoding,
                listed(syntax),
                skip_invalid,
            ),
            Request(predicates, layer, reranker, min_probability, verbs_only, labels),
            Destination(output, format, submission, force, save_as, replace, update, Note(message, author)),
            expect_sha256=expect_sha256,
            jobs=jobs,
            scheduler=scheduler,
        )

    def serve(
        self,
        models: Reference | Sequence[Reference],
        *,
        host: str = "127.0.0.1",
        port: int = 8000,
        token: str | None = None,
        allowed_hosts: Sequence[str] = (),
        spacy: PathLike | None = None,
        **limits: int,
    ) -> None:
        """Serve one or more models over HTTP. On SIGTERM or Ctrl-C, answer the requests in progress and return.

        The first model is the default. The store is read once at the start, and not at all for model files. Clients
        must send `token`, which defaults to $SRLDB_TOKEN, if there is one. `allowed_hosts` are names that the Host
        header may have besides localhost. `limits` are `max_body`, `max_inputs`, `max_characters` and `max_queue`.
        """
        from .._util.extras import require_extra

        require_extra("serve", "The HTTP service")
        from ..server.service import service

        references = models if isinstance(models, Sequence) and not isinstance(models, str) else [models]
        loaded = {str(each): self.model(each) for each in references}
        with service(
            loaded, host=host, port=port, token=token, allowed_hosts=allowed_hosts, spacy=spacy, limits=limits
        ) as server:
            server.run_until_stopped()

    def workbench(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = 8001,
        read_only: bool = False,
        token: str | None = None,
        allowed_hosts: Sequence[str] = (),
    ) -> None:
        """Serve the store to a browser, until SIGTERM or Ctrl-C. With `read_only`, nothing can be changed.

        An address that other machines can reach needs `token`, which defaults to $SRLDB_TOKEN. `allowed_hosts` are
        names that the Host header may have besides localhost.
        """
        from .._util.extras import require_extra

        require_extra("serve", "The workbench")
        from ..server.workbench.app import workbench

        with workbench(
            self, host=host, port=port, token=token, allowed_hosts=allowed_hosts, read_only=read_only
        ) as server:
            server.run_until_stopped()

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
        """Evaluate a model on a corpus, store the run with its predictions, and return the run.

        `predicates` is "given" to use the gold predicates or "find" to identify them, and `gold_senses` uses the gold
        senses. `oracle` picks the best candidate proposition using the gold answer, which gives an upper bound.
        `store_pool` stores the candidates for the `pools` view. A model that was trained with a `protocol` is scored
        with the same one.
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
        """Score another system's output file against a gold file, and store the result as a run.

        `gold` is imported unless a stored corpus has the same content. `name` identifies the system in the run, and
        defaults to the stem of the `system` file.
        """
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
        """Return rows of the `runs` view, optionally filtered by model, corpus or a SQL condition.

        `model` is name or name:N. `sort` is a column of the view; scores are sorted highest first.
        """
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
        unit: str | None = None,
    ) -> ErrorSummary:
        """Summarise a run's errors by kind, confusion and step, with examples and the gain from correcting them.

        `where` is a SQL condition on the `errors` view. `suspects` keeps only the errors in which the model was
        confident, most confident first. Role descriptions come from `lexicon`, or else from the stored lexicon that the
        model was trained with.

        `unit` is `head` or `span`, and by default `head` if the corpus has heads. With `span`, the errors are those of
        the `span_errors` view.
        """
        from ..analysis.errors import Filter
        from .analysis import summarise_errors

        chosen = Filter(kind, label, lemma, where, min_probability)
        return summarise_errors(self._workspace, run, chosen, lexicon, limit, unit, suspects=suspects)

    def breakdown(
        self,
        run: int,
        by: str,
        *,
        label: str | None = None,
        lemma: str | None = None,
        where: str | None = None,
        unit: str | None = None,
    ) -> Result:
        """Return a run's argument precision, recall and F1, grouped by `by`, a dimension of the `breakdowns` view.

        With `unit` as `span`, the scores and dimensions are those of the `span_breakdowns` view.
        """
        from ..analysis.errors import Filter
        from .analysis import breakdown

        return breakdown(self._workspace, run, by, Filter(None, label, lemma, where), unit)

    def compare(
        self, a: int, b: int, *, resamples: int = 10_000, seed: int = 0, limit: int = 5, unit: str | None = None
    ) -> Comparison:
        """Compare two runs on the same corpus with a paired bootstrap over sentences. Each `delta` is B minus A.

        `unit` (`head` or `span`) chooses the errors and label scores that are compared.
        """
        from .analysis import compare

        return compare(self._workspace, a, b, resamples, seed, limit, unit)

    def explain(
        self, run: int, sentence: int, predicate: int, argument: int | None = None, *, model: Reference | None = None
    ) -> Explanation:
        """Explain a run's prediction for one predicate or argument: the competing answers and their features.

        `sentence`, `predicate` and `argument` count from 1. Pass `model` if the run's model is not in the store.
        """
        from .analysis import explain

        return explain(self._workspace, run, sentence, predicate, argument, model)

    def report(
        self,
        run: int,
        other: int | None = None,
        *,
        output: PathLike,
        limit: int = 2_000,
        force: bool = False,
        unit: str | None = None,
    ) -> None:
        """Write an HTML report on one run, or comparing two. It draws at most `limit` propositions with errors.

        `unit` (`head` or `span`) chooses the errors that are counted and drawn.
        """
        from .analysis import write_report

        checked = self.checked_output(output, force=force)
        write_report(
            checked, self.overview(run, other, unit=unit), self.list_errors(run, other, limit=limit, unit=unit)
        )

    def overview(self, run: int, other: int | None = None, *, unit: str | None = None) -> Overview:
        """Return the figures that `report` charts for one run or two, each with its SQL."""
        from .analysis import overview

        if other is None or other == run:
            return overview(self._workspace, [run], None, unit)
        return overview(self._workspace, [run, other], self.compare(run, other, limit=0, unit=unit), unit)

    def list_errors(
        self,
        run: int,
        other: int | None = None,
        *,
        search: str = "",
        of: str = "",
        kind: str = "",
        gold: str = "",
        predicted: str = "",
        limit: int = 20,
        offset: int = 0,
        unit: str | None = None,
    ) -> ErrorList:
        """Return a page of the propositions in which a run, or either of two, has an error that passes the filters.

        `search` finds whole words, a sense or a sense's lemma. With two runs, `of` is the number of one, or `fixed`,
        `broken` or `kept` for the errors of only `run`, of only `other`, or of both.
        """
        from ..analysis.propositions import Selection
        from .analysis import list_errors

        runs = [run] if other is None else [run, other]
        return list_errors(
            self._workspace, runs, Selection(search, str(of), kind, gold, predicted), limit, offset, unit
        )

    # Maintenance

    def info(self) -> dict[str, Any]:
        """Return the store's schema version, size and record counts. The counts are None if it needs an upgrade."""
        from ..store import copies

        return copies.info(self._database)

    def check(self) -> Checked:
        """Read all of the store, and verify its references, counts, fingerprints and checksums."""
        from ..store import integrity

        return integrity.check(self._database, self._progress)

    def upgrade(self) -> Upgraded:
        """Upgrade the store to this version of srldb. If the schema changes, a backup is made first."""
        from ..store import copies

        return copies.upgrade(self._database)

    def backup(self, path: PathLike | None = None) -> Path:
        """Copy the store to a new file and return its path. The default is a timestamped file next to the store."""
        from ..store import copies

        target = copies.free_name(self.path, f"{datetime.now():%Y%m%d-%H%M%S}") if path is None else Path(path)
        copies.back_up(self._database, self.checked_output(target, force=True))
        return target

    def compact(self) -> Compacted:
        """Rewrite the store to reclaim the space left by removed records."""
        from ..store import copies

        return copies.compact(self._database)
